from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.console import say, show_table, workspace
from tagwright.errors import UsageError


def rules(
    folder: o.Folder,
    never: Annotated[
        list[str] | None, Option(metavar="KEYWORD", help="Never suggest this, such as 'People|*'.")
    ] = None,
    skip: Annotated[
        list[str] | None, Option(metavar="SUBFOLDER", help="Never look in here, such as 'exports'.")
    ] = None,
    remove: Annotated[list[str] | None, Option(metavar="RULE", help="Drop this rule.")] = None,
) -> None:
    """Show or change a library's rules. Each option can be repeated."""
    from tagwright.library import Rules

    with workspace() as space:
        library = space.library(folder)
        skip = [_from_root(rule, library.root) for rule in skip or ()]
        if never or skip or remove:
            own = library.own_rules()
            for unknown in set(remove or ()) - {*own.never, *own.skip}:
                raise UsageError(f"{folder} has no rule {unknown!r} of its own")
            library.set_rules(
                Rules(
                    tuple(rule for rule in (*own.never, *(never or ())) if rule not in (remove or ())),
                    tuple(rule for rule in (*own.skip, *skip) if rule not in (remove or ())),
                )
            )
        now = library.rules
    rows = [("never", rule) for rule in now.never] + [("skip", rule) for rule in now.skip]
    if rows:
        show_table(("Kind", "Rule"), rows)
    else:
        say("No rules. Add one with --never or --skip.")


def _from_root(rule: str, root: Path) -> str:
    """A shell completes a folder's path from here, and a rule needs it from the library."""
    folder = Path(rule).resolve()
    return folder.relative_to(root).as_posix() if folder.is_dir() and root in folder.parents else rule
