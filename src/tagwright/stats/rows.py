"""Photos as numbers: the one form in which methods see training photos, histories and queries."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import polars as pl

from tagwright.keywords import Keyword
from tagwright.photo import Array, Batch, vectors_of
from tagwright.stats.ragged import Ragged, offsets_of
from tagwright.stats.text import exact_keys, phrases, terms_of, written

TITLE_CHARACTERS = 200
DESCRIPTION_CHARACTERS = 500
_MICROSECONDS_A_DAY = 86_400e6


@dataclass(frozen=True)
class Rows:
    """One column a field. Text is held as terms (see `text`); a missing number is NaN."""

    ids: Ragged
    keys: Array
    """A hash of the id."""
    days: Array
    """The time taken, in days since 1970."""
    places: Array
    """Latitude and longitude."""
    cameras: Array
    """The camera's term, or 0."""
    tags: Ragged
    spellings: Ragged
    """Parallel to `tags`."""
    rejected: Ragged
    title: Ragged
    """Distinct terms of up to three words, in order."""
    description: Ragged
    """Distinct terms of up to two words, in order."""
    groups: Ragged
    group_words: Ragged
    """Distinct terms of up to two words in the groups' names, in order."""
    visual_tags: Ragged
    confidences: Ragged
    """Parallel to `visual_tags`."""
    images: Ragged
    vectors: Ragged
    """One unit vector for each photo that has one."""

    def __len__(self) -> int:
        return len(self.keys)

    def columns(self) -> dict[str, Any]:
        return {column.name: getattr(self, column.name) for column in fields(self)}

    def take(self, rows: Array, emptied: Collection[str] = ()) -> Self:
        """`emptied` names ragged columns that the caller will not read."""

        def taken(name: str, column: Any) -> Any:
            if not isinstance(column, Ragged):
                return column.take(rows, axis=0)
            if name in emptied or not len(column.values):
                return Ragged(np.zeros(len(rows) + 1, np.int64), column.values[:0])
            return column.take(rows)

        return type(self)(**{name: taken(name, column) for name, column in self.columns().items()})

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        def joined(name: str) -> Any:
            columns = [getattr(part, name) for part in parts]
            return Ragged.concatenate(columns) if isinstance(columns[0], Ragged) else np.concatenate(columns)

        return parts[0] if len(parts) == 1 else cls(*(joined(column.name) for column in fields(cls)))

    @property
    def dimensions(self) -> int:
        """The length of the vectors; 0 if no photo has one."""
        return self.vectors.values.shape[1] if len(self.vectors.values) else 0

    def matrix(self, dimensions: int) -> Array:
        """The vectors, one row a photo, zero where a photo has none."""
        if self.vectors.values.shape == (len(self), dimensions):
            return self.vectors.values
        matrix = np.zeros((len(self), dimensions), np.float32)
        if dimensions and self.dimensions:
            matrix[self.vectors.lengths > 0] = self.vectors.values
        return matrix

    def renumbered(self, spellings: Array, tags: Array) -> Self:
        """Swap the positions that `encode` gave the keywords for their ids."""
        given = Ragged(self.tags.offsets, tags[self.tags.values])
        once = given.distinct()
        return replace(
            self,
            tags=given.keep(once),
            spellings=Ragged(given.offsets, spellings[self.tags.values]).keep(once),
            rejected=Ragged(self.rejected.offsets, tags[self.rejected.values]),
        )


def encode(batch: Batch) -> tuple[Rows, list[Keyword]]:
    """Rows whose tags are positions in the list of keywords, ready for `Rows.renumbered`."""
    (tag_offsets, tags), (rejected_offsets, rejected) = _flat(batch["tags"]), _flat(batch["rejected"])
    keywords, positions = factorize(pl.concat([tags, rejected]))
    given = Ragged(tag_offsets, positions[: len(tags)])
    group_offsets, groups = _flat(batch["groups"])
    label_offsets, labels = _flat(batch["visual_tags"])
    ids = Ragged.from_texts(batch["id"].to_list())
    rows = Rows(
        ids=ids,
        keys=exact_keys(ids),
        days=batch["taken"].to_physical().to_numpy() / _MICROSECONDS_A_DAY,
        places=np.column_stack([batch["lat"].to_numpy(), batch["lon"].to_numpy()]).astype(np.float32),
        cameras=_terms(batch["camera"]),
        tags=given,
        spellings=given,
        rejected=Ragged(rejected_offsets, positions[len(tags) :]),
        title=_phrases(written(batch["title"].to_list(), TITLE_CHARACTERS), 3),
        description=_phrases(written(batch["description"].to_list(), DESCRIPTION_CHARACTERS), 2),
        groups=Ragged(group_offsets, _terms(groups)),
        group_words=_phrases(written(joined_groups(batch)), 2),
        visual_tags=Ragged(label_offsets, _terms(labels.struct.field("tag"))),
        confidences=Ragged(label_offsets, labels.struct.field("score").to_numpy().astype(np.float32)),
        images=Ragged.from_texts(path or "" for path in batch["image"].to_list()),
        vectors=_unit_vectors(vectors_of(batch)),
    )
    return rows, keywords


def factorize(texts: pl.Series) -> tuple[list[str], Array]:
    """The distinct texts in order of appearance, and the position of each text among them."""
    distinct = texts.unique(maintain_order=True)
    return distinct.to_list(), texts.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)


def joined_groups(batch: Batch) -> list[str]:
    """Each photo's folder or albums as one text. The end of a long path says most."""
    return [text[-TITLE_CHARACTERS:] for text in batch["groups"].list.join(", ").to_list()]


def _flat(lists: pl.Series) -> tuple[Array, pl.Series]:
    return offsets_of(lists.list.len().to_numpy()), lists.explode(empty_as_null=False, keep_nulls=False)


def _terms(texts: pl.Series) -> Array:
    if texts.null_count() == len(texts):
        return np.zeros(len(texts), np.uint32)
    distinct, positions = factorize(texts.fill_null(""))
    return terms_of(distinct)[positions]


def _phrases(texts: list[str], longest: int) -> Ragged:
    if not any(texts):
        return Ragged(np.zeros(len(texts) + 1, np.int64), np.zeros(0, np.uint32))
    return phrases(texts, longest).by_row(len(texts))


def _unit_vectors(vectors: Array) -> Ragged:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    present = np.isfinite(lengths) & (lengths > 0)
    units = vectors[present]
    units /= lengths[present, None]
    return Ragged(offsets_of(present), units)
