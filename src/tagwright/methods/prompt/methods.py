"""PROMPT's four methods. They learn the same things, and differ in how they score."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods import scoring
from tagwright.methods.base import Arrays, Candidates, Method, Query, Setting
from tagwright.methods.prompt.counts import Counts
from tagwright.methods.prompt.graph import LAMBDA, Graphs
from tagwright.methods.prompt.groups import MOST_GROUPS, find_centres, place, tagging_vectors
from tagwright.methods.prompt.options import Options
from tagwright.methods.prompt.pool import Pool
from tagwright.methods.prompt.seeds import Seeder
from tagwright.methods.prompt.voting import votes
from tagwright.photo import Array
from tagwright.stats.arrays import flatten, unflatten
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.stats.ragged import Ragged, best_in_rows, ranks_in_runs
from tagwright.stats.sparse import incidence, keep, rows_of, scaled, strongest, with_values

MOST_NEIGHBOURS = 100

_VOTED = "used on photos that are described like this one"
_PARTNERED = "goes with another word that fits this photo"


@dataclass(frozen=True)
class Learned:
    centres: Array
    seeder: Seeder
    counts: Counts
    pool: Pool


class Evidence:
    """What the parts of PROMPT say of some photos. Each is worked out when first asked for."""

    def __init__(self, learned: Learned, options: Options, query: Query, histories: Histories) -> None:
        self._learned, self._options, self._query, self._histories = learned, options, query, histories
        self._corpus, self._width = histories.corpus, len(histories.corpus.vocabulary)
        self.named, self.seen = learned.seeder.named(query.rows), learned.seeder.seen(query.rows, options)
        self.seeds = self.named.maximum(self.seen)
        self._described = learned.pool.describe(self.seeds)
        tagging = scoring.tags_used(query, histories)[:, : self._width]
        self._scopes = place(tagging, learned.centres)[query.askers]

    def showable(self, scores: csr_array) -> csr_array:
        return scoring.showable(scores, self._query, self._histories)

    @cached_property
    def cooccurrence(self) -> csr_array:
        """Tags that a photo already has are seeds too."""
        had = incidence(self._query.rows.tags, len(self._histories.vocabulary))[:, : self._width]
        return self.showable(self._learned.counts.cooccurrence(self.seeds.maximum(had), self._scopes))

    @cached_property
    def votes(self) -> csr_array:
        pool = self._learned.pool
        cosines = pool.cosines(self._described, self._scopes, self._options.shortlist, self._histories)
        searched = np.diff(pool.bounds[self._scopes])[:, 0]
        counts = np.minimum(np.ceil(self._options.neighbours * np.sqrt(searched)), MOST_NEIGHBOURS)
        rows = rows_of(cosines)
        best = best_in_rows(rows, cosines.data, MOST_NEIGHBOURS)
        best = best[ranks_in_runs(rows[best]) < counts[rows[best]]]
        neighbours = Ragged.from_rows(rows[best], pool.rows[cosines.indices[best]], len(counts))
        return self.showable(votes(neighbours, self._corpus))

    def densities(self, tags: csr_array) -> csr_array:
        return with_values(tags, Graphs(tags, self._described, self._learned.pool).densities())

    def walked(self, start: csr_array) -> csr_array:
        """The strongest tags walk (eq. 8 to 10). The others keep what an isolated node would."""
        options, corpus = self._options, self._corpus
        nodes = strongest(start, options.nodes)
        graphs = Graphs(nodes, self._described, self._learned.pool)
        first, second = graphs.edges()
        exemplar = graphs.exemplar_similarity(first, second, options.exemplars)
        concurrence = self._learned.counts.concurrence(
            nodes.indices[first], nodes.indices[second], corpus.vocabulary.photos, len(corpus)
        )
        similarity = LAMBDA * exemplar + (1 - LAMBDA) * concurrence
        settled = graphs.walk(first, second, similarity, nodes.data, options.alpha)
        return with_values(nodes, settled).maximum((1 - options.alpha) * start)

    def favourites(self, wanted: Array) -> csr_array:
        """The group's most used tags, for the wanted photos."""
        favourites = self._learned.counts.favourites.matrix()[self._scopes]
        return self.showable(keep(favourites, wanted[rows_of(favourites)]))


class _Part(Method):
    defaults: ClassVar[Options] = Options()

    def __init__(self, corpus: Corpus, learned: Arrays, setting: Setting) -> None:
        super().__init__(corpus, learned, setting)
        self._learned, self.options = unflatten(Learned, learned), scoring.tuned(self.defaults, setting)

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Arrays:
        options, tagging = scoring.tuned(cls.defaults, setting), tagging_vectors(corpus)
        centres = find_centres(tagging, min(len(corpus.users) // options.users_a_group + 1, MOST_GROUPS))
        group_of_user, groups = place(tagging, centres), centres.shape[1]
        seeder = Seeder.learn(corpus, setting)
        counts = Counts.learn(corpus, group_of_user, groups, setting)
        pool = Pool.learn(corpus, seeder, group_of_user, groups, options, setting)
        return flatten(Learned(centres, seeder, counts, pool))

    def score(self, query: Query, histories: Histories) -> Candidates:
        evidence, room = Evidence(self._learned, self.options, query, histories), scoring.room(query)
        scores, reasons = self._weigh(evidence)
        scores = strongest(scaled(scores), room)
        scores = scoring.filled(scores, evidence.favourites(np.diff(scores.indptr) < room))
        seeds = [(evidence.named, "in the title or description"), (evidence.seen, "seen in the picture")]
        return scoring.explained(scores, seeds + reasons, scoring.MOST_USED)

    @abstractmethod
    def _weigh(self, evidence: Evidence) -> tuple[csr_array, list[tuple[csr_array, str]]]:
        """The scores, and the evidence behind them with its wording."""


class Cooccurrence(_Part):
    """Each seed proposes itself and its five strongest partners."""

    defaults = Options(labels=5, sharpness=60.0, centring=0.0)

    def _weigh(self, evidence: Evidence) -> tuple[csr_array, list[tuple[csr_array, str]]]:
        return evidence.cooccurrence, [(evidence.cooccurrence, _PARTNERED)]


class Voting(_Part):
    """The photos described most alike vote for their tags."""

    defaults = Options(labels=5)

    def _weigh(self, evidence: Evidence) -> tuple[csr_array, list[tuple[csr_array, str]]]:
        return evidence.votes, [(evidence.votes, _VOTED)]


class RandomWalk(_Part):
    """The seeds, ranked by a walk that starts from their kernel densities."""

    defaults = Options(labels=5, centring=0.0)

    def _weigh(self, evidence: Evidence) -> tuple[csr_array, list[tuple[csr_array, str]]]:
        return evidence.walked(scaled(evidence.densities(evidence.showable(evidence.seeds)))), []


class Prompt(_Part):
    """Co-occurrence and votes, fused and then ranked by the walk."""

    def _weigh(self, evidence: Evidence) -> tuple[csr_array, list[tuple[csr_array, str]]]:
        share = self.options.votes
        fused = share * scaled(evidence.votes) + (1 - share) * scaled(evidence.cooccurrence)
        return evidence.walked(fused), [(evidence.votes, _VOTED), (evidence.cooccurrence, _PARTNERED)]
