"""Oversized and hostile metadata is refused in little memory."""

import subprocess
import sys
import zlib

import pytest

from tagwright.errors import FileError
from tagwright.formats.reading import read_sidecar
from tagwright.formats.xmp.reading import read_xmp
from tests.formats.test_embedding import chunk, segment
from tests.formats.tools import field, xmp

CAPPED = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
from tagwright.errors import FileError
from tagwright.formats.reading import read_embedded, read_sidecar
path = Path(sys.argv[1])
try:
    print(*(read_sidecar if path.suffix == ".xmp" else read_embedded)(path).problems)
except FileError as error:
    print(error)
"""
LAUGHS = "".join(f'<!ENTITY e{number} "{f"&e{number - 1};" * 10}">' for number in range(1, 10))


def attributes(count):
    return " ".join(f'n:a{number}=""' for number in range(count))


def png_bomb():
    text = b"XML:com.adobe.xmp\0\0" + zlib.compress(bytes(64 << 20), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"zTXt", text) + chunk(b"IEND", b"")


def box(kind, content):
    return (len(content) + 8).to_bytes(4) + kind + content


def endless_heic():
    table = bytes(6) + b"\0\1" + b"\0\1\0\0\xff\xff"  # one item of 65,535 extents that take no room
    return box(b"ftyp", b"heic") + box(b"meta", bytes(4) + box(b"pitm", bytes(6)) + box(b"iloc", table))


HOSTILE = {
    "large.xmp": (lambda: xmp(" " * (33 << 20)), "limit of 32 MB"),
    "deep.xmp": (lambda: xmp("<dc:a>" * 100_000), "limit of 100 levels"),
    "wide.xmp": (lambda: xmp("<dc:a/>" * 300_000), "200,000 XML elements"),
    "brushes.xmp": (lambda: xmp(f"<crs:a>{'<a/>' * 3_000_000}</crs:a>"), "2,000,000 XML tags"),
    "attributes.xmp": (lambda: xmp("", attributes='xmlns:n="n" ' + attributes(300_000)), "XML attributes"),
    "namespace.xmp": (
        lambda: xmp("", attributes=f'xmlns:n="{"n" * 10**6}" ' + attributes(9999)),
        "namespace",
    ),
    "keywords.xmp": (
        lambda: xmp(field("dc:subject", *["x" * 9000 + "|y" * 99] * 3000)),
        "letters of keywords",
    ),
    "levels.xmp": (lambda: xmp(field("lr:hierarchicalSubject", "a|" * 200)), "100 levels"),
    "laughs.xmp": (lambda: f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]>'.encode() + xmp("&e9;"), "DOCTYPE"),
    "extents.heic": (endless_heic, "table of items is damaged"),
    "bomb.png": (png_bomb, "limit of 32 MB"),
    "segments.jpg": (lambda: b"\xff\xd8" + segment(0xFE, b"") * 300_000, "200,000 parts"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_refusal_under_a_memory_cap(tmp_path, name):
    content, reason = HOSTILE[name]
    (tmp_path / name).write_bytes(content())
    done = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / name], capture_output=True, text=True)
    assert reason in done.stdout, done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_external_entity_is_not_read(tmp_path, encoding):
    (secret := tmp_path / "secret.txt").write_text("secret")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    (tmp_path / "a.xmp").write_text(doctype + xmp(field("dc:subject", "&e;")).decode(), encoding)
    with pytest.raises(FileError, match=r"a\.xmp: .*DOCTYPE"):
        read_sidecar(tmp_path / "a.xmp")


def test_a_heavily_retouched_photo_is_within_the_limits():
    dabs = field("crs:Dabs", *["d 0.512345 0.512345"] * 250_000, container="Seq")
    assert read_xmp(xmp(dabs + field("dc:subject", "sea"))).keywords == ("sea",)


def test_a_folder_in_a_sidecars_place_is_refused(tmp_path):
    with pytest.raises(FileError, match="not a regular file"):
        read_sidecar(tmp_path)
