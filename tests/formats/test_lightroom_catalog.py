"""Keywords from a real Lightroom catalog, to a copy of which some are added."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tagwright.errors import FileError
from tagwright.formats.lightroom_catalog import read_catalog
from tests.formats.tools import Reports

PARTY = "12-01 (MO) Pre-party Phoelix"
KEYWORDS = """
    INSERT INTO AgLibraryKeyword (id_local, id_global, name, parent, keywordType) VALUES
        (901, 'a', 'Places', 20, NULL), (902, 'b', 'Vaasa', 901, NULL), (903, 'c', 'Jane', 20, 'person');
    INSERT INTO Adobe_images (id_local, id_global, rootFile, masterImage) VALUES (910, 'copy', 23, 21);
    INSERT INTO AgLibraryKeywordImage (image, tag) VALUES (21, 901), (21, 902), (910, 903), (63, 902);
"""


@pytest.fixture
def catalog(shared, tmp_path):
    (folder := tmp_path / "Catalog #1?").mkdir()
    return change(
        shutil.copyfile(shared / "formats/lightroom-catalog/lightroom5.lrcat", folder / "a.lrcat"), KEYWORDS
    )


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def library(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("root", "name"),
    [
        ("drive", f"old/2013/{PARTY}/_MAX7667.NEF"),
        ("renamed", f"{PARTY}/_max7667.nef"),
        (PARTY, "_MAX7667.NEF"),
    ],
)
def test_photos_are_found_on_another_drive_and_the_catalog_is_untouched(catalog, tmp_path, root, name):
    before = contents(change(catalog, "PRAGMA journal_mode = WAL").parent)
    found = read_catalog(catalog, library(tmp_path / root, name, name.replace("7667", "7674")))
    assert list(found) == [name]
    assert (found[name].keywords, found[name].people) == (("Places|Vaasa", "Jane"), ("Jane",))
    assert contents(catalog.parent) == before


def test_a_namesake_in_another_folder_gets_nothing(catalog, tmp_path):
    root = library(tmp_path / "photos", "_MAX3047.jpg", "other/_MAX3047.jpg", f"2014/{PARTY}/_MAX7667.NEF")
    assert read_catalog(catalog, root, reports := Reports()) == {}
    assert "lists no photo under" in reports.notes[0]


def test_of_two_folders_of_one_name_the_right_one_is_taken(catalog, tmp_path):
    root = library(tmp_path / "photos", "fb_vaasa/_MAX3047.jpg")
    change(
        catalog,
        f"""INSERT INTO AgLibraryRootFolder (id_local, id_global, absolutePath) VALUES (920, 'r', '{root}/');
        INSERT INTO AgLibraryFolder VALUES (921, 'f', 'fb_vaasa/', 920);
        INSERT INTO AgLibraryFile (id_local, id_global, baseName, extension, folder, lc_idx_filename)
            VALUES (922, 'p', '_MAX3047', 'jpg', 921, 'p');
        INSERT INTO Adobe_images (id_local, id_global, rootFile) VALUES (923, 'i', 922);
        INSERT INTO AgLibraryKeywordImage (image, tag) VALUES (923, 903);""",
    )
    assert read_catalog(catalog, root)["fb_vaasa/_MAX3047.jpg"].keywords == ("Jane",)


def test_the_last_changes_are_read_while_lightroom_holds_the_catalog(catalog, tmp_path):
    with closing(sqlite3.connect(catalog)) as lightroom:
        lightroom.executescript("""PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
            UPDATE AgLibraryKeyword SET name = 'Vasa' WHERE id_local = 902;""")
        before = contents(catalog.parent)
        [found] = read_catalog(catalog, library(tmp_path / "fb_vaasa", "_MAX3047.jpg")).values()
        assert found.keywords == ("Places|Vasa",)
        assert contents(catalog.parent) == before


def test_a_keyword_that_is_its_own_ancestor_is_refused(catalog, tmp_path):
    with pytest.raises(FileError, match="100 levels"):
        read_catalog(
            change(catalog, "UPDATE AgLibraryKeyword SET parent = 902 WHERE id_local = 901"), tmp_path
        )


def test_other_files_are_refused(tmp_path):
    with pytest.raises(FileError, match="No such file"):
        read_catalog(tmp_path / "a.lrcat", tmp_path)
    with pytest.raises(FileError, match="no such table"):
        read_catalog(change(tmp_path / "a.lrcat", "CREATE TABLE other (a)"), tmp_path)
    (tmp_path / "a.lrcat").write_text("text")
    with pytest.raises(FileError, match="not a Lightroom catalog"):
        read_catalog(tmp_path / "a.lrcat", tmp_path)


def test_a_record_that_claims_to_be_endless_is_refused(tmp_path):
    path = change(tmp_path / "a.lrcat", "PRAGMA page_size = 512; CREATE TABLE other (a)")
    data = bytearray(path.read_bytes())
    data[108:110], data[200:219] = (200).to_bytes(2), b"\xff" * 17 + b"\0d"  # the first cell's place and size
    path.write_bytes(data)
    with pytest.raises(FileError, match=r"damaged|malformed"):
        read_catalog(path, tmp_path)
