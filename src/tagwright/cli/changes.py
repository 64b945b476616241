"""How `apply` and `undo` show what they will do, and what went wrong."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.cli.console import count, say, show_table
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.library import Change, Entry, Outcome


def show_changes(changes: "Sequence[Change | Entry]", folder: Path, verb: str) -> None:
    root = folder.resolve()
    if changes:
        show_table(
            ("File", verb), ((each.path.relative_to(root), "; ".join(each.keywords)) for each in changes)
        )


def raise_failures(outcome: "Outcome") -> None:
    for error in outcome.failed:
        say(f"Failed {error}")
    if outcome.failed:
        raise TagwrightError(f"{count(len(outcome.failed), 'file')} could not be changed")
