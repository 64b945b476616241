"""Files written by Lightroom, digiKam, darktable, Capture One and others."""

import shutil
from datetime import datetime

import pytest

from tagwright.errors import FileError
from tagwright.formats.embedding import embedded_xmp
from tagwright.formats.fingerprint import fingerprint
from tagwright.formats.reading import read_embedded, read_sidecar
from tagwright.formats.suffixes import EMBEDDABLE_SUFFIXES, MEDIA_SUFFIXES
from tagwright.formats.xmp.editing import add_keywords, remove_added
from tests.formats.test_embedding import check_embedding
from tests.formats.tools import AWKWARD, Reports, all_but_keywords, exported, listed, picture, tag

NORDIC = "æÆøØåÅéÉüÜäÄöÖïÏñÑ"
KEYWORDS = {
    "derived/keywords.avif": AWKWARD[:5],
    "derived/keywords.cr3": AWKWARD[:5],
    "derived/keywords.heic": AWKWARD[:5],
    "exif-samples/no_exif.jpg": ["tag"],
    "exiftool/ExifTool.jpg": ["ExifTool", "Test", "XMP"],
    "exiftool/ExifTool.tif": ["exiftool", "test", "picture"],
    "exiftool/MWG.jpg": ["RIGHT1of2-XMP-Keywords", "RIGHT2of2-XMP-Keywords"],
    "exiftool/PhotoMechanic.jpg": ["Keywords", "one", "two", "three"],
    "exiftool/RIFF.webp": ["test"],
    "exiftool/XMP.xmp": ["test1", "&-&amp;-&"],
    "exiftool/XMP2.xmp": ["ExifTool", "XMP", "nodeID", "test"],
    "exiftool-vendored/iphone-export-2.xmp": ["Keyword 1 Photos 7 åäöÅÄÖ", "Keyword 2 Photos 7 åäöÅÄÖ"],
    "immich-go/159d9172-2a1e-4d95-aef1-b5133549927b.jpg.xmp": ["activities|outdoors"],
    "immich-test-assets/picasa.jpg": ["Frost", "Yard"],
    "immich-test-assets/prairie_falcon.jpg": (
        "Other Keywords|SFAN;PINN;raptors;Events;birds;monitoring;prairie falcons"
    ),
    "immich-test-assets/thompson-springs.jpg": (
        "carol m. highsmith;america;utah;utah winter scenes;thompson springs"
    ),
    "metadata-extractor-images/APhotoManager-exmaple.xmp": ["tagA2", "tagB2"],
    "metadata-extractor-images/uuid540.mp4": ["keyword1", "keyword2", "keyword3"],
    "metadata-extractor-images/xmp480qt.mov": ["baltic", "sea", "timelapse"],
    "pigallery2/20240107_110258.jpg": ["Výlet"],
    "pigallery2/20240107_110258.jpg.xmp": ["Travel"],
    "pigallery2/20240128_105420.mp4.xmp": ["Travel"],
    "pigallery2/Chars.jpg": [NORDIC, "abcdefghijklmnopqrstuvwxyz"],
    "pigallery2/IMG_5910.jpg": ["Alvin the Squirrel", "Berkley", "USA"],
    "pigallery2/IMG_5910.jpg.xmp": ["Alvin the Squirrel", "Berkley", "USA", "test"],
    "pigallery2/digikam.jpg": ["Test|Æske Øllegård", f"Test|{NORDIC}"],
    "pigallery2/flatxmp.xmp": ["Person1", "Person2", "Thing3"],
    "pigallery2/photo.6.embedded_sidecar.jpg": ["People|Marie Curie", "People|Pierre Curie"],
    "pigallery2/special_names.jpg": ['!@#$%^&*()_+"{|}', '"quoted "@#$ name" !@#$%^&*()_+'],
    "pigallery2/test image öüóőúéáű-.,.jpg": (
        "Berkley;USA;special_chars űáéúőóüío?._:;squirrel;űáéúőóüö ŰÁÉÚŐÓÜÖ"
    ),
    "pigallery2/test_png.png": ["leaf", "raspberry"],
    "pigallery2/wild-1-small.jpg": "Akela the wolf;Balu the bear;Bearizona;Hugin the raven;USA;USA Road trip",
    "transcribed/aurora.jpg.xmp": ["Aurora", "Iceland", "Nature", "Places", "Reykjavik"],
    "transcribed/osxphotos_ext.xmp": ["Maria", "wedding"],
}


@pytest.fixture
def formats(shared):
    return shared / "formats"


def files(folder, suffixes):
    found = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in suffixes]
    assert found
    return found


