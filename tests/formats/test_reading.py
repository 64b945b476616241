"""What photos say, in each format, written by ExifTool."""

import os
from datetime import datetime

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright.errors import FileError
from tagwright.formats.fingerprint import fingerprint
from tagwright.formats.reading import read_embedded
from tests.formats.tools import AWKWARD, Reports, exported, field, picture, tag, xmp

SUFFIXES = [".jpg", ".png", ".tif", ".webp", ".heic", ".avif"]
EVERYTHING = [
    *(f"-XMP:HierarchicalSubject={keyword}" for keyword in AWKWARD),
    *("-XMP:Title=Tïtle", "-XMP:Description=A caption", "-XMP:PersonInImage=Jane"),
    *("-EXIF:DateTimeOriginal=2021:03:04 05:06:07", "-EXIF:Make=NIKON CORPORATION", "-EXIF:Model=NIKON D3"),
    *("-GPSLatitude=33.5", "-GPSLatitudeRef=S", "-GPSLongitude=70.25", "-GPSLongitudeRef=W"),
]


def movie(path):
    with av.open(path, "w") as file:
        stream = file.add_stream("mpeg4", 1, width=32, height=32)
        file.mux([*stream.encode(av.VideoFrame(32, 32, "yuv420p")), *stream.encode()])
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_field_is_read_and_none_changes_the_fingerprint(tmp_path, suffix):
    path = picture(tmp_path / f"a{suffix}")
    before = fingerprint(path)
    metadata = read_embedded(tag(path, *EVERYTHING))
    assert metadata.keywords == AWKWARD
    assert (metadata.title, metadata.description, metadata.people) == ("Tïtle", "A caption", ("Jane",))
    assert (metadata.taken, metadata.camera) == (datetime(2021, 3, 4, 5, 6, 7), "NIKON D3")
    assert (metadata.lat, metadata.lon) == (-33.5, -70.25)
    assert fingerprint(path.rename(tmp_path / "moved.JPG")) == before
    assert fingerprint(picture(path, seed=1)) != before


@pytest.mark.parametrize("suffix", [".mp4", ".mov"])
def test_a_videos_own_fields_are_read(tmp_path, suffix):
    path = movie(tmp_path / f"a{suffix}")
    before = fingerprint(path)
    keys = ("Keywords=sea,gull", "CreationDate=2021:03:04 05:06:07+09:00", "GPSCoordinates=35.5, -139.25")
    metadata = read_embedded(tag(path, "-ItemList:Title=Waves", *(f"-Keys:{key}" for key in keys)))
    assert (metadata.keywords, metadata.title) == (("sea", "gull"), "Waves")
    assert (metadata.taken, metadata.lat, metadata.lon) == (datetime(2021, 3, 4, 5, 6, 7), 35.5, -139.25)
    assert fingerprint(path) == before


def test_a_large_photos_fingerprint_follows_its_picture_and_orientation(tmp_path):
    path = picture(tmp_path / "a.jpg", (1200, 900), quality=100)
    before = fingerprint(path)
    assert path.stat().st_size > 1 << 20
    assert fingerprint(tag(path, *EVERYTHING, "-IPTC:Keywords=x", "-Comment=y")) == before
    assert fingerprint(tag(path, "-Orientation#=6")) != before


def test_one_retouched_pixel_changes_an_uncompressed_tiffs_fingerprint(tmp_path):
    path = picture(tmp_path / "a.tif", (1000, 700))
    before, data = fingerprint(path), bytearray(path.read_bytes())
    data[100_000] ^= 1
    path.write_bytes(data)
    assert fingerprint(path) != before


@pytest.mark.parametrize("suffix", [".jpg", ".tif", ".png"])
@pytest.mark.parametrize("charset", [[], ["-CodedCharacterSet=UTF8"]])
def test_iptc_alone_is_read_and_loses_to_xmp(tmp_path, suffix, charset):
    path = tag(picture(tmp_path / f"a{suffix}"), *charset, "-IPTC:Keywords=Zürich", "-IPTC:Keywords=007")
    assert read_embedded(path).keywords == ("Zürich", "007")
    assert read_embedded(tag(path, "-XMP:Subject=Bern")).keywords == ("Bern",)


