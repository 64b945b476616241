"""What training learns: the tags that go with each clue, and the photos that have it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.base import Setting
from tagwright.methods.default.clues import Clues, Source
from tagwright.methods.privacy import MIN_USERS
from tagwright.partitions import PARTITION_ROWS
from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.ragged import (
    Ragged,
    best_in_rows,
    find,
    first_of_runs,
    offsets_of,
    pair,
    ranks_in_runs,
    stable_order,
    tally,
)

SAMPLE_PHOTOS = 1_500_000
MOST_TERMS = 500_000
TAGS_A_TERM = 20
PHOTOS_A_TERM = 128
_VOICE = 0.35  # a user who has a clue on n photos counts as n ** _VOICE users


@dataclass(frozen=True)
class Index:
    """Every array is parallel to `terms`, which are in order, and every `Ragged` has a row for each."""

    terms: Array
    support: Array
    """How many voices have the clue."""
    rarity: Array
    as_tag: Array
    """The share of those voices that use the very word as a tag."""
    tags: Ragged
    shares: Ragged
    """Parallel to `tags`: the share of those voices that use the tag."""
    photos: Ragged
    """Corpus rows."""
    strengths: Ragged
    """Parallel to `photos`: one over the length of the photo's vector of rarities."""

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Self:
        blocks = list(_blocks(corpus))
        with setting.progress.task("Learning", 2 * sum(map(len, blocks))) as advance:
            terms, counts = np.zeros(0, np.uint32), np.zeros(0)
            for block, (more, more_counts) in zip(blocks, setting.runner.map(_count, blocks), strict=True):
                terms, counts = _merge_counts(np.append(terms, more), np.append(counts, more_counts))
                advance(len(block))
            kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_TERMS])
            terms, counts = terms[kept], counts[kept]
            rarity = np.log((sum(map(len, blocks)) + 1) / (counts + 0.5)).astype(np.float32)

            shown = (corpus.vocabulary.users >= MIN_USERS) | (len(corpus.users) == 1)
            associate = partial(_associate, Lexicon(terms, counts, rarity, corpus.vocabulary.terms, shown))
            together = csr_array((len(terms), len(shown)), dtype=np.float32)
            support, as_tag, postings = np.zeros(len(terms)), np.zeros(len(terms)), []
            for block, part in zip(blocks, setting.runner.map(associate, blocks), strict=True):
                together, support, as_tag = together + part[0], support + part[1], as_tag + part[2]
                postings.append(part[3:])
                advance(len(block))

        term = np.repeat(np.arange(len(terms), dtype=np.int32), np.diff(together.indptr))
        best = best_in_rows(term, together.data, TAGS_A_TERM)
        tags = Ragged.from_rows(term[best], together.indices[best].astype(np.int32), len(terms))
        shares = Ragged(tags.offsets, (together.data[best] / support[term[best]]).astype(np.float32))
        term, rows, strengths = map(np.concatenate, zip(*postings, strict=True))
        order = stable_order(term)
        photos = Ragged.from_rows(term[order], rows[order].astype(np.int32), len(terms))
        as_tag = (as_tag / np.maximum(support, 1e-9)).astype(np.float32)
        of_photos = Ragged(photos.offsets, strengths[order])
        return cls(terms, support.astype(np.float32), rarity, as_tag, tags, shares, photos, of_photos)


@dataclass(frozen=True)
class Block:
    """Some sampled photos, with all of each user's together."""

    rows: Array
    owners: Array
    weights: Array
    terms: Ragged
    sources: Array
    tags: Ragged

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Lexicon:
    terms: Array
    counts: Array
    rarity: Array
    term_of_tag: Array
    shown: Array


def _blocks(corpus: Corpus) -> Iterator[Block]:
    rows = np.sort(corpus.sample(SAMPLE_PHOTOS))
    terms, sources, tags, days = [], [], [], []
    for _, photos in corpus.blocks(rows):
        clues = Clues.of(photos)
        terms.append(Ragged.from_rows(clues.rows, clues.terms, len(photos)))
        sources.append(Ragged(terms[-1].offsets, clues.sources))
        tags.append(photos.tags)
        days.append(np.nan_to_num(photos.days).astype(np.int64) & 0xFFFFFF)
    all_terms, all_sources, all_tags = map(Ragged.concatenate, (terms, sources, tags))
    owners = corpus.owners[rows]
    _, outing, sizes = np.unique(pair(owners, np.concatenate(days)), return_inverse=True, return_counts=True)
    weights = sizes[outing] ** -0.5
    order = np.flatnonzero(all_tags.lengths)
    order = order[stable_order(owners[order])]
    for at in np.split(order, np.arange(PARTITION_ROWS, len(order), PARTITION_ROWS)):
        yield Block(
            rows[at],
            owners[at],
            weights[at],
            all_terms.take(at),
            all_sources.take(at).values,
            all_tags.take(at),
        )


def _count(block: Block) -> tuple[Array, Array]:
    return tally(block.terms.values.copy())


def _merge_counts(terms: Array, counts: Array) -> tuple[Array, Array]:
    order = stable_order(terms)
    starts = np.flatnonzero(first_of_runs(terms[order]))
    return terms[order[starts]], np.add.reduceat(counts[order], starts)


def _associate(lexicon: Lexicon, block: Block) -> tuple[csr_array, Array, Array, Array, Array, Array]:
    """Voices for (term, tag), for each term and for it as a tag; then postings as term, row and strength."""
    size = len(lexicon.terms)
    entry = stable_order(block.terms.values)
    term = find(lexicon.terms, block.terms.values[entry])
    entry, term = entry[term >= 0], term[term >= 0]
    photo = block.terms.rows[entry]

    voice = np.cumsum(first_of_runs(pair(term, block.owners[photo]))) - 1
    weights = block.weights[photo]
    weights = (weights * np.bincount(voice, weights)[voice] ** (_VOICE - 1)).astype(np.float32)
    having = csr_array((weights, photo, offsets_of(np.bincount(term, minlength=size))), (size, len(block)))
    tags = block.tags.keep(lexicon.shown[block.tags.values])
    tagged = csr_array(
        (np.ones(len(tags.values), np.float32), tags.values, tags.offsets), (len(block), len(lexicon.shown))
    )
    tag_terms = find(lexicon.terms, lexicon.term_of_tag[block.tags.values])
    literal = np.sort(pair(tag_terms, block.tags.rows)[tag_terms >= 0])
    as_tag = np.bincount(term, weights * (find(literal, pair(term, photo)) >= 0), size)

    searched = block.sources[entry] <= Source.AREA
    lengths = np.sqrt(np.bincount(photo, searched * lexicon.rarity[term] ** 2, len(block)) + 1)
    step = np.maximum(1, lexicon.counts[term] / PHOTOS_A_TERM)
    listed = searched & ((ranks_in_runs(term) + block.rows[:1].sum()) % step < 1)
    strengths = (1 / lengths[photo[listed]]).astype(np.float32)
    return (
        having @ tagged,
        np.bincount(term, weights, size),
        as_tag,
        term[listed],
        block.rows[photo[listed]],
        strengths,
    )
