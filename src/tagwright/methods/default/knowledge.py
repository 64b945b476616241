"""All that a fitted default method draws on, apart from users' histories."""

from functools import cached_property, lru_cache

import numpy as np

from tagwright.keywords import leaf
from tagwright.lexicon import Gazetteer
from tagwright.methods.base import Arrays, Setting
from tagwright.methods.default.clues import Clues
from tagwright.methods.default.crowd import NEIGHBOURS, Neighbours, neighbours_by_clues
from tagwright.methods.default.index import Index
from tagwright.methods.default.kinds import Kind, Kinds
from tagwright.methods.default.picture import MOST_PUBLIC_WORDS
from tagwright.methods.default.style import Style
from tagwright.methods.default.table import coined_column
from tagwright.methods.default.words import Words
from tagwright.methods.privacy import MIN_USERS
from tagwright.photo import Array
from tagwright.stats.arrays import flatten, unflatten
from tagwright.stats.corpus import Corpus
from tagwright.stats.nearest import EXACT_UP_TO, NearestVectors
from tagwright.stats.ragged import find, look_up
from tagwright.stats.rows import Rows

_COMMONEST = 10


class Knowledge:
    def __init__(self, corpus: Corpus, learned: Arrays, setting: Setting) -> None:
        self.is_personal = len(corpus.users) <= 1
        self._vocabulary = corpus.vocabulary
        self.index = unflatten(Index, learned, "index.")
        self.gazetteer = Gazetteer(setting.cache)
        self.kinds = Kinds(self.gazetteer, len(corpus.vocabulary))
        encoder, users = setting.encoder, corpus.vocabulary.users
        self.words = (
            Words(encoder, setting.vocabulary, len(users)) if encoder and encoder.reads_text else None
        )
        public = np.argsort(-users, kind="stable")[:MOST_PUBLIC_WORDS]
        self.public_tags = public[users[public] >= MIN_USERS]
        self.commonest_tags = self.public_tags[:_COMMONEST]
        self._nearest = NearestVectors(corpus, learned) if corpus.rows.dimensions else None
        # Review asks about the same few photos after every key press.
        self._search = lru_cache(8)(self._searched)

    @staticmethod
    def learn(corpus: Corpus, setting: Setting) -> Arrays:
        learned = flatten(Index.learn(corpus, setting), "index.")
        if corpus.rows.dimensions:
            learned |= NearestVectors.learn(corpus, int(setting.parameters.get("exact_up_to", EXACT_UP_TO)))
        return learned

    def neighbours(self, asked: Rows, clues: Clues) -> dict[str, Neighbours]:
        """Corpus photos like the asked ones in their words and place, and in look."""
        found = {"words": neighbours_by_clues(self.index, clues, len(asked))}
        if self._nearest and asked.dimensions:
            photos, cosines = self._search(asked.vectors.values.tobytes(), asked.dimensions)
            rows = np.repeat(np.flatnonzero(asked.vectors.lengths), photos.shape[1])
            found["look"] = Neighbours(rows, photos.ravel(), cosines.ravel())
        return found

    def kinds_of_general(self, columns: Array) -> Array:
        """The kind of each column that is a place from the general vocabulary."""
        places, kinds = self._general_places
        return look_up(kinds, find(places, columns))

    @cached_property
    def _general_places(self) -> tuple[Array, Array]:
        assert self.words
        general = self.words.general
        places = general.places[np.argsort(general.terms[general.places])]
        kinds = [self.kinds.of_word(leaf(general.words[place])) or Kind.REGION for place in places]
        return coined_column(general.terms[places]), np.array(kinds, np.int8)

    @cached_property
    def usual_style(self) -> Style | None:
        """How the commonest public tags are written."""
        words = [leaf(self._vocabulary.name(tag)) for tag in self.public_tags[:500].tolist()]
        return Style.of(words, self.gazetteer) if words else None

    def _searched(self, vectors: bytes, dimensions: int) -> tuple[Array, Array]:
        assert self._nearest
        return self._nearest.search(np.frombuffer(vectors, np.float32).reshape(-1, dimensions), NEIGHBOURS)
