"""The pictures' vectors and the model, kept in step with the decisions."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tagwright.api.workspace import Workspace
from tagwright.keywords import Keyword
from tagwright.methods import Model
from tagwright.photo import SCHEMA, TEACHES, Array, Batch, Suggestion, with_vectors
from tagwright.web.review.sheet import Sheet

_ROWS_AT_ONCE = 5_000


class Learner:
    """Its batches carry the sheet's `number` column. `load` and `fit` are for one background thread."""

    def __init__(self, sheet: Sheet, workspace: Workspace) -> None:
        self.encoder = workspace.open_encoder()
        self.vectors = np.zeros((0, self.encoder.dimensions), np.float32)
        """By number; zero for a picture that has not been looked at."""
        self.seen = 0
        """Grows with each vector taken in."""
        self.fits = 0
        self._sheet = sheet
        self._setting = workspace.setting(self.encoder)
        self._model: Model | None = None
        self._is_warm = False
        self._set_aside: set[int] = set()
        self._touched: frozenset[int] = frozenset()
        """The photos decided on since the app started; `_decided` are those since the last fit began."""
        self._decided: set[int] = set()
        self._observing = threading.Lock()

    @property
    def sees(self) -> bool:
        """Whether the model draws on pictures."""
        return self._model is not None and self._model.dimensions > 0

    def load(self, photos: Batch) -> None:
        """Take in these photos' stored vectors."""
        if len(self.vectors) < len(self._sheet.numbers):
            grown = np.zeros((len(self._sheet.numbers), self.encoder.dimensions), np.float32)
            grown[: len(self.vectors)] = self.vectors
            self.vectors = grown
        for part in photos.iter_slices(_ROWS_AT_ONCE):
            vectors = self._sheet.library.vectors(part, self.encoder)
            self.vectors[part["number"].to_numpy()] = vectors
            self.seen += int(vectors.any(axis=1).sum())

    def vectors_for(self, photos: Batch) -> Array:
        known, numbers = self.vectors, photos["number"].to_numpy()
        vectors = np.zeros((len(numbers), known.shape[1]), np.float32)
        vectors[numbers < len(known)] = known[numbers[numbers < len(known)]]
        return vectors

    def fit(self) -> None:
        """Learn afresh. The model before goes on answering meanwhile, and no decision is missed."""
        with self._observing:
            self._decided = set()
            photos = self._sheet.photos()
            examples = self._as_examples(photos).filter(TEACHES)
        # With no picture seen, the encoder may be yet to download; words and dates can answer before it has.
        setting = self._setting if self.seen else replace(self._setting, encoder=None)
        parts = map(self._batch, examples.iter_slices(_ROWS_AT_ONCE))
        model = Model.fit(parts, setting=setting)
        model.suggest(self._batch(photos.tail(1)))  # what loads on first use loads here, not at a key press
        with self._observing:
            if self._decided:
                model.observe(self._batch(self._as_examples(self._sheet.rows(self._decided))))
            self._model = model
        self.fits += 1

    def warm_up(self) -> None:
        """Load the text network, so that the first new keyword typed does not hold up the suggestions."""
        if self.seen and self.encoder.reads_text and not self._is_warm:
            self.encoder.embed_texts([secrets.token_hex(4)])  # a text that no cache can answer
            self._is_warm = True

    def observe(self, numbers: Sequence[int]) -> None:
        with self._observing:
            photos = self._sheet.rows(numbers)
            self._decided.update(numbers)
            self._touched = self._touched.union(numbers)
            self._set_aside = self._set_aside.difference(numbers).union(self._repetitions(photos))
            if self._model and numbers:
                self._model.observe(self._batch(self._as_examples(photos)))

    def suggest(self, photos: Batch, selected: Sequence[int], k: int) -> list[list[Suggestion]]:
        """For these of the selected photos."""
        if (model := self._model) is None:
            return [[] for _ in range(len(photos))]
        if len(photos) > 1 and len(unfinished := self._unfinished(photos, selected)):
            model = model.fork()
            model.observe(self._batch(_silenced(unfinished, pl.lit(True))))
        return model.suggest(self._batch(photos), k, never=self._sheet.library.rules.forbids)

    def similar(self, photo: Batch, keyword: Keyword, count: int) -> list[str]:
        return self._model.similar(self._batch(photo), keyword, count) if self._model and len(photo) else []

    def _repetitions(self, photos: Batch) -> list[int]:
        """Of new photos of one day that were just keyworded alike, all but the first and the last.

        They are probably half done. As examples, they would teach that the shoot has no other keywords.
        """
        if len(photos) <= 2:
            return []
        pending = {each.id: len(each.keywords) for each in self._sheet.library.pending(photos["id"])}
        alike: dict[object, list[int]] = defaultdict(list)
        columns = ("number", "id", "tags", "rejected", pl.col("taken").dt.date())
        for number, photo, tags, rejected, day in photos.select(columns).rows():
            if len(tags) == pending.get(photo):
                alike[day, frozenset(tags), frozenset(rejected)].append(number)
        return [number for numbers in alike.values() for number in numbers[1:-1]]

    def _unfinished(self, photos: Batch, selected: Sequence[int]) -> Batch:
        """Selected examples with only what all these photos have. They are no evidence against more."""
        common = set.intersection(*map(set, photos["tags"].to_list()))
        examples = self._sheet.rows(self._touched.intersection(selected) - self._set_aside)
        return examples.filter(
            pl.Series([*map(common.issuperset, examples["tags"].to_list())], dtype=pl.Boolean)
        )

    def _as_examples(self, photos: Batch) -> Batch:
        return _silenced(photos, pl.col("number").is_in(list(self._set_aside))) if self._set_aside else photos

    def _batch(self, photos: Batch) -> Batch:
        return with_vectors(photos.select(SCHEMA.names()), self.vectors_for(photos))


def _silenced(photos: Batch, which: pl.Expr) -> Batch:
    """These photos, with some of them teaching nothing."""
    return photos.with_columns(pl.when(~which).then(pl.col("tags", "rejected")).otherwise([]))