def test_windows_keywords_are_read(tmp_path):
    assert read_embedded(tag(picture(tmp_path / "a.jpg"), "-XPKeywords=sea;Łódź")).keywords == ("sea", "Łódź")


@pytest.mark.parametrize("keyword", ["x" * 70, "x" + "é" * 35, "x" * 63 + " and more"])
def test_a_keyword_that_iptc_cut_short_counts_once(tmp_path, keyword):
    stump = os.fsdecode(keyword.encode()[:64])
    path = tag(picture(tmp_path / "a.jpg"), "-charset", "iptc=UTF8", f"-IPTC:Keywords={stump}")
    assert len(read_embedded(path).keywords) == 1
    (sidecar := tmp_path / "a.xmp").write_bytes(xmp(field("dc:subject", keyword)))
    assert exported(path, [sidecar])["tags"] == [keyword]


def test_sidecars_and_photo_are_united_and_a_broken_sidecar_is_reported(tmp_path):
    path = picture(
        tmp_path / "a.jpg", xmp=xmp(field("dc:subject", "Paris", "beach"), attributes='dc:title="Old"')
    )
    sidecars = {
        "a.xmp": xmp(field("lr:hierarchicalSubject", "Places|Paris"), attributes='dc:title="New"'),
        "a.jpg.xmp": xmp(field("dc:subject", "Beach", "sea")),
        "a_01.jpg.xmp": b"<x:xmpmeta",
    }
    for name, data in sidecars.items():
        (tmp_path / name).write_bytes(data)
    row = exported(path, [tmp_path / name for name in sidecars], reports := Reports())
    assert (sorted(row["tags"]), row["title"]) == (["Beach", "Places|Paris", "sea"], "New")
    [error] = reports.errors
    assert "a_01.jpg.xmp: the XMP does not parse" in error


def test_broken_embedded_xmp_is_reported_and_the_rest_is_read(tmp_path):
    path = tag(picture(tmp_path / "a.jpg"), "-XMP:Subject=sea", "-IPTC:Keywords=gull")
    path.write_bytes(path.read_bytes().replace(b"</rdf:Bag>", b"</rdf:Bog>"))
    assert exported(path, progress=(reports := Reports()))["tags"] == ["gull"]
    assert "does not parse" in reports.errors[0]


def test_what_a_camera_fills_in_is_no_caption_time_or_place(tmp_path):
    fillers = ("ImageDescription=OLYMPUS DIGITAL CAMERA", "DateTimeOriginal#=0000:00:00 00:00:00")
    path = tag(
        picture(tmp_path / "a.jpg"), *(f"-{each}" for each in fillers), "-GPSLatitude=0", "-GPSLongitude=0"
    )
    metadata = read_embedded(path)
    assert (metadata.description, metadata.taken, metadata.lat) == (None, None, None)
    assert read_embedded(tag(path, "-ImageDescription=cat")).description == "cat"


def test_the_content_decides_the_format(tmp_path):
    path = picture(tmp_path / "a.jpg", xmp=xmp(field("dc:subject", "sea")))
    assert read_embedded(path.rename(tmp_path / "a.heic")).keywords == ("sea",)


@pytest.mark.parametrize(("data", "reason"), [(b"", "empty"), (b"<html>Not found</html>", "not a picture")])
def test_a_file_that_is_no_photo_is_named(tmp_path, data, reason):
    (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(FileError, match=f"a.jpg: .*{reason}"):
        read_embedded(tmp_path / "a.jpg")


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    paths = [*(picture(folder / f"a{suffix}", (8, 8)) for suffix in SUFFIXES), movie(folder / "a.mov")]
    tag(folder, *EVERYTHING)
    return paths


@given(st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_damage_anywhere_is_read_past_or_reported(tagged, where, junk, cut):
    for path in tagged:
        data = path.read_bytes()
        start = int(where * len(data))
        damaged = path.with_stem("damaged")
        damaged.write_bytes(data[:start] + junk + (b"" if cut else data[start + len(junk) :]))
        assert all(error.startswith(str(damaged)) for error in _errors(damaged))
        assert len(fingerprint(damaged)) == 32


def _errors(path):
    try:
        read_embedded(path)
    except FileError as error:
        return [str(error)]
    return []
