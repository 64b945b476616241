"""What the baselines and the papers' methods share. Their scores are a sparse matrix of photos by tags."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tagwright.errors import UsageError
from tagwright.methods.base import Candidates, Query, Setting
from tagwright.methods.privacy import MIN_USERS, Audience
from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.stats.ragged import Ragged, find, offsets_of
from tagwright.stats.sparse import incidence, keep, keys_of, rows_of, scaled, strongest, with_values

MOST_USED = "one of the most used keywords"
_FILLER = 0.01
"""Tags that only fill a short list score no more than this."""

_Options = TypeVar("_Options", bound=Any)


def tuned(defaults: _Options, setting: Setting) -> _Options:
    """A dataclass of numbers, with those that the setting overrides."""
    given = setting.parameters
    return replace(defaults, **{n: type(v)(given[n]) for n, v in asdict(defaults).items() if n in given})


def room(query: Query) -> int:
    """How many tags to propose, so that `k` are left once those already on a photo are dropped."""
    settled = pl.sum_horizontal(pl.col("tags", "applied", "rejected").list.len()).max()
    return query.k + 2 * int(query.photos.select(settled).item()) + 20


def tags_used(query: Query, histories: Histories) -> csr_array:
    """A row for each of `query.users`: on how many photos they have used each tag."""
    own = [histories.of(user) for user in query.users]
    tags = Ragged(offsets_of(np.array([len(h.tags) for h in own])), np.concatenate([h.tags for h in own]))
    return incidence(tags, len(histories.vocabulary), np.concatenate([h.counts for h in own]))


def showable(scores: csr_array, query: Query, histories: Histories) -> csr_array:
    """Without the tags that would be withheld from each photo's owner, or that no one has any more."""
    users, names = histories.vocabulary.users[scores.indices], list(query.users)
    audience = cache(lambda user: Audience(names[user], histories, query.private))
    wanted = users >= MIN_USERS
    rare = np.flatnonzero(~wanted & (users > 0))
    pairs = zip(query.askers[rows_of(scores)[rare]].tolist(), scores.indices[rare].tolist(), strict=True)
    wanted[rare] = [audience(user).may_see(tag, from_photo=False) for user, tag in pairs]
    return keep(scores, wanted)


def most_used(counts: csr_array, users: Array, count: int) -> csr_array:
    """Each row's highest counts, and its highest among the tags that anyone may be shown."""
    common = keep(counts, users[counts.indices] >= MIN_USERS)
    return strongest(counts, count).maximum(strongest(common, count))


def filled(scores: csr_array, filler: csr_array) -> csr_array:
    """Scores from 0 to 1, with the filler's tags below all the others."""
    scores = scaled(scores)
    return with_values(scores, _FILLER + (1 - _FILLER) * scores.data).maximum(_FILLER * scaled(filler))


def explained(scores: csr_array, evidence: Sequence[tuple[csr_array, str]], otherwise: str) -> Candidates:
    """Each pair's reason is that of the first evidence with an entry for it."""
    keys, reasons = keys_of(scores), [reason for _, reason in evidence] + [otherwise]
    found = [find(np.sort(keys_of(matrix)), keys) >= 0 for matrix, _ in evidence]
    first = np.argmax([*found, np.ones(len(keys), bool)], axis=0)
    return Candidates(rows_of(scores), scores.indices, scores.data, lambda index: reasons[first[index]])


def require_pixels(corpus: Corpus, given: bool, wanted: str) -> None:
    """Refuse photos that all lack pixels, unless the training photos show that some here do."""
    if given:
        return
    pictured = corpus.rows.images.lengths + corpus.rows.vectors.lengths > 0
    if pictured.all() or not pictured.any():
        raise needs_pixels(wanted)


def needs_pixels(wanted: str) -> UsageError:
    return UsageError(
        f"This method needs pixels, and these photos have none. Give it {wanted}, or use the default method."
    )
