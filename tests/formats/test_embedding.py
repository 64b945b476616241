"""Writing keywords into photos, and getting the original bytes back."""

import io
import struct
import zlib

import pytest
from PIL import Image, ImageSequence

from tagwright.errors import FileError
from tagwright.formats.containers.jpeg import Jpeg
from tagwright.formats.embedding import embed, embedded_xmp, restore
from tagwright.formats.fingerprint import fingerprint
from tagwright.formats.patches import Patch
from tagwright.formats.reading import read_embedded
from tagwright.formats.xmp.editing import add_keywords, remove_added
from tests.formats.tools import AWKWARD, all_but_keywords, field, listed, picture, tag, xmp


def two_frames(**options):
    return {"save_all": True, "append_images": [Image.new("RGB", (32, 24), "teal")], **options}


KINDS = {
    "jpeg": (".jpg", {}),
    "progressive jpeg": (".jpg", {"progressive": True}),
    "multi-picture jpeg": (".jpg", two_frames(format="MPO")),
    "png": (".png", {}),
    "animated png": (".png", two_frames()),
    "tiff": (".tif", {}),
    "lzw tiff of two pages": (".tif", two_frames(compression="tiff_lzw")),
    "bigtiff": (".tif", {"big_tiff": True}),
    "webp": (".webp", {}),
    "lossless webp": (".webp", {"lossless": True}),
    "animated webp": (".webp", two_frames()),
}


def add(path, keywords):
    old = embedded_xmp(path)
    edit = add_keywords(old, keywords, read_embedded(path).stated)
    delta = embed(path, copy := io.BytesIO(), old, edit.data)
    path.write_bytes(copy.getvalue())
    return delta, edit.added


def check_embedding(path):
    original, name, others = path.read_bytes(), fingerprint(path), all_but_keywords(path)
    keywords = {*read_embedded(path).keywords, *AWKWARD}
    delta, _ = add(path, AWKWARD)
    assert set(listed(path)[1]) >= keywords, path
    assert set(read_embedded(path).keywords) == keywords, path
    assert all_but_keywords(path) == others, path
    assert fingerprint(path) == name, path
    assert len(delta) < 10_000, path
    assert restore(path, copy := io.BytesIO(), delta) and copy.getvalue() == original, path


