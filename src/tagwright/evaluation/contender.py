"""What is evaluated: a way to fit anything that suggests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, Self

from tagwright.keywords import Keyword
from tagwright.methods import Model, Setting
from tagwright.methods.model import method_named
from tagwright.partitions import Partition
from tagwright.photo import Batch, Suggestion


class Recommender(Protocol):
    """The part of `Model` that evaluation uses."""

    def suggest(self, batch: Batch, k: int = 5, *, private: bool = True) -> list[list[Suggestion]]: ...

    def observe(self, batch: Batch) -> None: ...


@dataclass(frozen=True)
class Contender:
    name: str
    fit: Callable[[Sequence[Partition]], Recommender]
    observes: bool = True
    """Whether an observed photo counts as fully as one it was fitted on. If not, it is refitted more often."""

    @classmethod
    def of(cls, method: str, setting: Setting, only: Sequence[Keyword] | None = None) -> Self:
        """One of the product's own methods."""
        fit = partial(Model.fit, method=method, setting=setting, only=only)
        return cls(method, fit, method_named(method).observes)
