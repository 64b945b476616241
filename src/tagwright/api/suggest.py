"""Suggestions for a folder or a table."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tagwright.api.asking import lines_for, prepare, select
from tagwright.api.sources import Source, open_source
from tagwright.api.workspace import StrPath, Workspace
from tagwright.errors import UsageError
from tagwright.formats.tables import Line
from tagwright.methods import Model
from tagwright.methods.model import method_named
from tagwright.partitions import Partition, load
from tagwright.photo import TAGGED


def suggest(
    source: StrPath,
    *,
    k: int = 5,
    complete: bool = False,
    within: StrPath | None = None,
    min_score: float = 0.0,
    model: StrPath | None = None,
    method: str = "default",
    workspace: Workspace | None = None,
) -> Iterator[Line]:
    """A line for each photo without keywords, or with `complete` for every photo.

    Learns from the source's tagged photos unless `model` names a saved one. The lines are made as they are
    taken, so a table of any size fits in memory.
    """
    workspace = workspace or Workspace()
    method_named(method)
    opened = open_source(source, workspace)
    if library := opened.library:
        asked = select(library, complete, within)
        if asked.is_empty():
            return iter(())
        fitted, asked = prepare(library, asked, model, method, workspace)
        lines = iter(lines_for(fitted, asked, k, opened.never))
    elif within:
        raise UsageError(f"--in goes with a folder of photos, which {source} is not")
    else:
        lines = _for_table(opened, k, complete, model, method, workspace)
    if not min_score:
        return lines
    return (
        replace(line, suggestions=tuple(each for each in line.suggestions if each.score >= min_score))
        for line in lines
    )


def _for_table(
    table: Source, k: int, complete: bool, saved: StrPath | None, method: str, workspace: Workspace
) -> Iterator[Line]:
    with TemporaryDirectory(prefix="tagwright-", ignore_cleanup_errors=True) as scratch:
        if saved:
            model, encoder = workspace.load_model(saved)
            partitions = table.embedded(encoder) if encoder else table.stream()
        else:
            encoder = table.encoder()
            partitions = table.embedded(encoder)
            model = Model.fit(partitions, method, setting=workspace.setting(encoder), scratch=Path(scratch))
        answers: Iterator[list[Line]]
        if workspace.runner.executor is None:
            answers = (_answer(model, partition, k, complete) for partition in partitions)
        else:
            if not saved:
                model.save(saved := Path(scratch, "model"))
            answers = workspace.runner.map(_Worker(Path(saved), workspace, k, complete), partitions)
        with workspace.progress.task("Suggesting") as advance:
            for lines in answers:
                yield from lines
                advance(len(lines))


def _answer(model: Model, partition: Partition, k: int, complete: bool) -> list[Line]:
    photos = load(partition)
    return lines_for(model, photos if complete else photos.remove(TAGGED), k)


class _Worker:
    """Answers a partition on a cluster. Models are mapped from their files, so loading one costs little."""

    def __init__(self, model: Path, workspace: Workspace, k: int, complete: bool) -> None:
        self._model = model.resolve()
        self._vocabulary = Path(workspace.vocabulary).resolve() if workspace.vocabulary else None
        self._k = k
        self._complete = complete

    def __call__(self, partition: Partition) -> list[Line]:
        model, _ = Workspace(vocabulary=self._vocabulary).load_model(self._model)
        return _answer(model, partition, self._k, self._complete)