def frames(path):
    with Image.open(path) as image:
        return [frame.convert("RGBA").tobytes() for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize(("suffix", "options"), KINDS.values(), ids=KINDS)
def test_only_keywords_change_and_two_writes_are_taken_back_in_turn(tmp_path, suffix, options):
    path = picture(tmp_path / f"a{suffix}", **options)
    original, pixels = path.read_bytes(), frames(path)
    first, _ = add(path, ["sea"])
    once = path.read_bytes()
    check_embedding(path)
    assert frames(path) == pixels
    assert not restore(path, io.BytesIO(), first)
    path.write_bytes(once)
    assert restore(path, copy := io.BytesIO(), first) and copy.getvalue() == original


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_keywords_that_were_only_in_iptc_are_not_hidden(tmp_path, suffix):
    path = tag(picture(tmp_path / f"a{suffix}"), "-IPTC:Keywords=old", "-Artist=Jane")
    add(path, ["new"])
    assert listed(path) == [["old", "new"]] * 3


def test_a_later_edit_of_the_same_length_is_not_overwritten_by_undo(tmp_path):
    path = tag(picture(tmp_path / "a.jpg"), "-XMP:Rating=1")
    size = path.stat().st_size
    delta, added = add(path, ["sea"])
    assert path.stat().st_size == size, "the packet's padding takes the keywords"
    path.write_bytes(path.read_bytes().replace(b"Rating>1<", b"Rating>5<"))
    assert not restore(path, io.BytesIO(), delta)
    old = embedded_xmp(path)
    embed(path, copy := io.BytesIO(), old, remove_added(old, added))
    assert b"Rating>5<" in copy.getvalue() and b">sea<" not in copy.getvalue()


def test_a_packet_that_changed_meanwhile_is_not_replaced(tmp_path):
    path = picture(tmp_path / "a.jpg", xmp=xmp(field("dc:subject", "theirs")))
    with pytest.raises(FileError, match="changed it meanwhile"):
        embed(path, io.BytesIO(), None, add_keywords(None, ["ours"]).data)


def test_a_faulty_write_is_caught_on_read_back(tmp_path, monkeypatch):
    path = picture(tmp_path / "a.jpg")
    right, end = Jpeg.with_xmp, path.stat().st_size - 20
    monkeypatch.setattr(Jpeg, "with_xmp", lambda *given: [*right(*given), Patch(end - 2, end, b"no")])
    with pytest.raises(FileError, match="more than its keywords"):
        add(path, ["sea"])


def segment(marker, payload):
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


EXTENDED = b"http://ns.adobe.com/xmp/extension/\0" + bytes(40) + xmp(field("dc:subject", "sea"))


@pytest.mark.parametrize(
    ("suffix", "position", "inserted", "reason"),
    [
        (
            ".jpg",
            2,
            segment(0xEB, b"JP\0\1\0\0\0\1\0\0\0\x26jumb\0\0\0\x1ejumdc2pa" + bytes(18)),
            "Credentials",
        ),
        (".png", 33, chunk(b"caBX", b""), "Credentials"),
        (".jpg", 2, segment(0xE1, EXTENDED), "extended XMP"),
    ],
    ids=["signed jpeg", "signed png", "extended xmp"],
)
def test_a_file_that_a_write_would_harm_is_refused(tmp_path, suffix, position, inserted, reason):
    path = picture(tmp_path / f"a{suffix}", xmp=xmp(""))
    data = path.read_bytes()
    path.write_bytes(data[:position] + inserted + data[position:])
    with pytest.raises(FileError, match=f"{reason}.*use a sidecar"):
        add(path, ["gull"])


def test_a_preview_that_the_maker_note_points_to_is_not_moved(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x927C] = b"MAKER at ????"
    path = picture(tmp_path / "a.jpg", exif=exif)
    data = path.read_bytes()
    offset = struct.pack("<I", len(data) - data.index(b"Exif\0\0") - 6)
    path.write_bytes(data.replace(b"????", offset) + picture(tmp_path / "preview.jpg").read_bytes())
    with pytest.raises(FileError, match="embedding would move"):
        add(path, ["sea"])


def test_a_motion_photos_video_stays_at_the_end(tmp_path):
    path, video = picture(tmp_path / "a.jpg"), b"\0\0\0\x18ftypmp42" + bytes(range(256))
    path.write_bytes(path.read_bytes() + video)
    add(path, ["sea"])
    assert path.read_bytes().endswith(b"\xff\xd9" + video)


def test_more_keywords_than_a_jpeg_holds_are_refused(tmp_path):
    with pytest.raises(FileError, match="64 KB"):
        add(picture(tmp_path / "a.jpg"), [f"keyword {number}" for number in range(1000)])


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, suffix):
    path = picture(tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(FileError, match="use a sidecar"):
        add(path, ["sea"])


def test_a_tiffs_pointer_to_a_cut_off_directory_does_not_change_its_fingerprint(tmp_path):
    path = picture(tmp_path / "a.tif")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, 10 + 12 * data[8], len(data))  # to the next directory
    path.write_bytes(data + bytes(4))
    before = fingerprint(path)
    add(path, ["sea"])
    assert fingerprint(path) == before


def test_stray_bytes_between_a_jpegs_segments_are_kept(tmp_path):
    path, stray = picture(tmp_path / "a.jpg"), bytes(300_000) + b"\xff" * 2000
    data = path.read_bytes()
    path.write_bytes(data[:20] + stray + data[20:])
    add(path, ["sea"])
    assert read_embedded(path).keywords == ("sea",)
    assert path.read_bytes().endswith(stray + data[20:])


def test_heic_is_refused(tmp_path):
    with pytest.raises(FileError, match="only JPEG, TIFF, PNG, WebP and DNG"):
        embedded_xmp(picture(tmp_path / "a.heic"))
