"""What the background work is doing, for the page's bottom bar."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tagwright.errors import FileError
from tagwright.progress import Progress

_SECONDS_BEFORE_ESTIMATE = 5


@dataclass(eq=False)
class Task:
    label: str
    total: int | None
    unit: str
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self, amount: int) -> None:
        self.done += amount

    def report(self) -> dict[str, object]:
        elapsed = time.monotonic() - self.started
        left = None
        if self.total and self.done and elapsed > _SECONDS_BEFORE_ESTIMATE:
            left = elapsed * (self.total - self.done) / self.done
        return {"label": self.label, "done": self.done, "total": self.total, "unit": self.unit, "left": left}


class Activity(Progress):
    """Keeps the open tasks and the skipped files. Notes go on to the terminal."""

    def __init__(self, terminal: Progress) -> None:
        self._terminal = terminal
        self._tasks: list[Task] = []
        self.skipped_files: dict[str, str] = {}

    @contextmanager
    def task(
        self, label: str, total: int | None = None, unit: str = "photos"
    ) -> Iterator[Callable[[int], None]]:
        self._tasks.append(task := Task(label, total, unit))
        try:
            yield task.advance
        finally:
            self._tasks.remove(task)

    def skipped(self, error: FileError) -> None:
        self.skipped_files[str(error.path)] = error.reason

    def note(self, message: str) -> None:
        self._terminal.note(message)

    def reasons(self) -> list[str]:
        return [f"{path}: {reason}" for path, reason in self.skipped_files.copy().items()]

    def current(self) -> dict[str, object] | None:
        """A download, which all else waits for; otherwise the outermost task that can say how far it is."""
        task = min(self._tasks.copy(), key=lambda task: (task.unit != "bytes", not task.total), default=None)
        return task.report() if task else None
