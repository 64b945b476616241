"""Tags and their spellings, numbered."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from tagwright.keywords import Keyword, fold, leaf
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, find, look_up
from tagwright.stats.text import terms_of


@dataclass(frozen=True)
class Numbering:
    """Gives each new spelling the next number, and each new folded form the next tag id."""

    spellings: dict[Keyword, int] = field(default_factory=dict)
    tags: dict[str, int] = field(default_factory=dict)

    def number(self, keywords: Iterable[Keyword]) -> tuple[Array, Array]:
        """The spelling ids and tag ids of these keywords."""
        numbered = [
            (
                self.spellings.setdefault(word, len(self.spellings)),
                self.tags.setdefault(fold(word), len(self.tags)),
            )
            for word in keywords
        ]
        spellings, tags = np.array(numbered, np.int32).reshape(-1, 2).T
        return spellings, tags


@dataclass(frozen=True)
class Vocabulary:
    """Indexed by tag id, but for `spellings` and `tag_of`, which are indexed by spelling id."""

    spellings: Ragged
    tag_of: Array
    usual: Array
    """The spelling that most users prefer."""
    terms: Array
    """The term of the tag's last level, by which it is found in text."""
    photos: Array
    users: Array

    @classmethod
    def build(cls, numbering: Numbering) -> Self:
        """With no use counted yet."""
        words = list(numbering.spellings)
        tag_of = numbering.number(words)[1]
        first = np.unique(tag_of, return_index=True)[1]
        terms = terms_of([leaf(words[spelling]) for spelling in first])
        unused = np.zeros(len(first), np.int64)
        return cls(Ragged.from_texts(words), tag_of, first, terms, unused, unused)

    def __len__(self) -> int:
        return len(self.usual)

    def name(self, tag: int) -> Keyword:
        return self.spellings.text(self.usual[tag])

    @cached_property
    def names(self) -> list[Keyword]:
        return self.spellings.take(self.usual).texts()

    @cached_property
    def numbering(self) -> Numbering:
        words = self.spellings.texts()
        return Numbering(
            {word: number for number, word in enumerate(words)},
            {fold(words[spelling]): tag for tag, spelling in enumerate(self.usual.tolist())},
        )

    @property
    def ids(self) -> Mapping[str, int]:
        """Tag ids by folded keyword."""
        return self.numbering.tags

    def with_terms(self, terms: Array) -> Array:
        """For each term, the tag that most users spell it as, or -1."""
        order, in_order = self._by_term
        return look_up(order, find(in_order, terms), -1)

    @cached_property
    def _by_term(self) -> tuple[Array, Array]:
        order = np.lexsort((-self.photos, -self.users, self.terms))
        return order, self.terms[order]

    def with_users(self, users: Array) -> Self:
        recounted = copy(self)  # keeps the cached look-ups
        vars(recounted)["users"] = users
        return recounted

    def extended(self, keywords: Iterable[Keyword]) -> Self:
        """The same vocabulary, with any of these that it lacks added at the end as unused."""
        known = self.numbering
        words = [word for word in dict.fromkeys(keywords) if word not in known.spellings]
        if not words:
            return self
        numbering = Numbering(known.spellings.copy(), known.tags.copy())
        spellings, tags = numbering.number(words)
        added, first = np.unique(tags, return_index=True)
        first = first[added >= len(self)]
        unused = np.zeros(len(first), np.int64)
        longer = replace(
            self,
            spellings=Ragged.concatenate([self.spellings, Ragged.from_texts(words)]),
            tag_of=np.append(self.tag_of, tags),
            usual=np.append(self.usual, spellings[first]),
            terms=np.append(self.terms, terms_of([leaf(words[index]) for index in first])),
            photos=np.append(self.photos, unused),
            users=np.append(self.users, unused),
        )
        vars(longer)["numbering"] = numbering
        return longer
