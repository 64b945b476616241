import os
import struct
import subprocess
import zlib
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, TiffImagePlugin, TiffTags
from skimage import data

from benchmarks.camera_files import jpeg_with_preview, with_raw_preview, write_video
from tagwright.errors import FileError
from tagwright.vision import thumbnail
from tagwright.vision.decoding.pool import Decoders
from tagwright.vision.decoding.preview import faithful_preview
from tests.vision.conftest import encoded

pillow_heif.register_heif_opener()
ORIENTATION = 0x0112
SIDE = 64


def seen(source):
    return Decoders().squares(source, SIDE)


def distance(frame, picture):
    """The mean difference in levels of 255."""
    expected = picture.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.abs(frame.astype(float) - np.asarray(expected)).mean()


def orientation(value):
    exif = Image.Exif()
    exif[ORIENTATION] = value
    return exif


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF", "GIF", "BMP"])
def test_each_format_is_known_by_its_content(cat, kind, tmp_path):
    (path := tmp_path / "misnamed.nef").write_bytes(encoded(cat, kind))
    assert distance(seen(path), cat) < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF"])
@pytest.mark.parametrize("value", [2, 3, 5, 6, 8])
def test_pictures_come_upright(cat, kind, value):
    cat = cat.resize((128, 96))
    upright = ImageOps.exif_transpose(Image.open(BytesIO(encoded(cat, "PNG", exif=orientation(value)))))
    assert distance(seen(encoded(cat, kind, exif=orientation(value).tobytes())), upright) < 6


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("L", "JPEG"), ("P", "PNG")])
def test_colour_modes(cat, mode, kind):
    assert distance(seen(encoded(cat.convert(mode), kind)), cat.convert(mode)) < 4


@pytest.mark.parametrize(
    ("kind", "number", "white"), [("PNG", "<u2", 65535), ("TIFF", ">u2", 65535), ("TIFF", "f4", 1)]
)
def test_deep_pictures_are_scaled_and_not_clipped(cat, kind, number, white):
    grey = cat.convert("L")
    deep = Image.fromarray((np.asarray(grey) / 255 * white).astype(number))
    assert distance(seen(encoded(deep, kind)), grey) < 2


def test_what_is_transparent_is_white(cat):
    cat.putalpha(0)
    assert (seen(encoded(cat, "PNG")) == 255).all()


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored(shared):
    display_p3 = Image.open(shared / "formats/immich-test-assets/IMG_2682.heic").info["icc_profile"]
    red = Image.new("RGB", (8, 8), (200, 80, 80))
    assert np.allclose(seen(encoded(red, "PNG", icc_profile=display_p3)), (216, 69, 75), atol=3)
    assert distance(seen(encoded(red, "PNG", icc_profile=display_p3[:200])), red) == 0


@pytest.mark.parametrize(
    "name",
    [
        "immich-test-assets/IMG_2682.heic",
        "immich-test-assets/8bit-sRGB.avif",
        "pillow_heif/L_exif_xmp_iptc.heic",
    ],
)
def test_real_files_show_their_main_picture(shared, name):
    path = shared / "formats" / name
    assert distance(seen(path), ImageOps.exif_transpose(Image.open(path))) < 6


def test_raw_shows_its_preview_upright(shared, cat, cat_file, tmp_path):
    raw = with_raw_preview(shared / "formats/pigallery2/test.dng", cat_file, tmp_path / "cat.dng")
    for source in (raw, raw.read_bytes()):
        assert distance(seen(source), cat.transpose(Image.Transpose.ROTATE_90)) < 4


def test_raw_without_a_preview_is_developed(cat):
    grey = np.asarray(cat.convert("L"))
    dng = TiffImagePlugin.ImageFileDirectory_v2()
    dng[50706], dng[33421], dng[33422] = b"\1\4\0\0", (2, 2), b"\0\1\1\2"  # version and colour filter
    dng.tagtype |= {33421: TiffTags.SHORT, 33422: TiffTags.BYTE}
    file = encoded(Image.fromarray(grey * np.uint16(257)), "TIFF", tiffinfo=dng)
    photometric = struct.Struct("<HHLH")
    [frame] = seen(file.replace(photometric.pack(262, 3, 1, 1), photometric.pack(262, 3, 1, 32803)))
    assert (
        np.corrcoef(frame[..., 1].ravel(), np.ravel(Image.fromarray(grey).resize((SIDE, SIDE))))[0, 1] > 0.9
    )
    assert frame.mean() > grey.mean() + 20  # the sensor's linear values were given a display's curve


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.mts"])
def test_a_video_gives_frames_from_its_start_middle_and_end(tmp_path, name):
    write_video(tmp_path / name, (Image.new("RGB", (64, 48), (step,) * 3) for step in range(240)))
    assert np.allclose(seen(tmp_path / name).mean(axis=(1, 2, 3)), [40, 120, 200], atol=32)


