"""What is evaluated: a way to fit anything that suggests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from tagwright.methods import Model, Setting, method_named
from tagwright.partitions import Partition
from tagwright.progress import SILENT


@dataclass(frozen=True)
class Contender:
    name: str
    fit: Callable[[Sequence[Partition]], Model]
    observes: bool = True
    """Whether an observed photo counts as fully as one it was fitted on. If not, it is refitted sooner."""
    warms_up: bool = False
    """Ask once untimed. Methods share what they see in a picture, so the first would pay for all."""

    @classmethod
    def of(cls, method: str, setting: Setting, scratch: Path | None = None) -> Self:
        """One of the product's own methods. A fit on several partitions spills to `scratch`."""
        fit = partial(_fit, method, replace(setting, progress=SILENT), scratch)
        kind = method_named(method)
        return cls(method, fit, kind.observes, kind.needs_pixels)


def _fit(method: str, setting: Setting, scratch: Path | None, train: Sequence[Partition]) -> Model:
    return Model.fit(train, method, setting=setting, scratch=scratch if len(train) > 1 else None)
