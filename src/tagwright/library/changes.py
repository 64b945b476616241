"""What is to be written or taken back, and what came of it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from tagwright.errors import FileError
from tagwright.keywords import Keyword


class Addition(NamedTuple):
    id: str
    keywords: tuple[Keyword, ...]
    reviewed: bool
    """Whether a person chose them. The others are written, but never learned from."""


@dataclass(frozen=True)
class Change:
    """Keywords for one file: a sidecar, or a photo to embed them in."""

    photo: str
    path: Path
    keywords: tuple[Keyword, ...]
    unreviewed: tuple[Keyword, ...]
    inherited: tuple[Keyword, ...]
    """What the photo has in its other files and fields, which a new field must not hide."""


@dataclass
class WritePlan:
    changes: list[Change] = field(default_factory=list)
    skipped: list[FileError] = field(default_factory=list)
    """Left out on purpose, with the step that is missing."""
    failed: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    advice: str = ""
    """What to do afterwards to see the keywords."""


@dataclass(frozen=True)
class Entry:
    """One file of an earlier write, where it is today."""

    number: int
    photo: str | None
    """None if the photo is no longer in the library."""
    path: Path
    keywords: tuple[Keyword, ...]


@dataclass(frozen=True)
class UndoPlan:
    when: datetime
    changes: list[Entry]


@dataclass
class Outcome:
    files: list[Path] = field(default_factory=list)
    failed: list[FileError] = field(default_factory=list)
