"""The JSON files of an export. Flickr documents none of them, so a field of another shape reads as empty."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from tagwright.formats.metadata import chosen
from tagwright.formats.problems import FormatError
from tagwright.formats.values import Place, camera_name, parse_time, place, tidy_all
from tagwright.keywords import distinct
from tagwright.photo import Photo

_MEMBER = re.compile(r"/(?:photos|people)/([^/]+)")
_MARKUP = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[0-9]{1,12}(\.[0-9]*)?")


def read_photo(photo_id: str, data: bytes, aliases: frozenset[str] = frozenset()) -> Photo:
    """`photo_<id>.json`. Other members' tags are left out; `aliases` are the owner's names."""
    record = _parse(data)
    owner = _member(_text(record, "photopage"))
    own = {"", owner, *(aliases if owner in aliases else ())}
    tags = [tag for tag in _list(record, "tags") if not owner or _member(_text(tag, "user")) in own]
    exif = _field(record, "exif")
    make, model = (
        _text(_field(exif, f"IFD0:{name}"), "value") or _text(exif, name) for name in ("Make", "Model")
    )
    groups = [_text(album, "title") for album in _list(record, "albums")]
    groups += [_text(group, "name") for group in _list(record, "groups")]
    return Photo(
        photo_id,
        user=owner or None,
        tags=chosen(tidy_all(_text(tag, "tag") or _plain(tag) for tag in tags)),
        taken=parse_time(_text(record, "date_taken")),
        title=_text(record, "name") or None,
        description=" ".join(html.unescape(_MARKUP.sub(" ", _text(record, "description"))).split()) or None,
        camera=camera_name(make, model),
        groups=distinct(filter(None, groups)),
        **_place(next(iter(_list(record, "geo")), None)),
    )


def read_albums(data: bytes) -> Iterator[tuple[str, str]]:
    """`albums.json`: each photo's id with the title of an album that holds it."""
    for album in _list(_parse(data), "albums"):
        if title := _text(album, "title"):
            yield from ((_plain(photo_id), title) for photo_id in _list(album, "photos"))


def read_aliases(data: bytes) -> frozenset[str]:
    """`account_profile.json`: a member's address holds either their number or a name that they chose."""
    record = _parse(data)
    names = (_text(record, "nsid"), _text(record, "path_alias"), _member(_text(record, "profile_url")))
    return frozenset(name.lower() for name in names if name)


def _parse(data: bytes) -> dict[str, Any]:
    try:
        record = json.loads(data, parse_int=str, parse_float=str)
    except ValueError as error:
        raise FormatError(f"not valid JSON: {error}") from None
    except RecursionError:
        raise FormatError("the JSON is nested too deeply") from None
    if not isinstance(record, dict):
        raise FormatError("not a record of a Flickr export")
    return record


def _field(record: object, name: str) -> object:
    return record.get(name) if isinstance(record, dict) else None


def _list(record: object, name: str) -> list[object]:
    value = _field(record, name)
    return value if isinstance(value, list) else [value] if value else []


def _text(record: object, name: str) -> str:
    return _plain(_field(record, name))


def _plain(value: object) -> str:
    """Flickr cuts long texts, sometimes between the halves of an emoji."""
    return value.encode(errors="ignore").decode().strip() if isinstance(value, str) else ""


def _member(address: str) -> str:
    match = _MEMBER.search(address)
    return (match[1] if match else address).lower().replace("%40", "@")


def _place(geo: object) -> Place:
    """Whole numbers are millionths of a degree."""
    numbers = (_NUMBER.fullmatch(_text(geo, name)) for name in ("latitude", "longitude"))
    lat, lon = (float(number[0]) / (1 if number[1] else 1e6) if number else None for number in numbers)
    return place(lat, lon)
