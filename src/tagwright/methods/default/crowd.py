"""Evidence from the whole corpus: tags that go with the photo's clues, and the votes of photos like it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.default.clues import Clues, Source, tag_clues
from tagwright.methods.default.index import Index
from tagwright.methods.default.table import Table
from tagwright.photo import Array
from tagwright.stats.history import Histories
from tagwright.stats.ragged import Ragged, best_in_rows, find, numbered, pair
from tagwright.stats.rows import Rows

NEIGHBOURS = 40
_TERMS_SEARCHED = 20
_DOUBT = 1.5  # voices against every tag, so that one voice does not make a rule
_WEIGHT_OF_SOURCE = np.array([1, 0.6, 1, 0.7, 1, 1], np.float32)
_TASTE = len(Source)


@dataclass(frozen=True)
class Neighbours:
    """Corpus photos like each of the query's, by query row."""

    rows: Array
    photos: Array
    likeness: Array


def neighbours_by_clues(index: Index, clues: Clues, count: int) -> Neighbours:
    at = np.where(clues.sources <= Source.AREA, find(index.terms, clues.terms), -1)
    rows, sources, at = clues.rows[at >= 0], clues.sources[at >= 0], at[at >= 0]
    weights = index.rarity[at] * _WEIGHT_OF_SOURCE[sources]
    lengths = np.sqrt(np.bincount(rows, weights**2, count) + 1)
    best = best_in_rows(rows, weights, _TERMS_SEARCHED)
    rows, at = rows[best], at[best]
    postings = index.photos.take(at)
    photos, local = numbered(postings.values)
    asked = csr_array(
        (
            weights[best] * index.rarity[at] / lengths[rows],
            np.arange(len(at)),
            Ragged.from_rows(rows, at, count).offsets,
        ),
        (count, len(at)),
    )
    alike = asked @ csr_array(
        (index.strengths.take(at).values, local, postings.offsets), (len(at), len(photos))
    )
    rows = np.repeat(np.arange(count), np.diff(alike.indptr))
    best = best_in_rows(rows, alike.data, NEIGHBOURS)
    return Neighbours(rows[best], photos[alike.indices[best]], alike.data[best])


class _Pairs:
    """Photos and tags, many of them repeated."""

    def __init__(self, rows: Array, tags: Array) -> None:
        self._keys, self._positions = numbered(pair(rows, tags))

    def strongest(self, weights: Array, count: int) -> Array:
        """Keys of each photo's pairs with the highest sums."""
        sums = np.bincount(self._positions, weights, len(self._keys))
        return self._keys[best_in_rows(self._keys >> 32, sums, count)]

    def within(self, table: Table) -> Array:
        return find(table.keys, self._keys)[self._positions]


@dataclass(frozen=True)
class _Votes:
    """One for each tag of each neighbour, weighed mildly and sharply by the neighbour's likeness."""

    pairs: _Pairs
    mild: Array
    sharp: Array
    likeness: Array
    nearest: Array
    """By asked photo."""


class _Associations:
    """For each clue of each photo, the tags that most often go with it."""

    def __init__(self, index: Index, rows: Array, terms: Array) -> None:
        at = find(index.terms, terms)
        known = np.flatnonzero(at >= 0)
        at = at[known]
        tags = index.tags.take(at)
        self.clues = known[tags.rows]
        self.pairs = _Pairs(rows[self.clues], tags.values)
        trust = index.support[at] / (index.support[at] + _DOUBT)
        self.chances = index.shares.take(at).values * trust[tags.rows]


class Crowd:
    def __init__(
        self,
        index: Index,
        histories: Histories,
        photos: Rows,
        clues: Clues,
        taste: Ragged,
        likes: dict[str, Neighbours],
    ) -> None:
        self._histories, self._count = histories, len(photos)
        self._sources = np.append(clues.sources, np.full(len(taste.values), _TASTE))
        terms = np.append(clues.terms, tag_clues(taste.values))
        self._asked = np.append(clues.rows, taste.rows)
        self._linked = _Associations(index, self._asked, terms)
        self._votes = {name: self._ballots(photos, neighbours) for name, neighbours in likes.items()}

    def proposals(self) -> list[Array]:
        """Keys of photo and tag. Some are tags that the photo's owner may not see."""
        linked = self._linked
        strength = (linked.chances * _WEIGHT_OF_SOURCE[self._sources[linked.clues]]) ** 2
        found = [linked.pairs.strongest(strength, 30)]
        return found + [votes.pairs.strongest(votes.mild, 15) for votes in self._votes.values()]

    def fill(self, table: Table) -> None:
        linked, vocabulary = self._linked, self._histories.vocabulary
        at = linked.pairs.within(table)
        found = at >= 0
        at, chances, sources = at[found], linked.chances[found], self._sources[linked.clues[found]]
        for source, name in enumerate([*(source.name.lower() for source in Source), "taste"]):
            clues = np.bincount(self._asked[self._sources == source], minlength=self._count)
            if clues.any():
                these = sources == source
                table.of_photos[f"crowd.{name}.clues"] = np.log1p(np.minimum(clues, 30))
                table[f"crowd.{name}.best"] = np.sqrt(table.highest(at[these], chances[these]))
                table[f"crowd.{name}.sum"] = np.log1p(3 * table.total(at[these], chances[these] ** 2))
                table[f"crowd.{name}.mean"] = np.sqrt(
                    table.total(at[these], chances[these]) / np.maximum(clues, 1)[table.rows]
                )
        for name, votes in self._votes.items():
            at = votes.pairs.within(table)
            table[f"crowd.{name}.votes"] = np.sqrt(table.total(at, votes.mild))
            table[f"crowd.{name}.sharp"] = np.sqrt(table.total(at, votes.sharp))
            table[f"crowd.{name}.likeness"] = table.highest(at, votes.likeness)
            table.of_photos[f"crowd.{name}.nearest"] = votes.nearest
        members = len(self._histories.corpus.users)
        if members > 1:
            table.of_photos["crowd.exists"] = np.ones(self._count)
            table["crowd.share"] = (table.of_tags(vocabulary.users) / members) ** 0.25

    def _ballots(self, photos: Rows, neighbours: Neighbours) -> _Votes:
        """Many neighbours by one user count for little more than one."""
        corpus = self._histories.corpus
        others = corpus.rows.keys[neighbours.photos] != photos.keys[neighbours.rows]
        usable = others & self._histories.usable(neighbours.photos) & (neighbours.likeness > 0)
        rows, found, likeness = (
            neighbours.rows[usable],
            neighbours.photos[usable],
            neighbours.likeness[usable],
        )
        voter = numbered(pair(rows, corpus.owners[found]))[1]
        damping = np.bincount(voter)[voter] ** -0.7
        nearest = np.zeros(self._count, likeness.dtype)
        np.maximum.at(nearest, rows, likeness)
        tags = corpus.rows.tags.take(found)
        voters = tags.rows

        def shares(power: float) -> Array:
            weights = (likeness / nearest[rows]) ** power * damping
            return np.asarray((weights / np.bincount(rows, weights)[rows])[voters])

        return _Votes(_Pairs(rows[voters], tags.values), shares(1.5), shares(5), likeness[voters], nearest)
