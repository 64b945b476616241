"""Runs tagwright as its users do, in processes of its own."""

import os
import re
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Timer

TAGWRIGHT = Path(sysconfig.get_path("scripts")) / "tagwright"


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    """Resident memory, with the mapped pages of files."""
    finished: bool


def measure(*command: object, output: Path, limit: float | None = None) -> Cost:
    """Run a command with its stdout in `output`, and stop it after `limit` seconds."""
    with output.open("wb") as stdout:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=stdout)
        timer = Timer(limit or 1e6, process.kill)
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            timer.cancel()
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode and not (limit and seconds >= limit):
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), not process.returncode)


@contextmanager
def serving(model: Path, *options: object, **environment: str) -> Iterator[tuple[str, subprocess.Popen]]:
    """A server on a free port of this machine: its address, and its process."""
    command = [TAGWRIGHT, "serve", "--model", model, "--port", "0", *map(str, options)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            if not address:
                raise RuntimeError("the server did not start")
            yield address[0], process
        finally:
            process.terminate()