def test_a_video_shot_upright_comes_upright(cat, tmp_path):
    write_video(path := tmp_path / "clip.mp4", [cat.resize((128, 96))] * 2)
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Rotation=90", path], check=True)
    assert distance(seen(path)[0], cat.transpose(Image.Transpose.ROTATE_270)) < 6


@pytest.mark.parametrize(
    "playlist",
    ["ffconcat version 1.0\nfile {}\n", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"],
)
def test_an_upload_that_names_a_file_does_not_open_it(cat, tmp_path, playlist):
    write_video(private := tmp_path / "private.ts", [cat.resize((64, 48))] * 2)
    for upload in (playlist.format(private), str(private)):
        with pytest.raises(FileError, match="no picture in a known format"):
            seen(upload.encode())


class TestPreviews:
    @pytest.fixture
    def large(self, cat):
        return cat.resize((1800, 1200))

    def test_a_preview_of_the_same_picture_is_used_and_turned_like_it(self, large):
        file = jpeg_with_preview(large, large.reduce(3), exif=orientation(6))
        assert faithful_preview(Image.open(BytesIO(file)), 400).size == (600, 400)
        assert distance(seen(file), large.transpose(Image.Transpose.ROTATE_270)) < 3

    @pytest.mark.parametrize(
        "edit",
        [
            ImageOps.mirror,
            ImageOps.grayscale,
            lambda it: it.crop((0, 0, 1800, 900)),
            lambda it: it.point(lambda v: v + 9),
        ],
    )
    def test_a_preview_from_before_an_edit_is_not(self, large, edit):
        file = jpeg_with_preview(edit(large).convert("RGB"), large.reduce(3))
        assert faithful_preview(Image.open(BytesIO(file)), SIDE) is None

    def test_a_blank_sky_proves_nothing(self, large):
        other = Image.fromarray(data.coffee()).resize(large.size)
        for picture in (large, other):
            picture.paste("white", (0, 0, 1800, 200))
        assert distance(seen(jpeg_with_preview(large, other.reduce(3))), large) < 3


def test_too_many_pixels_are_refused_from_the_header():
    file = bytearray(encoded(Image.new("RGB", (1, 1)), "PNG"))
    struct.pack_into(">LL", file, 16, 60_000, 60_000)
    struct.pack_into(">L", file, 29, zlib.crc32(file[12:29]))
    with pytest.raises(FileError, match="60000 x 60000 pixels is over the limit of 250 megapixels"):
        seen(bytes(file))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path, whole: path.touch(), "empty"),
        (lambda path, whole: path.write_text("<html>"), "no picture"),
        (lambda path, whole: path.write_bytes(whole[:3000]), "truncated"),
        (lambda path, whole: os.mkfifo(path), "not a regular file"),
        (lambda path, whole: None, "No such file"),
    ],
)
def test_a_bad_file_is_named_with_its_reason(cat, tmp_path, make, reason):
    make(path := tmp_path / "bad.jpg", encoded(cat, "JPEG"))
    with pytest.raises(FileError, match=f"bad.jpg: .*{reason}"):
        seen(path)


SMALL = [
    encoded(Image.fromarray(data.chelsea()).reduce(12), kind)
    for kind in ("JPEG", "PNG", "TIFF", "WEBP", "AVIF")
]


@given(st.sampled_from(SMALL), st.integers(0, 300), st.binary(min_size=1, max_size=8))
def test_a_damaged_file_gives_a_picture_or_a_reason(whole, place, junk):
    try:
        assert seen(whole[:place] + junk + whole[place + len(junk) :]).shape == (1, SIDE, SIDE, 3)
    except FileError as error:
        assert error.reason


def test_a_thumbnail_is_upright_and_holds_no_metadata(cat, tmp_path):
    cat.save(path := tmp_path / "cat.jpg", exif=orientation(6), comment="private")
    small = Image.open(BytesIO(file := thumbnail(path, 90)))
    assert (small.format, small.size, dict(small.getexif())) == ("JPEG", (60, 90), {})
    assert b"private" not in file
