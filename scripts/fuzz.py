"""Fuzz one of the metadata parsers, guided by coverage.

    pip install -e ".[fuzz]"
    python scripts/fuzz.py jpeg --seconds 600

A parser may refuse its input with a TagwrightError. Any other exception is a finding, and so is a write that
changes a fingerprint, loses a keyword or cannot be undone. The first input of each kind of finding is saved,
and fuzzing goes on. libFuzzer itself stops at an input that takes 60 seconds or 1 GB.
"""

import argparse
import io
import os
import re
import sqlite3
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import atheris
from PIL import Image

from tagwright.errors import TagwrightError
from tagwright.keywords import implied

with atheris.instrument_imports(include=["tagwright"]):
    from tagwright.formats.containers import open_container
    from tagwright.formats.embedding import embed, embedded_xmp, restore
    from tagwright.formats.fingerprint import fingerprint_of
    from tagwright.formats.flickr.records import read_albums, read_aliases, read_photo
    from tagwright.formats.iptc import read_iptc
    from tagwright.formats.keyword_list import read_keyword_list
    from tagwright.formats.lightroom_catalog import read_catalog
    from tagwright.formats.reading import read_embedded
    from tagwright.formats.xmp.editing import add_keywords, remove_added
    from tagwright.formats.xmp.reading import read_xmp

SAMPLES = Path(__file__).parents[2] / "shared" / "data" / "formats"
MAX_BYTES = 1 << 16
KEYWORD = "Fuzzed|AC/DC <é>"


def xmp(path: Path) -> None:
    data = path.read_bytes()
    before = read_xmp(data)
    if edit := add_keywords(data, [KEYWORD]):
        after = read_xmp(edit.data)
        assert implied(after.stated) >= implied([*before.stated, KEYWORD])
        assert (after.title, after.taken, after.people) == (before.title, before.taken, before.people)
        assert add_keywords(edit.data, [KEYWORD]) is None
        assert implied(read_xmp(remove_added(edit.data, edit.added)).stated) >= implied(before.stated)


def photo(path: Path) -> None:
    data, copy, restored = path.read_bytes(), io.BytesIO(), io.BytesIO()
    fingerprint = fingerprint_of(io.BytesIO(data))
    read_embedded(path)
    old = embedded_xmp(path)
    if edit := add_keywords(old, [KEYWORD]):
        delta = embed(path, copy, old, edit.data)
        assert fingerprint_of(copy) == fingerprint
        path.write_bytes(copy.getvalue())
        assert restore(path, restored, delta) and restored.getvalue() == data


def iptc(path: Path) -> None:
    read_iptc(path.read_bytes())


def flickr(path: Path) -> None:
    data = path.read_bytes()
    read_photo("1", data, read_aliases(data))
    list(read_albums(data))


def catalog(path: Path) -> None:
    photos = path.parent / "fb_vaasa"
    photos.mkdir(exist_ok=True)
    (photos / "_MAX3047.jpg").touch()
    read_catalog(path, photos)


def small_catalog() -> list[bytes]:
    """The sample catalog, with keywords, and cut down to the tables that are read."""
    source, small = sqlite3.connect(":memory:"), sqlite3.connect(":memory:")
    source.deserialize(samples(".lrcat")[0])
    small.execute("PRAGMA page_size = 512")
    wanted = (
        r'(CREATE TABLE|INSERT INTO) "?(Adobe_images|AgLibrary(File|Folder|RootFolder|Keyword(Image)?))\b'
    )
    small.executescript("\n".join(line for line in source.iterdump() if re.match(wanted, line)))
    small.executescript("""
        INSERT INTO AgLibraryKeyword (id_local, id_global, name, parent)
            VALUES (1, 1, 'a', 20), (2, 2, 'b', 1);
        INSERT INTO AgLibraryKeywordImage (image, tag) VALUES (63, 2)""")
    return [small.serialize()]


def samples(*suffixes: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(SAMPLES.rglob("*")) if path.suffix.lower() in suffixes]


def drawn(kind: str, **options: object) -> list[bytes]:
    """Tiny pictures, with and without XMP."""
    edit, image, files = add_keywords(None, ["Places|Paris"]), Image.new("RGB", (8, 8), "teal"), []
    assert edit
    for extra in ({}, {"xmp": edit.data, "tiffinfo": {700: edit.data}}):
        image.save(file := io.BytesIO(), kind, **options, **extra)
        files.append(file.getvalue())
    return files


def two_frames(kind: str) -> list[bytes]:
    return drawn(kind, save_all=True, append_images=[Image.new("RGB", (8, 8))])


# Each parser's check, the name that its input gets, and its first inputs.
TARGETS: dict[str, tuple[Callable[[Path], object], str, Callable[[], list[bytes]]]] = {
    "xmp": (xmp, "a.xmp", lambda: samples(".xmp")),
    "jpeg": (photo, "a.jpg", lambda: samples(".jpg") + drawn("JPEG") + two_frames("MPO")),
    "tiff": (
        photo,
        "a.tif",
        lambda: samples(".tif", ".dng", ".nef", ".cr2") + two_frames("TIFF") + drawn("TIFF", big_tiff=True),
    ),
    "png": (photo, "a.png", lambda: samples(".png") + drawn("PNG") + two_frames("PNG")),
    "webp": (photo, "a.webp", lambda: samples(".webp") + drawn("WEBP") + drawn("WEBP", lossless=True)),
    "heif": (photo, "a.heic", lambda: samples(".heic", ".avif") + drawn("AVIF")),
    "movie": (photo, "a.mov", lambda: samples(".mov", ".mp4", ".cr3")),
    "raf": (photo, "a.raf", lambda: samples(".raf")),
    "list": (read_keyword_list, "a.txt", lambda: [*samples(".txt"), b"Include On Export,,,,\nN,Y,Y,N,\ta\n"]),
    "flickr": (
        flickr,
        "a.json",
        lambda: [*samples(".json"), b'{"albums": [{"title": "a", "photos": ["1"]}]}'],
    ),
    "catalog": (catalog, "a.lrcat", small_catalog),
    "iptc": (
        iptc,
        "a",
        lambda: [open_container(io.BytesIO(data)).iptc() for data in samples(".jpg", ".tif")],
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parser", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=600, help="of CPU time")
    parser.add_argument("--folder", type=Path, help="for the inputs and findings; default: a temporary one")
    options = parser.parse_args()
    check, name, seeds = TARGETS[options.parser]
    folder = (options.folder or Path(tempfile.mkdtemp(prefix="fuzz-"))) / options.parser
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed[:MAX_BYTES])
    findings: set[str] = set()
    runs, started = 0, time.process_time()

    def run(data: bytes) -> None:
        nonlocal runs
        runs += 1
        (folder / name).write_bytes(data)
        try:
            check(folder / name)
        except TagwrightError:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}") not in findings:
                findings.add(kind)
                (folder / f"finding-{kind}").write_bytes(data)
                traceback.print_exc()
        if (seconds := time.process_time() - started) >= options.seconds:
            print(f"{folder}: {runs:,} inputs in {seconds:.0f} s, {len(findings)} findings", flush=True)
            os._exit(bool(findings))  # libFuzzer never returns.

    limits = [f"-max_len={MAX_BYTES}", "-timeout=60", "-rss_limit_mb=1024"]
    atheris.Setup(
        [sys.argv[0], *limits, f"-artifact_prefix={folder}/finding-", "-verbosity=0", str(corpus)], run
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
