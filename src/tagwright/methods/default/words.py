"""The words that pictures are matched with, and their vectors."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tagwright.keywords import Keyword, leaf
from tagwright.lexicon.starter import PLACES, starter_tiers
from tagwright.methods.default.table import coined_column
from tagwright.photo import Array
from tagwright.stats.nearest import centred
from tagwright.stats.ragged import find, look_up
from tagwright.stats.text import terms_of
from tagwright.stats.vocabulary import Vocabulary

if TYPE_CHECKING:
    from tagwright.vision import Encoder


@dataclass(frozen=True)
class General:
    """Words on offer to anyone: the starter vocabulary, or the user's own list."""

    words: list[Keyword]
    terms: Array
    other_number: Array
    """The term of the plural of each word, or of its singular."""
    rarity: Array
    """From 0 for the commonest keywords to 2."""
    vectors: Array
    places: Array
    """Positions of the words that name places."""

    def word(self, term: int) -> Keyword | None:
        return self.words[self._positions[term]] if term in self._positions else None

    def vector(self, term: int) -> Array:
        return np.asarray(self.vectors[self._positions[term]])

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {term: position for position, term in reversed(list(enumerate(self.terms.tolist())))}

    def rarity_of(self, terms: Array) -> Array:
        """3 for a word that is not here."""
        both = np.append(self.terms, self.other_number)
        order = np.argsort(both, kind="stable")
        return look_up(np.tile(self.rarity, 2)[order], find(both[order], terms), 3)


@dataclass(frozen=True)
class Tried:
    """The words to match a picture with, by column in order."""

    columns: Array
    vectors: Array
    meanings: Array
    rarity: Array


class Words:
    """Embeds each word once."""

    def __init__(
        self, encoder: "Encoder", listed: Mapping[Keyword, Sequence[str]] | None, trained_tags: int
    ) -> None:
        self._encoder, self._listed = encoder, listed
        self.is_listed = listed is not None
        self._slots: dict[str, int] = {}
        self._slot_of_tag = np.full(trained_tags, -1)
        self._vectors = np.zeros((0, encoder.dimensions), np.float32)
        self._adding = threading.Lock()
        self._last_tried: tuple[object, Tried] | None = None

    @cached_property
    def general(self) -> General:
        listed = self._listed
        rarity = (
            starter_tiers()
            if listed is None
            else {word: starter_tiers().get(leaf(word).lower(), 1) for word in listed}
        )
        words = list(rarity)
        vectors = self._encoder.embed_keywords(words)
        if listed:
            meant = np.repeat(np.arange(len(words)), [len(listed[word]) for word in words])
            synonyms = self._encoder.embed_keywords([synonym for word in words for synonym in listed[word]])
            np.add.at(vectors, meant, synonyms / np.bincount(meant)[meant, None])
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        names = [leaf(word) for word in words]
        tiers = np.array([*rarity.values()], np.int64)
        other_number = terms_of([*map(_other_number, names)])
        places = np.flatnonzero(tiers == PLACES)
        return General(
            words, terms_of(names), other_number, tiers.clip(max=1) + (tiers == 2), vectors, places
        )

    def tried(self, tags: Array, vocabulary: Vocabulary, with_general: bool) -> Tried:
        """These tags, and the general words that none of them spells. One owner asks many times in a row."""
        general, known, last = self.general, vocabulary.terms[tags], self._last_tried
        key = tags.tobytes(), known.tobytes(), with_general
        if last and last[0] == key:
            return last[1]
        free = np.flatnonzero(
            ~(np.isin(general.terms, known) | np.isin(general.other_number, known)) & with_general
        )
        coined, first = np.unique(coined_column(general.terms[free]), return_index=True)
        vectors = np.vstack([self.of_tags(tags, vocabulary), general.vectors[free[first]]])
        rarity = np.append(general.rarity_of(known), general.rarity[free[first]])
        tried = Tried(np.append(tags, coined), vectors, self.meanings(vectors), rarity)
        self._last_tried = key, tried
        return tried

    def of_tags(self, tags: Array, vocabulary: Vocabulary) -> Array:
        with self._adding:
            trained = tags < len(self._slot_of_tag)
            slots = np.full(len(tags), -1)
            slots[trained] = self._slot_of_tag[tags[trained]]
            names = [leaf(vocabulary.name(tag)).lower() for tag in tags[slots < 0].tolist()]
            if new := [name for name in dict.fromkeys(names) if name not in self._slots]:
                self._vectors = np.vstack([self._vectors, self._encoder.embed_keywords(new)])
                self._slots.update(zip(new, range(len(self._slots), len(self._vectors)), strict=True))
            slots[slots < 0] = [self._slots[name] for name in names]
            self._slot_of_tag[tags[trained]] = slots[trained]
            return self._vectors.take(slots, axis=0)

    def meanings(self, vectors: Array) -> Array:
        """Vectors whose products say how alike two words are."""
        return centred(vectors, self._centre)

    @cached_property
    def _centre(self) -> Array:
        return np.asarray(self._encoder.embed_keywords(list(starter_tiers())).mean(axis=0))


def _other_number(word: str) -> str:
    for ending, other in (
        ("ies", "y"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ss", "sses"),
        ("s", ""),
        ("ch", "ches"),
    ):
        if word.endswith(ending):
            return word.removesuffix(ending) + other
    return word[:-1] + "ies" if word.endswith("y") and word[-2:-1] not in "aeou" else word + "s"
