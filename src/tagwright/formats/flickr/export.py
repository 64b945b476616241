"""Telling an export from a folder of photos, and pairing its records with its pictures."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tagwright.errors import FileError
from tagwright.formats.flickr.members import Member, members
from tagwright.formats.flickr.records import read_albums, read_aliases, read_photo
from tagwright.formats.problems import naming
from tagwright.formats.suffixes import MEDIA_SUFFIXES
from tagwright.keywords import distinct
from tagwright.photo import Photo
from tagwright.progress import SILENT, Progress

_RECORD = re.compile(r"photo_([0-9]{1,20})\.json", re.IGNORECASE)
_RECORD_OR_ZIP = re.compile(_RECORD.pattern + r"|[^.].*\.zip", re.IGNORECASE)
_PICTURE_SUFFIXES = MEDIA_SUFFIXES | {".gif"}


def is_flickr_export(path: Path) -> bool:
    """A zip, or a folder with records near its top that most of its unzipped pictures belong to."""
    if not path.is_dir():
        return path.suffix.lower() == ".zip"
    with members(path, SILENT, _RECORD_OR_ZIP, depth=2) as near:
        records = _records(near)
    if not records:
        return False
    with members(path, SILENT) as found:
        loose = [member for member in _pictures(found) if not member.zipped]
    return 2 * sum(_photo_id(member, records) is None for member in loose) <= len(loose)


def read_flickr_export(path: Path, cache: Path, progress: Progress = SILENT) -> list[Photo]:
    """One photo for each record. Zipped pictures are unpacked under `cache`. A bad file is skipped."""
    with members(path, progress) as found:
        records = _records(found)
        if not records:
            raise FileError(
                path, "has no photo_<id>.json; put Flickr's zip of account data beside the photos"
            )
        pictures = {_photo_id(member, records): member for member in _pictures(found)}
        albums: dict[str, list[str]] = defaultdict(list)
        aliases: frozenset[str] = frozenset()
        for member in found:
            if member.path.name == "albums.json":
                with _skipping(member, progress):
                    for photo_id, title in read_albums(member.read()):
                        albums[photo_id].append(title)
            elif member.path.name == "account_profile.json":
                with _skipping(member, progress):
                    aliases = read_aliases(member.read())
        photos = []
        with progress.task("Reading the Flickr export", len(records)) as advance:
            for photo_id in sorted(records, key=int):
                image = None
                if picture := pictures.get(photo_id):
                    with _skipping(picture, progress):
                        image = str(picture.on_disk(cache / "flickr", photo_id))
                with _skipping(records[photo_id], progress):
                    photo = read_photo(photo_id, records[photo_id].read(), aliases)
                    photos.append(
                        replace(photo, image=image, groups=distinct([*albums[photo_id], *photo.groups]))
                    )
                advance(1)
    return photos


def _records(found: list[Member]) -> dict[str, Member]:
    return {match[1]: member for member in found if (match := _RECORD.fullmatch(member.path.name))}


def _pictures(found: list[Member]) -> list[Member]:
    """Zipped ones first, so that where a picture is there twice, the unzipped one takes its place."""
    pictures = (member for member in found if member.path.suffix.lower() in _PICTURE_SUFFIXES)
    return sorted(pictures, key=lambda member: not member.zipped)


def _photo_id(picture: Member, known: Container[str]) -> str | None:
    """From `<title>_<id>_o.jpg` or `<id>_<secret>_o.jpg`. A video's name has no `_o`."""
    words = picture.path.stem.removesuffix("_o").split("_")
    return next((word for word in (words[-1], words[0]) if word in known), None)


@contextmanager
def _skipping(member: Member, progress: Progress) -> Iterator[None]:
    try:
        with naming(member.path):
            yield
    except FileError as error:
        progress.skipped(error)
