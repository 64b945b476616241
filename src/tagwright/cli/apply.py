from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.changes import raise_failures, show_changes
from tagwright.cli.console import confirm, count, say, workspace

if TYPE_CHECKING:
    from tagwright.library import WritePlan


def apply(
    folder: o.Folder,
    min_score: Annotated[
        float | None,
        Option(min=0, max=1, metavar="P", help="Write suggestions that score this or more.  [default: 0.8]"),
    ] = None,
    from_file: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Write all of this JSONL or CSV from `suggest` instead."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would be written.")] = False,
    yes: o.Yes = False,
    embed: o.Embed = False,
    application: o.For = None,
    k: o.K = 5,
    complete: o.All = False,
    within: o.Within = None,
    model: o.Model = None,
    method: o.Method = "default",
    catalog: o.Catalog = None,
    encoder: o.Encoder = None,
) -> None:
    """Write confident suggestions, and the keywords accepted in review."""
    import tagwright

    advice = ""

    def show_and_ask(plan: "WritePlan") -> bool:
        nonlocal advice
        advice = plan.advice
        show_changes(plan.changes, folder, "Add")
        for error in plan.skipped:
            say(f"Skipped {error}")
        for warning in plan.warnings:
            say(warning)
        files = count(len(plan.changes), "file")
        if not plan.changes:
            say("Nothing to write.")
        elif dry_run:
            say(f"Would write {files}.")
        return not dry_run and (yes or not plan.changes or confirm(f"Write {files}?"))

    with workspace(encoder, catalog=catalog) as space:
        outcome = tagwright.apply(
            folder,
            min_score=min_score,
            from_file=from_file,
            k=k,
            complete=complete,
            within=within,
            model=model,
            method=method,
            application=application,
            embed=embed,
            confirm=show_and_ask,
            workspace=space,
        )
    if outcome.files:
        say(f"Wrote {count(len(outcome.files), 'file')}. `tagwright undo` takes this back.\n{advice}")
    raise_failures(outcome)
