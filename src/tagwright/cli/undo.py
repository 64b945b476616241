from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.changes import raise_failures, show_changes
from tagwright.cli.console import confirm, count, say, workspace

if TYPE_CHECKING:
    from tagwright.library import UndoPlan


def undo(
    folder: o.Folder,
    yes: o.Yes = False,
    skip_missing: Annotated[
        bool, Option("--skip-missing", help="Pass over what was written in folders that are gone.")
    ] = False,
) -> None:
    """Take back the last write; again for the one before."""
    import tagwright

    def show_and_ask(plan: "UndoPlan") -> bool:
        show_changes(plan.changes, folder, "Remove")
        return yes or confirm(f"Take back the write of {plan.when.astimezone():%Y-%m-%d %H:%M}?")

    with workspace() as space:
        outcome = tagwright.undo(folder, skip_missing=skip_missing, confirm=show_and_ask, workspace=space)
    if outcome is None:
        say("Nothing to undo.")
        return
    say(f"Restored {count(len(outcome.files), 'file')}.")
    raise_failures(outcome)
