"""Starts the review app and a real Chromium, for its benchmark, its tests and its screenshot."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

LAPTOP = {"width": 1366, "height": 768}


def find_chromium() -> str | None:
    names = (os.environ.get("TAGWRIGHT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium()) as browser,
    ):
        yield browser


@contextmanager
def reviewing(folder: Path, home: Path, *options: str) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """`tagwright review`, as its address and its process. It is stopped as by Ctrl-C."""
    command = [sys.executable, "-m", "tagwright", "review", str(folder), "--no-browser", *options]
    environment = os.environ | {"TAGWRIGHT_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(60)
            finally:
                process.kill()
