import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from tagwright.errors import FileError
from tagwright.library import Library, Rules, shoot_numbers
from tagwright.library.teaching import most_instructive
from tagwright.photo import SCHEMA, Photo, to_batch
from tagwright.vision import open_encoder
from tests.folders import exiftool, picture, xmp
from tests.library.conftest import column


def test_photos_come_in_time_order_and_in_shoots(root, scanned):
    picture(root / "b/late.jpg", taken="2024:05:01 21:00:01", keywords=["sea"])
    picture(root / "early.JPG", taken="2024:05:01 12:00:00")
    picture(root / "a/noon.png", taken="2024:05:01 13:00:00")
    for name in ("a/1.webp", "a/2.webp", "b/3.webp"):
        picture(root / name, taken=None)
    photos = scanned().photos()
    assert photos.schema == SCHEMA
    assert photos["id"].to_list() == [
        "early.JPG",
        "a/noon.png",
        "b/late.jpg",
        "a/1.webp",
        "a/2.webp",
        "b/3.webp",
    ]
    assert shoot_numbers(photos).to_list() == [0, 0, 1, 2, 2, 3]
    assert photos.select("tags", "groups", "image").row(2) == (["sea"], ["b"], str(root / "b/late.jpg"))


def test_an_empty_folder_has_no_photos(scanned, encoder):
    library = scanned()
    assert library.photos().is_empty()
    assert library.embed_all(library.photos(), encoder) == 0


def test_only_what_changed_is_read_again(root, home, scanned, heard):
    for name in "abc":
        picture(root / f"{name}.jpg")
    library = scanned()
    assert heard.totals == {"Reading metadata": 3}
    assert not library.scan()
    assert len(Library(root, home).photos()) == 3, "the last scan's photos show before the next"
    scanned()
    assert not heard.totals
    (root / "a.jpg.xmp").write_bytes(xmp("sea"))
    (root / "c.jpg").unlink()
    assert column(scanned()) == {"a.jpg": ["sea"], "b.jpg": []}
    assert heard.totals == {"Reading metadata": 1}
    assert library.scan()


def test_a_large_librarys_snapshot_never_outlives_a_change(root, home, scanned, monkeypatch):
    monkeypatch.setattr("tagwright.library.catalog.WORTH_A_SNAPSHOT", 1)
    for name in ("a.jpg", "sub/b.jpg", "sub/c.jpg"):
        picture(root / name)
    assert scanned().photos().equals(Library(root, home).photos())
    (root / "a.jpg.xmp").write_bytes(xmp("sea"))
    assert column(scanned()) == {"a.jpg": ["sea"], "sub/b.jpg": [], "sub/c.jpg": []}
    (root / "sub/c.jpg").unlink()
    assert column(scanned()) == {"a.jpg": ["sea"], "sub/b.jpg": []}
    assert column(scanned(root / "sub")) == {"b.jpg": []}


