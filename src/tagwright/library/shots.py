"""Which files are one shot: a RAW and its JPEG, a live photo and its video, and their sidecars."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from tagwright.errors import FileError
from tagwright.formats.limits import read_limited
from tagwright.formats.metadata import Metadata, merge
from tagwright.formats.reading import read_embedded, read_sidecar
from tagwright.formats.suffixes import MEDIA_SUFFIXES, RAW_SUFFIXES, VIDEO_SUFFIXES
from tagwright.keywords import fold
from tagwright.library.walking import SIDECAR_SUFFIX

_SAME_MOMENT = timedelta(hours=26)  # a video's clock may be in UTC
_DARKTABLE_VERSION = re.compile(r"_\d\d+$")


class Kind(IntEnum):
    """In the order in which they give a shot its id."""

    RAW = 0
    STILL = 1
    VIDEO = 2


class Sidecar(NamedTuple):
    name: str
    owner: str
    metadata: Metadata
    is_short: bool
    """Named `IMG.xmp`, not `IMG.ext.xmp`."""


@dataclass
class Shot:
    files: dict[str, Metadata]
    """By name, in the order of their kinds."""
    sidecars: list[Sidecar] = field(default_factory=list)
    free_short_name: str | None = None
    """`IMG.xmp`, if there is no such file and it would be this shot's."""

    @property
    def name(self) -> str:
        return next(iter(self.files))

    @property
    def image(self) -> str:
        """The file to look at. A still is quicker to decode than its RAW."""
        return next((name for name in self.files if kind_of(name) is Kind.STILL), self.name)

    @property
    def metadata(self) -> Metadata:
        return merge([*(sidecar.metadata for sidecar in self.sidecars), *self.files.values()])


def split(name: str) -> tuple[str, str]:
    """The stem, and the suffix in lower case."""
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if dot else (name, "")


def kind_of(name: str) -> Kind:
    suffix = split(name)[1]
    return Kind.RAW if suffix in RAW_SUFFIXES else Kind.VIDEO if suffix in VIDEO_SUFFIXES else Kind.STILL


def families(names: Iterable[str]) -> dict[str, list[str]]:
    """A folder's files by their folded stem. No shot reaches beyond its family."""
    found: dict[str, list[str]] = {}
    sidecars = []
    for name in sorted(names):
        stem, suffix = split(name)
        if suffix == SIDECAR_SUFFIX:
            sidecars.append((name, fold(stem)))
        elif suffix:
            found.setdefault(fold(stem), []).append(name)
    for name, base in sidecars:
        stem, suffix = split(base)
        for key in (stem, _DARKTABLE_VERSION.sub("", stem)) if suffix in MEDIA_SUFFIXES else (base,):
            if key in found:
                found[key].append(name)
                break
    return found


def read_family(folder: Path, names: Iterable[str]) -> tuple[list[Shot], list[FileError]]:
    """Its shots, and the files that could not be read. Such a photo still counts if it has a sidecar."""
    read: dict[str, Metadata] = {}
    errors: dict[str, FileError] = {}
    for name in names:
        try:
            read[name] = (read_sidecar if is_sidecar(name) else read_embedded)(folder / name)
        except FileError as error:
            read[name], errors[name] = Metadata(), error
    media = sorted((name for name in read if not is_sidecar(name)), key=_precedence)
    sidecars = [
        sidecar
        for name in filter(is_sidecar, read)
        if (sidecar := _with_owner(folder, name, read[name], media))
    ]
    owners = {sidecar.owner for sidecar in sidecars}
    shots = _pair({name: read[name] for name in media if name not in errors or name in owners})
    for shot in shots:
        shot.sidecars = [sidecar for sidecar in sidecars if sidecar.owner in shot.files]
    stem = split(media[0])[0]
    is_free = not any(sidecar.is_short for sidecar in sidecars) and split(stem)[1] not in MEDIA_SUFFIXES
    if shots and shots[0].name == media[0] and is_free:
        shots[0].free_short_name = stem + SIDECAR_SUFFIX
    return shots, list(errors.values())


def is_sidecar(name: str) -> bool:
    return split(name)[1] == SIDECAR_SUFFIX


def _precedence(name: str) -> tuple[Kind, bool, str]:
    """Among files of one kind, what a camera writes comes first."""
    suffix = split(name)[1]
    return kind_of(name), suffix == ".dng" or (kind_of(name) is Kind.STILL and suffix[1] not in "jh"), name


def _with_owner(folder: Path, name: str, metadata: Metadata, media: list[str]) -> Sidecar | None:
    base = split(name)[0]
    suffix = split(base)[1]
    if suffix not in MEDIA_SUFFIXES:
        owner = min(media, key=lambda file: (split(file)[1] != metadata.sidecar_for, split(file)[0] != base))
        return Sidecar(name, owner, metadata, is_short=True)
    alike = sorted((file for file in media if split(file)[1] == suffix), key=lambda file: file != base)
    if alike and (fold(alike[0]) == fold(base) or _is_darktables(folder / name)):
        return Sidecar(name, alike[0], metadata, is_short=False)
    return None


def _is_darktables(sidecar: Path) -> bool:
    """`IMG_01.jpg.xmp` may be darktable's second version of `IMG.jpg`, or be left from another photo."""
    try:
        return b"darktable.sf.net" in read_limited(sidecar)
    except FileError:
        return False


def _pair(files: dict[str, Metadata]) -> list[Shot]:
    """A shot has at most one file of each kind. Where there is a choice, the times must agree."""
    is_plain = len(set(map(kind_of, files))) == len(files)
    shots: list[Shot] = []
    for name, metadata in files.items():
        for shot in shots:
            has_room = kind_of(name) not in map(kind_of, shot.files)
            if has_room and _together(shot.files[shot.name], metadata, is_plain):
                shot.files[name] = metadata
                break
        else:
            shots.append(Shot({name: metadata}))
    return shots


def _together(one: Metadata, other: Metadata, unless_disproved: bool) -> bool:
    """Cameras count from IMG_0001 again and again, so a name alone can mislead."""
    if not one.taken or not other.taken:
        return unless_disproved
    return abs(one.taken - other.taken) <= _SAME_MOMENT or (
        unless_disproved and not (one.camera and other.camera)
    )
