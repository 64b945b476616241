"""A fitted method: an immutable base, and a light history that changes with no refit."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from tagwright.errors import ModelError, UsageError
from tagwright.keywords import Keyword, fold
from tagwright.methods import store
from tagwright.methods.base import Method, Query, Setting
from tagwright.methods.names import METHODS
from tagwright.methods.selection import select
from tagwright.partitions import LOCAL, Partition
from tagwright.photo import Batch, Suggestion
from tagwright.stats.arrays import flatten, preload, unflatten
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.stats.nearest import most_alike

_PHOTOS_AT_ONCE = 1_000
_ALL_CORES = threading.Lock()
"""Large calls take turns: each fills the cores, and each restores a setting of the whole process."""


class Model:
    def __init__(self, name: str, method: Method, histories: Histories | None = None) -> None:
        self.name = name
        self.method = method
        self.histories = histories or Histories(method.corpus, method.corpus.vocabulary)
        self._changing = threading.Lock()

    @classmethod
    def fit(
        cls,
        partitions: Iterable[Partition],
        method: str = "default",
        *,
        setting: Setting,
        only: Sequence[Keyword] | int | None = None,
        scratch: Path | None = None,
    ) -> Self:
        """Learn from the tagged photos. See `Corpus.build` for `only` and `scratch`."""
        kind = method_named(method)
        corpus = Corpus.build(partitions, only, scratch, setting.runner, setting.progress)
        return cls(method, kind(corpus, kind.learn(corpus, setting), setting))

    def save(self, folder: Path) -> None:
        """Write the base. What was observed since training is not part of it."""
        method, encoder = self.method, self.method.setting.encoder
        manifest = {
            "method": self.name,
            "encoder": encoder.id if encoder else None,
            "parameters": dict(method.setting.parameters),
        }
        learned = {f"learned.{name}": array for name, array in method.learned.items()}
        store.save(folder, manifest, flatten(method.corpus, "corpus.") | learned)

    @staticmethod
    def encoder_of(folder: Path) -> str | None:
        encoder: str | None = store.read_manifest(folder).get("encoder")
        return encoder

    @classmethod
    def load(cls, folder: Path, setting: Setting) -> Self:
        manifest, arrays = store.load(folder)
        learned = {
            name.removeprefix("learned."): a for name, a in arrays.items() if name.startswith("learned.")
        }
        try:
            corpus = unflatten(Corpus, arrays, "corpus.")
            if setting.encoder and setting.encoder.id != manifest["encoder"]:
                if corpus.rows.dimensions:
                    trained = manifest["encoder"] or "its table's own vectors"
                    raise UsageError(f"{folder} was trained with {trained}, not {setting.encoder.id}.")
                setting = replace(setting, encoder=None)
            setting = replace(setting, parameters={**manifest["parameters"], **setting.parameters})
            return cls(manifest["method"], method_named(manifest["method"])(corpus, learned, setting))
        except KeyError as missing:
            raise ModelError(folder, f"the model is damaged: {missing} is missing. Train it again") from None

    def preload(self) -> None:
        """Read a loaded model's files now, so that no later call waits for the disk."""
        preload([*flatten(self.method.corpus).values(), *self.method.learned.values()])

    @property
    def dimensions(self) -> int:
        """The length of the vectors that the model takes; 0 if it uses none."""
        return self.method.dimensions

    def suggest(
        self,
        batch: Batch,
        k: int = 5,
        *,
        never: Callable[[Keyword], bool] | None = None,
        private: bool = True,
    ) -> list[list[Suggestion]]:
        """The best `k` tags for each photo. Photos of one shoot inform each other, so pass them together."""
        batch, histories = self._admitted(batch), self.histories

        def answer(photos: Batch) -> list[list[Suggestion]]:
            query, known = Query.of(photos, histories, k, private)
            return select(query, self.method.score(query, known), known, never)

        if len(batch) <= _PHOTOS_AT_ONCE:
            return answer(batch) if len(batch) else []
        chunks = _chunks(batch)
        suggestions: list[list[Suggestion]] = [[] for _ in range(len(batch))]
        with _ALL_CORES, threadpool_limits(1, "blas"):  # the chunks already have a core each
            answers = LOCAL.map(answer, map(batch.__getitem__, chunks))
            for positions, lines in zip(chunks, answers, strict=True):
                for position, line in zip(positions, lines, strict=True):
                    suggestions[position] = line
        return suggestions

    def observe(self, batch: Batch) -> None:
        """Count these photos' tags and rejections from now on. Each replaces its user's photo of that id."""
        with self._changing:
            self.histories = self.histories.observe(self._admitted(batch))

    def forget(self, user: str) -> None:
        with self._changing:
            self.histories = self.histories.forget(user)

    def fork(self) -> Self:
        """A model on the same base, whose history goes its own way."""
        return type(self)(self.name, self.method, self.histories)

    def similar(self, photo: Batch, tag: Keyword, n: int) -> list[str]:
        """Ids of the owner's photos with this tag that look most like this one, or are nearest in time."""
        photo = self._admitted(photo)
        asked, histories = self.histories.encode(photo)
        history, number = histories.of(photo["user"][0]), histories.vocabulary.ids.get(fold(tag), -1)
        stored = history.corpus.rows
        standing = stored.having(number)
        standing = standing[np.isin(standing, history.stored, kind="table")]
        rows = history.rows(most_alike(stored, standing, asked, n))
        return rows.ids.take(most_alike(rows, rows.having(number), asked, n)).texts()

    @property
    def is_personal(self) -> bool:
        """Whether it was trained on at most one user."""
        return len(self.method.corpus.users) <= 1

    @property
    def owner(self) -> str:
        """Whose photos those without a user are: the one user of a library, else a user of their own."""
        users = self.method.corpus.users
        return users.text(0) if len(users) == 1 else ""

    def _admitted(self, batch: Batch) -> Batch:
        if batch["user"].has_nulls():
            batch = batch.with_columns(batch["user"].fill_null(self.owner))
        if batch["vector"].null_count() == len(batch):
            return batch
        lengths = set(batch["vector"].drop_nulls().list.len().unique()) - {self.dimensions}
        if lengths and self.dimensions:
            raise UsageError(f"The model takes vectors of {self.dimensions} numbers, not {min(lengths)}.")
        return batch.with_columns(batch["vector"].clear(len(batch))) if lengths else batch


def method_named(name: str) -> type[Method]:
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    module, _, attribute = METHODS[name].partition(":")
    kind: type[Method] = getattr(import_module(f"tagwright.methods.{module}"), attribute)
    return kind


def _chunks(batch: Batch) -> list[list[int]]:
    """Positions in groups of bounded size that keep each user's shoots together where they fit."""
    order = batch.select(pl.arg_sort_by("user", "taken", maintain_order=True)).to_series().to_list()
    return [order[start : start + _PHOTOS_AT_ONCE] for start in range(0, len(order), _PHOTOS_AT_ONCE)]
