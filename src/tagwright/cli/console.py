"""The terminal: results on stdout; progress, warnings and questions on stderr."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.errors import FileError, UsageError
from tagwright.progress import Progress

if TYPE_CHECKING:
    from tagwright.api.workspace import Workspace

# Control codes, direction overrides, and the surrogates that stand for a file name's undecodable bytes.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDEST_COLUMN = 48


def inert(text: str) -> str:
    """The text, with whatever a terminal would act on spelled out."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str) -> None:
    print("\n".join(map(inert, text.split("\n"))), file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Aligned columns. No cell is ever cut or wrapped, so that the output can be searched."""
    from rich.cells import cell_len

    lines = [[inert(str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [min(_WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    if title:
        print(inert(title))
    for line in lines:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        print("  ".join(cells).rstrip())


def confirm(question: str) -> bool:
    sys.stdout.flush()
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        say("")
        raise UsageError("nothing was changed, as nobody answered; add --yes to go ahead without asking")
    return answer.strip().lower() in ("y", "yes")


class TerminalProgress(Progress):
    def __init__(self) -> None:
        from tagwright.cli.bars import Bars

        self._bars = Bars()

    @contextmanager
    def task(
        self, label: str, total: int | None = None, unit: str = "photos"
    ) -> Iterator[Callable[[int], None]]:
        with self._bars.open(inert(label), total, unit) as advance:
            yield advance

    def skipped(self, error: FileError) -> None:
        say(f"Skipped {error}")

    def note(self, message: str) -> None:
        say(message)


@contextmanager
def workspace(
    encoder: str | None = None,
    vocabulary: Path | None = None,
    catalog: Path | None = None,
    scheduler: str | None = None,
) -> Iterator["Workspace"]:
    """The workspace that the shared options describe, reporting to this terminal."""
    from tagwright.api.workspace import Workspace
    from tagwright.cluster import connect

    with connect(scheduler) as runner:
        yield Workspace(
            encoder=encoder,
            vocabulary=vocabulary,
            catalog=catalog,
            runner=runner,
            progress=TerminalProgress(),
        )
