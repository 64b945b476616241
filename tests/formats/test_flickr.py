"""Flickr account exports."""

import json
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from tagwright.errors import FileError
from tagwright.formats.flickr import is_flickr_export, read_flickr_export
from tests.formats.tools import Reports

HOME = "https://www.flickr.com/photos"
GEO = {"latitude": "49696401", "longitude": -123159753}


def record(number, **fields):
    return json.dumps({"id": str(number), "photopage": f"{HOME}/owner/{number}/", **fields})


def tags(user, *words):
    return [{"tag": word, "user": f"{HOME}/{user}/"} for word in words]


DATA = {
    "photo_101.json": record(
        101,
        name="Lake",
        description='A <a href="x">lake</a> &amp; hills',
        date_taken="2008-07-01 13:04:18",
        geo=GEO,
        tags=tags("owner", "lake", "007", "geo:lat=49") + tags("12@N00", "hills") + tags("visitor", "wow"),
        groups=[{"name": "Lakes"}],
    ),
    "photo_102.json": record(102, geo=[GEO], albums=[{"id": "7", "title": "Trip"}]),
    "photo_103.json": record(103, geo=[], tags=None, name=None),
    "albums.json": json.dumps({"albums": [{"title": "Trip", "photos": ["101", "102", "0"]}]}),
    "account_profile.json": json.dumps({"nsid": "12@N00", "path_alias": "owner"}),
}
PICTURES = {"102_lake_101_o.jpg": "first", "102_6ab6f1017f_o.png": "second"}


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unzipped(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content)
    return folder


def two_zips(folder):
    return zipped(folder / "721_ab_part1.zip", DATA), zipped(folder / "data-download-1.zip", PICTURES)


LAYOUTS = {
    "one folder": lambda folder: unzipped(folder, DATA | PICTURES),
    "two folders": lambda folder: (unzipped(folder / "a", DATA), unzipped(folder / "b", PICTURES))[0].parent,
    "folder of zips": lambda folder: two_zips(folder)[0].parent,
    "zip of data": lambda folder: two_zips(folder)[0],
    "zip of pictures": lambda folder: two_zips(folder)[1],
    "one zip": lambda folder: zipped(folder / "a.zip", {f"../{k}": v for k, v in (DATA | PICTURES).items()}),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_photos(tmp_path, layout):
    path = layout(unzipped(tmp_path / "export", {}))
    assert is_flickr_export(path)
    first, second, third = photos = read_flickr_export(path, tmp_path / "cache")
    assert (first.id, first.user, first.tags) == ("101", "owner", ("lake", "007", "hills"))
    assert (first.title, first.description) == ("Lake", "A lake & hills")
    assert first.taken == datetime(2008, 7, 1, 13, 4, 18)
    assert [photo.groups for photo in photos] == [("Trip", "Lakes"), ("Trip",), ()]
    assert [(photo.lat, photo.lon) for photo in photos] == [(49.696401, -123.159753)] * 2 + [(None, None)]
    assert [Path(photo.image).read_text() for photo in (first, second)] == ["first", "second"]
    assert third.image is None
    assert {each.name for each in tmp_path.iterdir()} <= {"export", "cache"}


def test_pictures_are_unpacked_once(tmp_path):
    def stamp():
        return Path(read_flickr_export(path, tmp_path / "cache")[0].image).stat().st_ino

    path, _ = two_zips(tmp_path)
    assert stamp() == stamp()


def test_a_library_that_holds_a_record_is_not_an_export(tmp_path):
    unzipped(tmp_path / "flickr", DATA)
    assert not is_flickr_export(unzipped(tmp_path / "2024", {"IMG_1.jpg": ""}).parent)
    assert not is_flickr_export(tmp_path / "2024")


def test_bad_files_are_named_and_the_rest_is_read(tmp_path):
    bad = {"photo_104.json": "{", "photo_105.json": "[" * 100_000, "data-download-2.zip": "PK cut short"}
    photos = read_flickr_export(unzipped(tmp_path, DATA | bad), tmp_path, reports := Reports())
    assert len(photos) == 3
    assert sorted(Path(error.partition(": ")[0]).name for error in reports.errors) == sorted(bad)


def test_pictures_without_their_data_are_refused(tmp_path):
    with pytest.raises(FileError, match="zip of account data"):
        read_flickr_export(zipped(tmp_path / "data-download-1.zip", PICTURES), tmp_path)


def test_a_real_record(shared, tmp_path):
    assert not is_flickr_export(shared / "formats")
    [photo] = read_flickr_export(shared / "formats/transcribed", tmp_path)
    assert (photo.tags, photo.title, photo.lat) == (("ShoZu",), "Killarney Lake", 49.696401)