def test_every_photo_and_every_sidecar_has_the_right_keywords(formats, tmp_path):
    reports, plain, found = Reports(), picture(tmp_path / "a.jpg"), {}
    for path in files(formats, MEDIA_SUFFIXES | {".xmp"}):
        photo, sidecars = (
            (plain, [shutil.copyfile(path, tmp_path / "a.xmp")]) if path.suffix == ".xmp" else (path, [])
        )
        if keywords := exported(photo, sidecars, reports).get("tags"):
            found[path.relative_to(formats).as_posix()] = sorted(keywords)
    assert found == {
        name: sorted(words.split(";") if isinstance(words, str) else words)
        for name, words in KEYWORDS.items()
    }
    assert not reports.errors


@pytest.mark.parametrize(
    ("name", "camera", "taken"),
    [
        ("exiftool/CanonRaw.cr2", "Canon EOS 350D DIGITAL", "2005-08-03 18:59:18"),
        ("exiftool/CanonRaw.cr3", "Canon EOS M50", "2018-02-21 12:08:56"),
        ("exiftool/Nikon.nef", "NIKON D70", "2004-06-09 16:02:35"),
        ("exiftool/FujiFilm.raf", "FUJIFILM FinePix S5Pro", "2007-05-22 13:58:30"),
        ("pigallery2/test.dng", "Google Pixel 7", "2024-07-04 21:45:43"),
        ("immich-test-assets/IMG_2682.heic", "Apple iPhone 7", "2019-03-21 11:04:22"),
        ("libavif/paris_icc_exif_xmp.avif", "Google Pixel 4a", "2022-08-22 20:30:46"),
    ],
)
def test_camera_and_time(formats, name, camera, taken):
    metadata = read_embedded(formats / name)
    assert (metadata.camera, metadata.taken) == (camera, datetime.fromisoformat(taken))


def test_faces_places_and_writers(formats):
    assert read_embedded(formats / "pigallery2/digikam.jpg").people == ("Æske Øllegård", NORDIC)
    apple = read_sidecar(formats / "exiftool-vendored/iphone-export-2.xmp")
    assert (apple.lat, apple.lon) == pytest.approx((-33.4518558, -70.6504661))
    assert read_sidecar(formats / "transcribed/osxphotos_ext.xmp").sidecar_for == ".jpg"
    assert read_sidecar(formats / "pigallery2/flatxmp.xmp").saved_by_lightroom
    assert not read_sidecar(formats / "transcribed/aurora.jpg.xmp").saved_by_lightroom


def test_undeclared_utf_8_in_iptc_is_not_garbled(formats, tmp_path):
    path = shutil.copyfile(formats / "pigallery2/20240107_110258.jpg", tmp_path / "a.jpg")
    assert read_embedded(tag(path, "-XMP:all=")).keywords == ("Výlet",)


def test_a_write_to_any_sidecar_changes_only_keywords_and_can_be_taken_back(formats, tmp_path):
    for path in files(formats, {".xmp"}):
        edit = add_keywords(path.read_bytes(), AWKWARD)
        (copy := tmp_path / path.name).write_bytes(edit.data)
        assert set(listed(copy)[1]) >= {*AWKWARD, *read_sidecar(path).stated}, path
        assert all_but_keywords(copy) == all_but_keywords(path), path
        assert remove_added(edit.data, edit.added) == path.read_bytes(), path


def test_embedding_in_any_photo_changes_only_keywords_and_can_be_taken_back(formats, tmp_path):
    for path in files(formats, EMBEDDABLE_SUFFIXES):
        check_embedding(shutil.copyfile(path, tmp_path / path.name))


@pytest.mark.parametrize("name", ["CanonRaw.cr2", "CanonRaw.cr3", "Nikon.nef", "FujiFilm.raf"])
@pytest.mark.parametrize("suffix", ["", ".tif", ".dng"])
def test_proprietary_raw_takes_no_embedded_keywords_under_any_name(formats, tmp_path, name, suffix):
    with pytest.raises(FileError, match="use a sidecar"):
        embedded_xmp(shutil.copyfile(formats / "exiftool" / name, tmp_path / (name + suffix)))


@pytest.mark.parametrize(
    "name",
    [
        "exiftool/CanonRaw.cr2",
        "exiftool/CanonRaw.cr3",
        "exiftool/Nikon.nef",
        "exiftool/FujiFilm.raf",
        "pigallery2/test.dng",
        "immich-test-assets/IMG_2682.heic",
        "metadata-extractor-images/xmp480qt.mov",
    ],
)
def test_keywords_that_exiftool_writes_are_read_and_keep_the_fingerprint(formats, tmp_path, name):
    path = shutil.copyfile(formats / name, tmp_path / name.rpartition("/")[2])
    tag(path, "-XMP:Subject=Paris", "-XMP:HierarchicalSubject=Places|Paris")
    assert read_embedded(path).keywords == ("Places|Paris",)
    assert fingerprint(path) == fingerprint(formats / name)