def test_an_edit_that_keeps_size_and_date_is_seen(root, scanned):
    picture(root / "a.jpg")
    (sidecar := root / "a.xmp").write_bytes(xmp("sea"))
    scanned()
    before = sidecar.stat()
    sidecar.write_bytes(xmp("sky"))
    os.utime(sidecar, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert column(scanned()) == {"a.jpg": ["sky"]}


def test_a_picture_is_embedded_once_whatever_happens_to_its_file(root, scanned, encoder):
    def embed(folder=root):
        library = scanned(folder)
        return library.embed_all(library.photos(), encoder)

    for name in "abc":
        picture(root / f"{name}.jpg")
    assert embed() == 3
    (root / "a.jpg").rename(root / "renamed.jpg")
    exiftool(["-overwrite_original", "-Subject=sea", "-IPTC:Keywords=sea", root / "b.jpg"])
    assert embed() == 0
    picture(root / "c.jpg", seed="retouched")
    assert embed() == 1
    assert embed(root.rename(root.with_name("moved"))) == 0


def test_each_encoder_has_its_own_vectors(root, scanned, encoder):
    picture(root / "a.jpg")
    library, other = scanned(), open_encoder("siglip2")
    library.embed_all(library.photos(), encoder)
    assert library.vectors(library.photos(), encoder).any()
    assert not library.vectors(library.photos(), other).any()
    assert len(library.missing(library.photos(), other)) == 1


def test_stopping_keeps_what_was_embedded(root, scanned, encoder, monkeypatch):
    monkeypatch.setattr("tagwright.library.database.COMMIT_SECONDS", 0)
    for name in "abc":
        picture(root / f"{name}.jpg")
    library = scanned()
    work = library.embed(library.photos(), encoder)
    assert next(work) == ["a.jpg"]
    work.close()
    assert scanned().missing(library.photos(), encoder)["id"].to_list() == ["b.jpg", "c.jpg"]


def test_unreadable_files_are_named_on_every_scan(root, scanned, heard):
    picture(root / "good.jpg", keywords=["sea"])
    (root / "good.jpg.xmp").write_text("<x:xmpmeta")
    (root / "empty.jpg").touch()
    (root / "text.png").write_text("not a picture")
    (root / "dangling.jpg").symlink_to("nowhere")
    os.mkfifo(root / "pipe.jpg")
    picture(root / os.fsdecode(b"caf\xe9.jpg"), seed=1)
    for _ in range(2):
        assert column(scanned()) == {"good.jpg": ["sea"]}
        named = sorted(os.path.basename(error.path) for error in heard.errors)  # noqa: PTH119
        assert named == ["caf\udce9.jpg", "dangling.jpg", "empty.jpg", "good.jpg.xmp", "pipe.jpg", "text.png"]


def test_an_undecodable_picture_still_teaches(root, scanned, heard, encoder):
    (root / "a.nef").write_bytes(b"a camera that no decoder knows")
    (root / "a.xmp").write_bytes(xmp("sea"))
    for _ in range(2):
        library = scanned()
        assert library.embed_all(library.photos(), encoder) == 0
        assert [str(error.path) for error in heard.errors] == [str(root / "a.nef")]
    assert "Looking at photos" not in heard.totals, "it is not tried again"
    assert library.with_vectors(library.photos(), encoder).select("tags", "vector").row(0) == (["sea"], None)


def test_what_is_not_the_owners_is_skipped(root, tmp_path, scanned, heard):
    for name in ("@eaDir/a.jpg", ".thumbnails/a.jpg", "x Previews.lrdata/a.jpg", "._a.jpg", "real/a.jpg"):
        picture(root / name)
    picture(tmp_path / "elsewhere/b.jpg")
    for link, target in {"real/loop": root, "alias": root / "real", "up": tmp_path, "self": "self"}.items():
        (root / link).symlink_to(target)
    (root / "drive").symlink_to(tmp_path / "elsewhere")
    assert sorted(column(scanned())) == ["drive/b.jpg", "real/a.jpg"]


def test_a_pair_is_one_shot_with_all_its_keywords(root, scanned):
    picture(root / "a.CR2")
    picture(root / "a.JPG", keywords=["in jpeg"])
    (root / "a.xmp").write_bytes(xmp("short"))
    (root / "a.cr2.xmp").write_bytes(xmp("long"))
    (root / "a_01.CR2.xmp").write_bytes(
        xmp("version", attributes='xmlns:darktable="http://darktable.sf.net/"')
    )
    (root / "a_02.CR2.xmp").write_bytes(xmp("of a deleted photo"))
    [(photo, image, tags)] = scanned().photos().select("id", "image", "tags").rows()
    assert (photo, image) == ("a.CR2", str(root / "a.JPG"))
    assert sorted(tags) == ["in jpeg", "long", "short", "version"]


def test_a_live_photo_is_one_shot(root, shared, scanned):
    shutil.copy(shared / "formats/derived/keywords.heic", root / "b.HEIC")
    shutil.copy(shared / "formats/metadata-extractor-images/xmp480qt.mov", root / "b.MOV")
    assert list(column(scanned())) == ["b.HEIC"]


def test_namesakes_are_not_one_shot(root, scanned):
    picture(root / "a.dng", taken="2015:01:01 10:00:00")
    picture(root / "a.jpg", taken="2024:01:01 10:00:00")
    exiftool(["-overwrite_original", "-Model=One", root / "a.jpg"])
    picture(tiff := root / "a.tif", taken="2015:01:01 10:00:00")
    exiftool(["-overwrite_original", "-Model=One", "-DateTimeOriginal=2015:01:01 10:00:00", tiff])
    tiff.replace(root / "a.dng")
    picture(root / "b.jpg")
    picture(root / "b.png")
    (root / "a.xmp").write_bytes(xmp("raw"))
    (root / "b.xmp").write_bytes(xmp("png", attributes='photoshop:SidecarForExtension="PNG"'))
    assert column(scanned()) == {"a.dng": ["raw"], "a.jpg": [], "b.jpg": [], "b.png": ["png"]}


def test_rules_hold_in_subfolders_and_after_a_move(root, scanned):
    for name in ("2024/a.jpg", "2024/Exports/a.jpg", "my exports/b.jpg"):
        picture(root / name)
    scanned().set_rules(Rules(never=("people|*",), skip=("exports/",)))
    moved = root.rename(root.with_name("moved"))
    assert sorted(column(scanned(moved))) == ["2024/a.jpg", "my exports/b.jpg"]
    inner = scanned(moved / "2024")
    assert list(column(inner)) == ["a.jpg"]
    assert inner.rules.forbids("People|Jane") and not inner.rules.forbids("Salespeople|Jane")
    picture(root.with_name("other") / "2024/a.jpg", seed="other")
    assert scanned(root.with_name("other")).rules == Rules()


def test_every_store_has_a_version_and_a_newer_one_is_refused(root, home, scanned, encoder):
    picture(root / "a.jpg")
    library = scanned()
    library.embed_all(library.photos(), encoder)
    stores = list(home.rglob("*.sqlite"))
    assert len(stores) == 3
    for store in stores:
        with closing(sqlite3.connect(store)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            database.execute(f"PRAGMA user_version = {version + 1}")
            with pytest.raises(FileError, match=f"{store.name}: has format version"):
                scanned().vectors(library.photos(), encoder)
            database.execute(f"PRAGMA user_version = {version}")


def test_the_first_examples_cover_the_keywords():
    days = [datetime(2024, 1, 1 + number // 20) for number in range(100)]
    photos = [
        Photo(str(n), tags=("often", f"rare {n}" if n % 25 == 0 else "dull"), taken=days[n])
        for n in range(100)
    ]
    chosen = most_instructive(to_batch(photos), 10)
    assert set(chosen["tags"].explode()) == {tag for photo in photos for tag in photo.tags}
    assert chosen["taken"].n_unique() == 5
