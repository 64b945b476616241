"""New words, written as their owner would write them and filed where the owner would file them."""

from collections.abc import Iterator

import numpy as np

from tagwright.keywords import Keyword, from_levels, in_people_branch, leaf, levels, parent
from tagwright.methods.default.evidence import Evidence
from tagwright.methods.default.facts import Fact, within
from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.knowledge import Knowledge
from tagwright.methods.default.style import Style
from tagwright.methods.default.table import term_of
from tagwright.photo import Array

_TAGS_READ, _TAGS_FOR_A_STYLE = 300, 20
_PLACES = (Kind.CITY, Kind.REGION, Kind.COUNTRY, Kind.CONTINENT)


class Spelling:
    """Spells a coined pair of the evidence's table. Few are ever shown, so nothing is done ahead."""

    def __init__(self, known: Knowledge, evidence: Evidence) -> None:
        self._known, self._evidence = known, evidence
        self._habits: dict[int, tuple[Array, list[Keyword], Style]] = {}

    def __call__(self, pair: int) -> Keyword:
        evidence, words = self._evidence, self._known.words
        row, term = evidence.table.rows[pair], term_of(evidence.table.columns[pair])
        fact, mention = evidence.fact_of_pair[pair], evidence.mention_of_pair[pair]
        general = words.general.word(term) if words and not evidence.askers.guarded else None
        if general and words and words.is_listed:
            return general
        tags, keywords, style = self._habits_of(evidence.askers.of_row[row])
        if fact >= 0:
            return self._filed_like_its_kind(evidence.facts[fact], keywords, style)
        if general and evidence.kinds[pair] != Kind.OTHER:
            place = self._known.gazetteer.named(general)
            pictured = Fact(
                row, general.title(), Kind(evidence.kinds[pair]), "picture", 1, within(place) if place else {}
            )
            return self._filed_like_its_kind(pictured, keywords, style)
        if general:
            return from_levels([self._branch_of_nearest(term, tags, keywords), style.write(general, False)])
        return style.write(evidence.text.text(mention), evidence.text.is_name[mention])

    def _habits_of(self, user: int) -> tuple[Array, list[Keyword], Style]:
        """A user's commonest tags, their spellings, and their style. A newcomer has the crowd's."""
        if user not in self._habits:
            history, vocabulary = self._evidence.askers.histories[user], self._evidence.askers.vocabulary
            commonest = np.argsort(-history.counts, kind="stable")[:_TAGS_READ]
            keywords = vocabulary.spellings.take(history.spellings[commonest]).texts()
            style = self._known.usual_style
            if style is None or len(keywords) >= _TAGS_FOR_A_STYLE:
                style = Style.of([*map(leaf, keywords)], self._known.gazetteer)
            self._habits[user] = history.tags[commonest], keywords, style
        return self._habits[user]

    def _filed_like_its_kind(self, fact: Fact, keywords: list[Keyword], style: Style) -> Keyword:
        """After `Places|France|Paris`, Rome is `Places|Italy|Rome`."""
        is_name = fact.kind not in (Kind.SEASON, Kind.YEAR)
        kind_of = self._known.kinds.of_word
        nested = [keyword for keyword in keywords if parent(keyword)]
        model = next((keyword for keyword in nested if kind_of(leaf(keyword)) == fact.kind), None)
        branch = levels(parent(model)) if model else []
        if not model and fact.kind in _PLACES:
            model = next((keyword for keyword in nested if kind_of(leaf(keyword)) in _PLACES), "")
            branch = [level for level in levels(model) if not Kind.OTHER < kind_of(level) <= fact.kind]

        def translated() -> Iterator[str]:
            for level in branch:
                kind = kind_of(level)
                if kind == Kind.OTHER or kind == fact.kind:
                    yield level
                elif word := fact.within.get(kind):
                    yield level if word.casefold() == level.casefold() else style.write(word, True)

        return from_levels([*translated(), style.write(fact.word, is_name)])

    def _branch_of_nearest(self, term: int, tags: Array, keywords: list[Keyword]) -> Keyword:
        """The branch of the owner's keyword that is nearest in meaning."""
        words, vocabulary = self._known.words, self._evidence.askers.vocabulary
        if not words or not any(map(parent, keywords)):
            return ""
        subjects = np.flatnonzero(self._known.kinds.of(tags, vocabulary) == Kind.OTHER)
        subjects = subjects[[not in_people_branch(keywords[n]) for n in subjects]]
        if not len(subjects):
            return ""
        vectors = np.vstack([words.general.vector(term), words.of_tags(tags[subjects], vocabulary)])
        meanings = words.meanings(vectors)
        return parent(keywords[subjects[(meanings[1:] @ meanings[0]).argmax()]])
