"""How someone writes their keywords."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from tagwright.lexicon import Gazetteer, starter_tiers
from tagwright.methods.default.kinds import SMALLEST_CITY

_GAP = re.compile(r"[\s_-]+")
_PUNCTUATION = re.compile(r"[^\w\s\u0300-\u036f-]")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_ENOUGH = 30  # words without an accent, or without a capital, to show that none is wanted


@dataclass(frozen=True)
class Style:
    joiner: str
    capital_words: bool
    capital_names: bool
    accents: bool

    @classmethod
    def of(cls, words: Sequence[str], gazetteer: Gazetteer) -> Self:
        traits = [_traits(word, gazetteer.cache) for word in words]
        joiner = Counter(
            [" ", *(trait.joiner for trait in traits if trait.joiner is not None)]
        ).most_common()[0][0]
        common = [False, *(trait.capital for trait in traits if trait.is_common)]
        names = [trait.capital for trait in traits if trait.is_name]
        all_lower = len(words) >= _ENOUGH and all(word == word.lower() for word in words)
        return cls(
            joiner,
            capital_words=2 * sum(common) >= len(common),
            capital_names=2 * sum(names) > len(names) if names else not all_lower and joiner == " ",
            accents=joiner == " " or len(words) < _ENOUGH or not all(map(str.isascii, words)),
        )

    def write(self, word: str, is_name: bool) -> str:
        if not (is_name and self.capital_names):
            word = word.lower()
        if self.capital_words:
            word = word[0].upper() + word[1:]
        if not self.accents:
            word = _ACCENTS.sub("", unicodedata.normalize("NFD", word)).replace("ß", "ss")
        if self.joiner != " ":
            word = _GAP.sub(self.joiner, _PUNCTUATION.sub("", word).strip())
        return unicodedata.normalize("NFC", word)


class _Traits(NamedTuple):
    joiner: str | None
    capital: bool
    is_common: bool
    is_name: bool


@lru_cache(100_000)
def _traits(word: str, cache: Path) -> _Traits:
    is_common = word.lower() in starter_tiers()
    place = None if is_common else Gazetteer(cache).named(word)
    is_name = place is not None and place.population >= SMALLEST_CITY
    is_squashed = word.lower() in _squashed_words() or (place is not None and is_name and " " in place.name)
    gap = _GAP.search(word)
    return _Traits(gap[0][0] if gap else "" if is_squashed else None, word[:1].isupper(), is_common, is_name)


@cache
def _squashed_words() -> frozenset[str]:
    return frozenset(_GAP.sub("", word) for word in starter_tiers()) - frozenset(starter_tiers())
