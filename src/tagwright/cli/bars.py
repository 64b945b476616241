"""Progress bars with the time left; in a log file, a line now and then."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn
from rich.text import Text

LOG_SECONDS = 10


def _status(task: Task) -> str:
    unit = task.fields["unit"]
    amounts = [int(task.completed)] if task.total is None else [int(task.completed), int(task.total)]
    if unit == "bytes":
        done = " of ".join(map(decimal, amounts))
    else:
        done = " of ".join(f"{amount:,}" for amount in amounts) + f" {unit}"
    left = task.time_remaining
    return f"{done}, {timedelta(seconds=int(left))} left" if left else done


class _StatusColumn(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(_status(task))


class Bars:
    """Any number of tasks at once, from any thread."""

    def __init__(self) -> None:
        self._drawn = sys.stderr.isatty()
        self._lock = threading.Lock()
        self._display = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            _StatusColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            refresh_per_second=4,
            speed_estimate_period=120,
        )

    @contextmanager
    def open(self, label: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
        with self._lock:
            key = self._display.add_task(label, total=total, unit=unit)
            task = self._display.tasks[-1]
            if self._drawn:
                self._display.start()
        logged = time.monotonic()

        def advance(amount: int) -> None:
            nonlocal logged
            self._display.advance(key, amount)
            if not self._drawn and time.monotonic() - logged > LOG_SECONDS:
                logged = time.monotonic()
                print(f"{label}: {_status(task)}", file=sys.stderr)

        try:
            yield advance
        finally:
            with self._lock:
                self._display.remove_task(key)
                if self._drawn and not self._display.tasks:
                    self._display.stop()
