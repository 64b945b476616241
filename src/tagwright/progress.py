"""How long work reports on itself, without printing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tagwright.errors import FileError


class Progress:
    """Hears of work and of skipped files. This one ignores both; each front end has its own."""

    @contextmanager
    def task(
        self, label: str, total: int | None = None, unit: str = "photos"
    ) -> Iterator[Callable[[int], None]]:
        """Open a task; call what it yields with each amount done. `unit` may be "bytes"."""
        yield lambda amount: None

    def skipped(self, error: FileError) -> None:
        """A file or a row was left out, and the work goes on."""

    def note(self, message: str) -> None:
        """Something that the user should know, such as the size of a download."""


SILENT = Progress()
