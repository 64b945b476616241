"""Runs the app on the loopback interface."""

import gc
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from tagwright.errors import UsageError
from tagwright.vision.decoding.pool import start_workers
from tagwright.web.review.session import Session

HOST = "127.0.0.1"


def run(session: Session, port: int, browser: bool, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` hears the address once connections to it are accepted."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UsageError(f"cannot listen on port {port}: {error.strerror}; choose another --port") from error
    sys.setswitchinterval(0.0005)  # a key press takes the interpreter's lock many times, against the indexer
    session.indexer.start()
    threading.Thread(target=start_workers, daemon=True).start()
    with listener, suppress(KeyboardInterrupt):
        import uvicorn  # these take as long as reading a large catalog, which goes on meanwhile

        from tagwright.web.guard import SameOriginGuard
        from tagwright.web.review.access import TokenGate
        from tagwright.web.review.app import create_app

        gate = TokenGate(create_app(session))
        gc.freeze()  # or a full collection would walk every module while a key press waits
        origin = f"http://{HOST}:{listener.getsockname()[1]}"
        announce(f"{origin}/{gate.token}/")
        if browser:  # opening it can block until it is closed
            threading.Thread(target=webbrowser.open, args=[f"{origin}/{gate.ticket}"], daemon=True).start()
        config = uvicorn.Config(
            SameOriginGuard(gate), log_level="warning", ws="none", lifespan="off", timeout_keep_alive=60
        )
        uvicorn.Server(config).run([listener])
    session.indexer.stop()
