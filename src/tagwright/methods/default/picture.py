"""Evidence from matching the picture with words, which needs no tagged example."""

import numpy as np
from scipy.special import expit

from tagwright.methods.default.askers import Askers
from tagwright.methods.default.looks import Looks
from tagwright.methods.default.past import Past
from tagwright.methods.default.table import Table
from tagwright.methods.default.words import Words
from tagwright.photo import Array
from tagwright.stats.nearest import highest
from tagwright.stats.ragged import find, pair
from tagwright.stats.rows import Rows

MOST_OWN_WORDS, MOST_PUBLIC_WORDS = 5_000, 2_000
_PROPOSED_OWN, _PROPOSED_NEW = 25, 30
_LOGIT = 112  # SigLIP's own scale from cosine to logit
_FIT = 45  # puts the product with a word's meaning on about the same scale
_USUAL_SPREAD = 1.5  # of one word's fit over pictures
_PRIOR_WEIGHT = 0.6


class Picture:
    """For one group of photos. `columns` are all the words tried, in order; `meanings` go with them."""

    def __init__(self, looks: Looks, past: Past, askers: Askers, words: Words, public: Array) -> None:
        self.looks, self._past = looks, past
        history, vocabulary = askers.histories[askers.of_row[looks.rows[0]]], askers.vocabulary
        own = history.tags[np.argsort(-history.counts, kind="stable")[:MOST_OWN_WORDS]]
        tried = words.tried(np.union1d(own, public), vocabulary, with_general=not askers.guarded)
        self.columns, self.meanings, self._rarity = tried.columns, tried.meanings, tried.rarity
        self._is_own = np.isin(tried.columns, own, kind="sort")
        self._logits = _LOGIT * (looks.asked @ tried.vectors.T)
        self._fits = _FIT * (looks.asked @ self.meanings.T)
        self._usual = _FIT * (self.meanings @ looks.centre)
        self._trust = min(1, past.balance[looks.photos].sum() / 8)

    def proposals(self) -> Array:
        promise = self._fits - 0.5 * self._trust * self._usual
        found = []
        for these, count, scores in (
            (self._is_own, _PROPOSED_OWN, promise),
            (~self._is_own, _PROPOSED_NEW, promise - 1.5 * self._rarity),
        ):
            if count := min(count, int(these.sum())):
                best, _ = highest(scores[:, these], count)
                found.append(pair(np.repeat(self.looks.rows, count), self.columns[these][best.ravel()]))
        return np.concatenate([np.zeros(0, np.int64), *found])

    def fill(self, table: Table, asked: Rows) -> None:
        at, lines, words = table.within(self.looks.rows, self.columns)
        if not len(at):
            return
        logits, own = self._logits[lines, words], self._is_own
        everyday = self._logits - 1.5 * self._rarity
        table.set(
            at,
            {
                "picture.known": 1,
                "picture.logit": logits / 4,
                "picture.fit": self._fits[lines, words] / 4,
                "picture.below_best": (self._logits.max(axis=1)[lines] - logits) / 4,
                "picture.rank": np.log1p(_ranks(self._logits, lines, logits)),
                "picture.everyday_rank": np.log1p(_ranks(everyday, lines, everyday[lines, words])),
                "picture.own_rank": np.log1p(_ranks(self._logits[:, own], lines, logits)),
                "picture.common": self._rarity[words] == 0,
                "picture.rarity": self._rarity[words],
            },
        )
        table.of_photos.setdefault("picture.any", np.zeros(len(asked), np.float32))[self.looks.rows] = 1
        if len(self.looks.photos):
            self._fill_against_past(table, at, lines, words)

    def _fill_against_past(self, table: Table, at: Array, lines: Array, words: Array) -> None:
        """How the word fits this picture, compared with how it fitted those that did and did not get it."""
        looks, balance = self.looks, self._past.balance[self.looks.photos]
        tags = self._past.photos.tags.take(looks.photos)
        tagged = find(self.columns, tags.values)
        tried, word = np.unique(np.append(words, tagged[tagged >= 0]), return_inverse=True)
        word, tagged, photo = word[: len(words)], word[len(words) :], tags.rows[tagged >= 0]
        before = _FIT * (self.meanings[tried] @ looks.past.T)
        has = np.zeros_like(before)
        has[tagged, photo] = balance[photo]
        mean = before @ balance / balance.sum()
        before -= mean[:, None]
        spread = np.sqrt((before**2 @ balance + 3 * _USUAL_SPREAD**2) / (balance.sum() + 3))
        uses, lift = has.sum(axis=1), (has * before).sum(axis=1) / spread
        now = self._fits[lines, words] - mean[word]
        as_fitting = before[word] > (now - 0.4 * spread[word])[:, None]
        kept = np.einsum("ij,ij->i", as_fitting, has[word])
        passed = np.einsum("ij,j->i", as_fitting, balance) - kept
        # The word's fit alone gives a chance; regression on the past corrects it where it was wrong.
        odds = np.log(uses / balance.sum() + 0.02) - 1.5
        chance = expit(self._trust * now + odds[word])
        errors = (has > 0) - _PRIOR_WEIGHT * expit(self._trust * before + odds[:, None])
        blend = _PRIOR_WEIGHT * chance + (looks.ridge_time @ errors.T)[lines, word]
        table.set(
            at,
            {
                "picture.unusual": self._trust * now / spread[word],
                "picture.chance": np.sqrt(chance),
                "picture.blend": np.sqrt(blend.clip(0) + 0.01),
                "picture.visible": (lift / (uses + 0.5))[word],
                "picture.kept": np.log1p(2 * kept),
                "picture.passed": np.log1p(2 * passed.clip(0)),
                "picture.precision": np.sqrt(kept / (kept + passed + 0.5)),
                "picture.literal": lift.sum() / (uses.sum() + 2),
            },
        )


def _ranks(scores: Array, lines: Array, values: Array) -> Array:
    """How many scores in each value's line exceed it, counting to a few hundred."""
    leading = np.sort(scores, axis=1)[:, -300:]
    return np.asarray((leading[lines] > values[:, None]).sum(axis=1))
