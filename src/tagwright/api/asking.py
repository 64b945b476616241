"""Putting a library's photos to a model: the steps that `suggest` and `apply` share."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from tagwright.api.learning import learn
from tagwright.api.workspace import StrPath, Workspace
from tagwright.errors import UsageError
from tagwright.formats.tables import Line
from tagwright.keywords import Keyword
from tagwright.library import Library
from tagwright.library.teaching import most_instructive
from tagwright.methods import Model
from tagwright.photo import TAGGED, TEACHES, Batch

if TYPE_CHECKING:
    from tagwright.vision import Encoder

FIRST_EXAMPLES = 500
"""How many keyworded photos a first run looks at, in a library that has over twice as many."""


def id_prefix(library: Library, within: StrPath | None) -> str:
    """How the ids of a subfolder's photos start. It may be named from the library or from here."""
    if within is None:
        return ""
    for folder in ((library.root / within).resolve(), Path(within).resolve()):
        if folder.is_dir() and folder.is_relative_to(library.root):
            return "".join(f"{name}/" for name in folder.relative_to(library.root).parts)
    raise UsageError(f"--in {within}: there is no such folder in {library.root}")


def select(library: Library, complete: bool, within: StrPath | None) -> Batch:
    inside = pl.col("id").str.starts_with(id_prefix(library, within))
    return library.photos().filter(inside if complete else inside & ~TAGGED)


def prepare(
    library: Library, asked: Batch, saved: StrPath | None, method: str, workspace: Workspace
) -> tuple[Model, Batch]:
    """The model, saved or learned from the library, and the asked photos with their vectors."""
    if saved:
        model, encoder = workspace.load_model(saved)
        if encoder is None:
            return model, asked
        library.embed_all(asked, encoder)
        return model, library.with_vectors(asked, encoder)
    encoder = workspace.open_encoder()
    examples = library.photos().filter(TEACHES)
    if examples.is_empty():
        workspace.progress.note(
            "No photo here has keywords yet, so the words are not your own. To learn from the rest of a"
            " library, give its top folder, and this one as --in."
        )
    first, left = _first_examples(library, examples.filter(TAGGED), asked, encoder)
    library.embed_all(pl.concat([asked, first]), encoder)
    if left:
        option = f" --encoder {workspace.encoder}" if workspace.encoder else ""
        workspace.progress.note(
            f"{left:,} keyworded photos have not been looked at yet. For better suggestions, finish with:"
            f" tagwright index {shlex.quote(str(library.root))}{option}"
        )
    return learn(library, examples, encoder, method, workspace), library.with_vectors(asked, encoder)


def _first_examples(library: Library, tagged: Batch, asked: Batch, encoder: "Encoder") -> tuple[Batch, int]:
    """Those to embed before answering, and how many that leaves. A second run chooses no more."""
    unseen = library.missing(tagged, encoder).join(asked.select("id"), on="id", how="anti")
    room = max(0, FIRST_EXAMPLES - (len(tagged) - len(unseen)))
    if len(unseen) <= room + FIRST_EXAMPLES:
        return unseen, 0
    return most_instructive(unseen, room), len(unseen) - room


def lines_for(
    model: Model, photos: Batch, k: int, never: Callable[[Keyword], bool] | None = None
) -> list[Line]:
    rows = zip(
        photos.select("id", "tags", "applied").rows(), model.suggest(photos, k, never=never), strict=True
    )
    return [Line(photo, (*tags, *applied), tuple(found)) for (photo, tags, applied), found in rows]
