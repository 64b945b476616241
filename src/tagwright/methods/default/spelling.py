"""New words, from wherever they were coined to the keywords that their owner would write."""

from functools import cache

from tagwright.keywords import Keyword
from tagwright.methods.default.evidence import Evidence
from tagwright.methods.default.facts import Fact, within
from tagwright.methods.default.filing import Filing
from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.knowledge import Knowledge
from tagwright.methods.default.table import term_of


class Spelling:
    """Spells a coined pair of the evidence's table. Few are ever shown, so nothing is done ahead."""

    def __init__(self, known: Knowledge, evidence: Evidence) -> None:
        self._known, self._evidence, askers = known, evidence, evidence.askers
        self._filing_of = cache(lambda user: Filing(known, askers.histories[user], askers.vocabulary))

    def __call__(self, pair: int) -> Keyword:
        evidence, words = self._evidence, self._known.words
        row, term = evidence.table.rows[pair], term_of(evidence.table.columns[pair])
        fact, mention = evidence.fact_of_pair[pair], evidence.mention_of_pair[pair]
        general = words.general.word(term) if words and not evidence.askers.guarded else None
        if general and words and words.is_listed:
            return general
        filing = self._filing_of(evidence.askers.of_row[row])
        if fact >= 0:
            return filing.like_its_kind(evidence.facts[fact])
        if general and (kind := Kind(evidence.kinds[pair])) != Kind.OTHER:
            place = self._known.gazetteer.named(general)
            areas = within(place) if place else {}
            return filing.like_its_kind(Fact(row, general.title(), kind, "picture", 1, areas))
        if general and words:
            return filing.beside_its_like(general, words.general.vector(term))
        return filing.style.write(evidence.text.text(mention), evidence.text.is_name[mention])
