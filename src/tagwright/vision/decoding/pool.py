"""Decodes in other processes, so that a crash or a hang costs one file.

Workers are plain subprocesses. Unlike those of `multiprocessing`, they do not import the caller's script
again, and may be started from a notebook or a daemon process.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path
from threading import Semaphore
from typing import Any

import numpy as np

from tagwright.errors import FileError, TagwrightError
from tagwright.photo import Array
from tagwright.vision.decoding import MAX_SECONDS

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(_CORES, 32)
_STARTED_AHEAD = 3


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tagwright.vision.decoding.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent; a worker ends when its input closes
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        if self.ask(None) is None:
            self.stop()
            raise TagwrightError(f"The decoder did not start. To see why, run: {' '.join(self.process.args)}")  # type: ignore[arg-type]

    def ask(self, request: object) -> Any:
        """The answer, or None if the process died."""
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


class _Pool:
    """This process's idle workers, and its limit on busy ones."""

    def __init__(self) -> None:
        self.reset()
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self.idle: deque[_Worker] = deque()
        self.places = Semaphore(WORKERS)

    def take(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self.idle.pop()).process.poll() is not None:
                worker.stop()
            return worker
        return _Worker()

    def stop(self) -> None:
        while self.idle:
            self.idle.pop().stop()


_POOL = _Pool()


def start_workers() -> None:
    """Ahead of need, so that the first pictures do not wait for them."""
    for _ in range(min(WORKERS, _STARTED_AHEAD)):
        _POOL.idle.append(_Worker())


class Decoders:
    """One caller's use of the workers. Safe from several threads. A bad file raises FileError."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._busy: set[_Worker] = set()
        self._abandoned = False

    def squares(self, source: str | Path | bytes, side: int) -> Array:
        """The picture, or a few frames of a video, as (frames, side, side, RGB) bytes."""
        return np.frombuffer(self._ask("squares", source, side), np.uint8).reshape(-1, side, side, 3)

    def jpeg(self, source: str | Path, size: int) -> bytes:
        return self._ask("jpeg", source, size)

    def abandon(self) -> None:
        """End the work in hand at once."""
        self._abandoned = True
        for worker in self._busy.copy():
            worker.process.kill()

    def _ask(self, job: str, source: str | Path | bytes, size: int) -> bytes:
        name = "image" if isinstance(source, bytes) else source
        request = (job, source if isinstance(source, bytes) else Path(source).absolute(), size, self._seconds)
        with _POOL.places:
            worker, answer = _POOL.take(), None
            self._busy.add(worker)
            try:
                answer = None if self._abandoned else worker.ask(request)
            finally:
                self._busy.remove(worker)
                if answer is None or self._abandoned:
                    worker.stop()
                else:
                    _POOL.idle.append(worker)
        if not isinstance(answer, bytes):
            raise FileError(name, answer or f"the decoder crashed, or took over {self._seconds:g} seconds")
        return answer


def thumbnail(path: str | Path, size: int) -> bytes:
    """An upright sRGB JPEG, without metadata, whose longer side is at most `size`."""
    return Decoders().jpeg(path, size)
