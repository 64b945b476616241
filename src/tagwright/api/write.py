"""Writing keywords into a library, and taking them back."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from tagwright.api.asking import id_prefix, lines_for, prepare, select
from tagwright.api.workspace import StrPath, Workspace
from tagwright.errors import UsageError
from tagwright.formats.tables import read_lines
from tagwright.library import Addition, Library, Outcome, UndoPlan, WritePlan
from tagwright.library.people import name_detector
from tagwright.photo import SCHEMA, Batch

MIN_SCORE = 0.8


def apply(
    folder: StrPath,
    *,
    min_score: float | None = None,
    from_file: StrPath | None = None,
    k: int = 5,
    complete: bool = False,
    within: StrPath | None = None,
    model: StrPath | None = None,
    method: str = "default",
    application: str | None = None,
    embed: bool = False,
    confirm: Callable[[WritePlan], bool] = lambda plan: True,
    workspace: Workspace | None = None,
) -> Outcome:
    """Write the keywords accepted in review, and either the confident suggestions or all of `from_file`.

    `confirm` sees the plan before anything is written, and can decline it.
    """
    if from_file and min_score is not None:
        raise UsageError("--from writes the whole file, so it does not go with --min-score")
    workspace = workspace or Workspace()
    lines = read_lines(Path(from_file)) if from_file else None
    library = workspace.library(folder)
    library.scan()
    additions = library.pending()
    if lines is not None:
        additions += [Addition(line.id, tuple(each.tag for each in line.suggestions), True) for line in lines]
    elif len(asked := select(library, complete, within)):
        threshold = MIN_SCORE if min_score is None else min_score
        additions += _confident(library, asked, threshold, k, model, method, workspace)
    prefix = id_prefix(library, within)
    plan = library.plan([each for each in additions if each.id.startswith(prefix)], application, embed)
    return library.write(plan) if confirm(plan) else Outcome([], plan.failed)


def _confident(
    library: Library,
    asked: Batch,
    min_score: float,
    k: int,
    saved: StrPath | None,
    method: str,
    workspace: Workspace,
) -> Iterator[Addition]:
    # Asked as they were before any was applied, so that a second run finds the same keywords, not the next.
    asked = asked.with_columns(applied=pl.lit([], SCHEMA["applied"]))
    model, asked = prepare(library, asked, saved, method, workspace)
    is_name = name_detector(library.photos())
    held = 0
    for line in lines_for(model, asked, k, library.rules.forbids):
        confident = [each for each in line.suggestions if each.score >= min_score]
        safe = tuple(each.tag for each in confident if not each.new and not is_name(each.tag))
        held += len(confident) - len(safe)
        yield Addition(line.id, safe, reviewed=False)
    if held:
        workspace.progress.note(f"New words and people's names are left for `tagwright review`: {held:,}.")


def undo(
    folder: StrPath,
    *,
    skip_missing: bool = False,
    confirm: Callable[[UndoPlan], bool] = lambda plan: True,
    workspace: Workspace | None = None,
) -> Outcome | None:
    """Take back the last write, if there is one. `skip_missing` passes over folders that are gone."""
    library = (workspace or Workspace()).library(folder)
    library.scan()
    plan = library.plan_undo(skip_missing)
    if plan is None:
        return None
    return library.undo(plan) if confirm(plan) else Outcome([], [])
