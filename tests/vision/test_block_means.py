"""The quick JPEG reader, against libjpeg at the same size."""

import os
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from skimage import data

from tagwright.errors import FileError
from tagwright.vision.decoding.jpeg import block_means
from tagwright.vision.decoding.pool import Decoders
from tests.vision.conftest import encoded

CAT = Image.fromarray(data.chelsea())


def quickly(file):
    return block_means(Image.open(BytesIO(file)), 0)


def differences(file, mode="RGB"):
    """From libjpeg's picture, in levels of 255."""
    expected = Image.open(BytesIO(file))
    expected.draft(mode, (expected.width // 8, expected.height // 8))
    return np.abs(np.asarray(quickly(file).convert(mode), int) - np.asarray(expected))


@given(
    size=st.tuples(st.integers(8, 120), st.integers(8, 120)),
    noise=st.sampled_from([1, 20, 256]),
    quality=st.sampled_from([5, 50, 92, 100]),
    subsampling=st.sampled_from(["4:4:4", "4:2:2", "4:2:0"]),
    optimize=st.booleans(),
    interval=st.sampled_from([0, 1, 5]),
)
def test_every_block_is_as_in_libjpeg(size, noise, quality, subsampling, optimize, interval):
    pixels = np.asarray(CAT.resize(size)) + np.random.default_rng(0).integers(0, noise, (*size[::-1], 3))
    picture = Image.fromarray(pixels.astype(np.uint8))
    if subsampling != "4:4:4":  # the two enlarge colour differently
        picture = picture.convert("L").convert("RGB")
    options = {"subsampling": subsampling, "optimize": optimize, "restart_marker_blocks": interval}
    assert differences(encoded(picture, "JPEG", quality=quality, **options)).max() <= 2


@pytest.mark.parametrize("subsampling", ["4:2:2", "4:2:0"])
def test_colour_lies_where_it_belongs(subsampling):
    assert differences(encoded(CAT.resize((1803, 1201)), "JPEG", subsampling=subsampling)).mean() < 1.2


def test_files_from_cameras_and_editors(shared):
    for name in ("no_exif.jpg", "picasa.jpg", "prairie_falcon.jpg", "IMG_5910.jpg"):
        [path] = shared.glob(f"formats/*/{name}")
        assert differences(path.read_bytes(), "L").mean() < 0.6


@pytest.mark.parametrize(
    ("mode", "options"),
    [("RGB", {"progressive": True}), ("RGB", {"keep_rgb": True}), ("L", {}), ("CMYK", {})],
)
def test_other_kinds_are_left_to_pillow(mode, options):
    assert quickly(encoded(CAT.convert(mode), "JPEG", **options)) is None


def test_a_large_picture_comes_upright_and_a_cut_one_is_refused():
    exif = Image.Exif()
    exif[0x0112] = 6
    file = encoded(CAT.resize((1800, 1200)), "JPEG", exif=exif)
    expected = ImageOps.exif_transpose(Image.open(BytesIO(file))).resize((64, 64), Image.Resampling.BILINEAR)
    assert np.abs(Decoders().squares(file, 64) - np.asarray(expected, int)).mean() < 2
    with pytest.raises(FileError, match="truncated"):
        Decoders().squares(file[: len(file) // 2], 64)


def test_a_scan_with_a_piece_missing_is_left_to_pillow():
    file = encoded(CAT, "JPEG")
    assert quickly(file[:5_000] + file[9_000:]) is None


def test_no_damage_makes_it_read_out_of_bounds(script, cat_file, tmp_path):
    source = """
        import random, sys
        from io import BytesIO
        from pathlib import Path
        from PIL import Image
        from tagwright.vision.decoding import jpeg

        random.seed(0)
        whole, outcomes = Path(sys.argv[1]).read_bytes(), set()
        picture = Image.open(BytesIO(whole))
        for _ in range(300):
            file = bytearray(whole[: random.choice([700, 3_000, -2])] + whole[-2:])
            file[random.randrange(160, 690)] = random.randrange(256)  # among the tables
            try:
                outcomes.add(type(jpeg._decode(picture, BytesIO(file))).__name__)
            except Exception as error:
                outcomes.add(str(error))
        print(outcomes)
    """
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    outcomes = script(source, cat_file, env=checked)
    assert "Image" in outcomes and "the blocks do not fill the scan" in outcomes
    assert "out of bounds" not in outcomes
