"""The contract that every method meets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias

import numpy as np

from tagwright.keywords import Keyword
from tagwright.partitions import LOCAL, Runner
from tagwright.photo import Array, Batch
from tagwright.progress import SILENT, Progress
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories, by_user
from tagwright.stats.rows import Rows

if TYPE_CHECKING:
    from tagwright.vision import Encoder

Arrays: TypeAlias = Mapping[str, Array]


@dataclass(frozen=True)
class Setting:
    """What a method may draw on beside the photos."""

    cache: Path
    """Where downloaded and derived files are kept."""
    encoder: "Encoder | None" = None
    """What made the photos' vectors; none if they have no vectors, or came with them."""
    vocabulary: Mapping[Keyword, Sequence[str]] | None = None
    """New words to offer, each with its synonyms, in place of the starter vocabulary."""
    parameters: Mapping[str, float] = field(default_factory=dict)
    """Overrides of the method's own defaults, for tuning."""
    ranker: Path | None = None
    """The default method's ranker, in place of the shipped one."""
    runner: Runner = LOCAL
    progress: Progress = SILENT


@dataclass(frozen=True)
class Query:
    """Photos to suggest for, as given and as encoded. Their tags are those they already have."""

    photos: Batch
    rows: Rows
    users: Mapping[str, Array]
    """The positions of each user's photos."""
    k: int
    private: bool = True
    """Whether the model will apply the privacy rule, so that a method need not score what it would drop."""

    @cached_property
    def askers(self) -> Array:
        """For each photo, the position of its user in `users`."""
        askers = np.empty(len(self.photos), np.int64)
        for user, rows in enumerate(self.users.values()):
            askers[rows] = user
        return askers

    @classmethod
    def of(cls, photos: Batch, histories: Histories, k: int, private: bool = True) -> tuple[Self, Histories]:
        """The query, and histories whose vocabulary holds its keywords too."""
        rows, histories = histories.encode(photos)
        return cls(photos, rows, by_user(photos), k, private), histories


@dataclass(frozen=True)
class Candidates:
    """Scored (photo, tag) pairs in any order, each at most once. The model filters and ranks them."""

    rows: Array
    tags: Array
    """Ids in the vocabulary; `-1 - n` stands for `coined(n)`."""
    scores: Array
    why: Callable[[int], str]
    """The reason for a pair, by its position. It names no other user and none of their photos."""
    coined: Callable[[int], Keyword] = str
    """Words that do not come from anyone's tags."""
    from_photo: Array | None = None
    """For each pair, whether its word was coined from that photo's own text or place."""


class Method(ABC):
    """Learns plain arrays from a corpus, then scores tags with them and with each user's history."""

    needs_pixels: ClassVar[bool] = False
    observes: ClassVar[bool] = False
    """Whether an observed photo counts about as fully as one that was trained on."""

    def __init__(self, corpus: Corpus, learned: Arrays, setting: Setting) -> None:
        self.corpus = corpus
        self.learned = learned
        self.setting = setting
        self.dimensions = corpus.rows.dimensions or (setting.encoder.dimensions if setting.encoder else 0)

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Arrays:
        """Everything that training adds to the corpus. It is saved as it is and memory-mapped on loading."""
        return {}

    @abstractmethod
    def score(self, query: Query, histories: Histories) -> Candidates:
        """Propose well over `query.k` tags a photo, since the model drops those that it may not show."""
