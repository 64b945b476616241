"""Where in someone's keyword tree a new word belongs."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tagwright.keywords import Keyword, from_levels, in_people_branch, leaf, levels, parent
from tagwright.methods.default.facts import Fact
from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.knowledge import Knowledge
from tagwright.methods.default.style import Style
from tagwright.photo import Array
from tagwright.stats.history import History
from tagwright.stats.vocabulary import Vocabulary

_TAGS_READ, _TAGS_FOR_A_STYLE = 300, 20
_KINDRED = 0.25  # in meaning, a cat is 0.3 like a dog, and a ladder 0.2 like a bridge
_PLACES = (Kind.CITY, Kind.REGION, Kind.COUNTRY, Kind.CONTINENT)


class Filing:
    """One user's way, going by their commonest tags. A newcomer has the crowd's style."""

    def __init__(self, known: Knowledge, history: History, vocabulary: Vocabulary) -> None:
        commonest = np.argsort(-history.counts, kind="stable")[:_TAGS_READ]
        self._known, self._vocabulary, self._tags = known, vocabulary, history.tags[commonest]
        self._keywords = vocabulary.spellings.take(history.spellings[commonest]).texts()
        self._nested = [keyword for keyword in self._keywords if parent(keyword)]
        style = known.usual_style
        if style is None or len(commonest) >= _TAGS_FOR_A_STYLE:
            style = Style.of([*map(leaf, self._keywords)], known.gazetteer)
        self.style = style

    def like_its_kind(self, fact: Fact) -> Keyword:
        """After `Places|France|Paris`, Rome is `Places|Italy|Rome`."""
        is_name = fact.kind not in (Kind.SEASON, Kind.YEAR)
        kind_of = self._known.kinds.of_word
        model = next((keyword for keyword in self._nested if kind_of(leaf(keyword)) == fact.kind), None)
        branch = levels(parent(model)) if model else []
        if not model and fact.kind in _PLACES:
            model = next((keyword for keyword in self._nested if kind_of(leaf(keyword)) in _PLACES), "")
            branch = [level for level in levels(model) if not Kind.OTHER < kind_of(level) <= fact.kind]

        def translated() -> Iterator[str]:
            for level in branch:
                kind = kind_of(level)
                if kind == Kind.OTHER or kind == fact.kind:
                    yield level
                elif word := fact.within.get(kind):
                    yield level if word.casefold() == level.casefold() else self.style.write(word, True)

        return from_levels([*translated(), self.style.write(fact.word, is_name)])

    def beside_its_like(self, subject: str, vector: Array) -> Keyword:
        """In the branch of the keyword that is nearest in meaning, if any is near."""
        assert self._known.words
        branch = ""
        if self._nested and self._subjects:
            likeness = self._meanings @ self._known.words.meanings(vector[None])[0]
            if likeness.max() >= _KINDRED:
                branch = parent(self._keywords[self._subjects[likeness.argmax()]])
        return from_levels([branch, self.style.write(subject, False)])

    @cached_property
    def _subjects(self) -> list[int]:
        """The positions of the tags that name no person, place, date or camera."""
        plain = np.flatnonzero(self._known.kinds.of(self._tags, self._vocabulary) == Kind.OTHER)
        return [n for n in plain.tolist() if not in_people_branch(self._keywords[n])]

    @cached_property
    def _meanings(self) -> Array:
        words = self._known.words
        assert words
        return words.meanings(words.of_tags(self._tags[self._subjects], self._vocabulary))
