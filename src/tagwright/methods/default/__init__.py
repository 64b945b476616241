"""The default method: propose candidates, give each a row of signals, and rank the rows."""

import numpy as np

from tagwright.methods.base import Arrays, Candidates, Method, Query, Setting
from tagwright.methods.default.evidence import Evidence
from tagwright.methods.default.knowledge import Knowledge
from tagwright.methods.default.ranker import SHIPPED, Ranker
from tagwright.methods.default.reasons import Reasons
from tagwright.methods.default.rejections import despite_rejections
from tagwright.methods.default.spelling import Spelling
from tagwright.methods.default.table import is_tag
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.stats.ragged import best_in_rows

_SHORTLIST = 30  # leaves room for the words that the owner's rules and rejections take out


class Default(Method):
    observes = True

    def __init__(self, corpus: Corpus, learned: Arrays, setting: Setting) -> None:
        super().__init__(corpus, learned, setting)
        self.known = Knowledge(corpus, learned, setting)

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Arrays:
        return Knowledge.learn(corpus, setting)

    def score(self, query: Query, histories: Histories) -> Candidates:
        evidence = Evidence(self.known, query, histories)
        chances = Ranker.load(self.setting.ranker or SHIPPED).chances(evidence.table)
        pairs = np.sort(best_in_rows(evidence.table.rows, chances, max(2 * query.k, _SHORTLIST)))
        rows, columns = evidence.table.rows[pairs], evidence.table.columns[pairs]
        return Candidates(
            rows,
            np.where(is_tag(columns), columns, -1 - pairs),
            despite_rejections(evidence, pairs, chances[pairs]),
            Reasons(evidence, pairs),
            Spelling(self.known, evidence),
            evidence.from_photo[pairs],
        )
