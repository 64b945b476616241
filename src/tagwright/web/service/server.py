"""Binds the port and runs the workers."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from tagwright.api.feedback import FeedbackLog
from tagwright.api.workspace import Workspace
from tagwright.cluster import is_loopback
from tagwright.errors import TagwrightError, UsageError
from tagwright.web.guard import LOOPBACK
from tagwright.web.service.app import create_app
from tagwright.web.service.guards import KEY_VARIABLE
from tagwright.web.service.live import LiveModel, Served
from tagwright.web.service.metrics import SHARED_FOLDER_VARIABLE

MAX_CONNECTIONS = 1024
_FOLLOW_SECONDS = 0.5


@dataclass(frozen=True)
class Service:
    model: Path
    feedback: Path
    workspace: Workspace
    host: str
    key: str | None

    def app(self) -> FastAPI:
        live = LiveModel(self.model, FeedbackLog(self.feedback), self.workspace)
        hosts = frozenset({*LOOPBACK, self.host}) if is_loopback(self.host) else None
        app = create_app(live, self.key, hosts)
        Thread(target=_follow, args=(live,), daemon=True).start()
        gc.freeze()  # or each full collection would walk every imported module while requests wait
        return app


def run(service: Service, port: int, workers: int, announce: Callable[[str], None]) -> None:
    """Serve until stopped. `announce` hears the address once connections to it are accepted."""
    if not service.key and not is_loopback(service.host):
        raise UsageError(f"other machines can reach {service.host}, so set an API key in {KEY_VARIABLE}")
    Served(service.model, service.workspace)  # a bad model or store fails here, once, with its own message
    FeedbackLog(service.feedback).close()
    config = uvicorn.Config(
        service.app() if workers == 1 else partial(_worker_app, service),
        factory=workers > 1,
        workers=workers,
        limit_concurrency=MAX_CONNECTIONS,
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=30,
        timeout_worker_healthcheck=60,
    )
    with _listen(service.host, port) as listener, suppress(KeyboardInterrupt):
        name = f"[{service.host}]" if ":" in service.host else service.host
        announce(f"http://{name}:{listener.getsockname()[1]}")
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            _supervise(config, listener)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"cannot listen: {error.strerror}; choose another --host or --port") from error


def _supervise(config: uvicorn.Config, listener: socket.socket) -> None:
    with tempfile.TemporaryDirectory(prefix="tagwright-metrics-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        supervisor = Multiprocess(config, [listener])
        supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise TagwrightError("a worker could not start")


def _worker_app(service: Service) -> FastAPI:
    try:
        return service.app()
    except TagwrightError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(STARTUP_FAILURE)


def _follow(live: LiveModel) -> None:
    """Keep an idle worker up to date, and stop it if its supervisor was killed, to free the port."""
    parent = multiprocessing.parent_process()
    while parent is None or parent.is_alive():
        time.sleep(_FOLLOW_SECONDS)
        with suppress(TagwrightError):  # the next request reports it
            live.current()
    signal.raise_signal(signal.SIGTERM)
