"""Photos as numbers: the one form in which methods see training photos, histories and queries."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from typing import Any, Self

import numpy as np
import polars as pl

from tagwright.keywords import Keyword
from tagwright.photo import Array, Batch, vectors_of
from tagwright.stats.ragged import Ragged, offsets_of
from tagwright.stats.text import exact_keys, phrases, terms_of, written

TITLE_CHARACTERS = 200
DESCRIPTION_CHARACTERS = 500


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

    def having(self, tag: int) -> Array:
        """The rows with this tag."""
        return self.tags.offsets.searchsorted(np.flatnonzero(self.tags.values == tag), "right") - 1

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
    """Rows whose tags are positions in the list of keywords, ready for `Rows.renumbered`.

    It works on Python lists, since each Polars operation costs as much as a small request's whole column.
    """
    tag_offsets, tags = _flat(batch["tags"].to_list())
    rejected_offsets, rejected = _flat(batch["rejected"].to_list())
    keywords, positions = factorize(tags + rejected)
    given = Ragged(tag_offsets, positions[: len(tags)])
    group_offsets, groups = _flat(group_lists := batch["groups"].to_list())
    labels, confidences = _labels(batch["visual_tags"])
    ids = Ragged.from_texts(batch["id"].to_list())
    rows = Rows(
        ids=ids,
        keys=exact_keys(ids),
        days=(batch["taken"].to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D"),
        places=np.column_stack([batch["lat"].to_numpy(), batch["lon"].to_numpy()]).astype(np.float32),
        cameras=_terms(batch["camera"].to_list()),
        tags=given,
        spellings=given,
        rejected=Ragged(rejected_offsets, positions[len(tags) :]),
        title=_phrases(written(batch["title"].to_list(), TITLE_CHARACTERS), 3),
        description=_phrases(written(batch["description"].to_list(), DESCRIPTION_CHARACTERS), 2),
        groups=Ragged(group_offsets, _terms(groups)),
        group_words=_phrases(written(joined_groups(group_lists)), 2),
        visual_tags=labels,
        confidences=confidences,
        images=Ragged.from_texts(path or "" for path in batch["image"].to_list()),
        vectors=_unit_vectors(vectors_of(batch)),
    )
    return rows, keywords


def factorize(texts: Sequence[str | None]) -> tuple[list[str], Array]:
    """The distinct texts in order of appearance, and each text's position among them. None is empty."""
    given = dict.fromkeys(texts)
    distinct = {text: number for number, text in enumerate(dict.fromkeys(text or "" for text in given))}
    numbers = {text: distinct[text or ""] for text in given}
    return list(distinct), np.fromiter(map(numbers.__getitem__, texts), np.int32, len(texts))


def joined_groups(groups: Sequence[list[str]]) -> list[str]:
    """Each photo's folder or albums as one text. The end of a long path says most."""
    return [", ".join(names)[-TITLE_CHARACTERS:] if names else "" for names in groups]


def _flat(lists: Sequence[list[str]]) -> tuple[Array, list[str]]:
    return offsets_of(np.fromiter(map(len, lists), np.int64, len(lists))), [*chain.from_iterable(lists)]


def _labels(visual_tags: pl.Series) -> tuple[Ragged, Ragged]:
    """Their terms, and their confidences."""
    offsets = offsets_of(visual_tags.list.len().to_numpy())
    if not offsets[-1]:
        return Ragged(offsets, np.zeros(0, np.uint32)), Ragged(offsets, np.zeros(0, np.float32))
    tags, scores = visual_tags.explode(empty_as_null=False, keep_nulls=False).struct.unnest()
    return Ragged(offsets, _terms(tags.to_list())), Ragged(offsets, scores.to_numpy().astype(np.float32))


def _terms(texts: Sequence[str | None]) -> Array:
    if not any(texts):
        return np.zeros(len(texts), np.uint32)
    distinct, positions = factorize(texts)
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
