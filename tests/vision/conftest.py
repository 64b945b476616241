import subprocess
import sys
import textwrap
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from skimage import data

from tagwright.vision import open_encoder, runtimes

on_x86 = pytest.mark.skipif(not runtimes.suits_openvino(), reason="OpenVINO is used on x86 only")


@pytest.fixture(scope="session")
def siglip():
    return open_encoder("siglip2")


@pytest.fixture(scope="session")
def resnet():
    return open_encoder("resnet18")


@pytest.fixture(scope="session")
def reference(shared):
    """Vectors from `transformers` in float32."""
    arrays = dict(np.load(shared / "siglip2-reference.npz"))
    return arrays | {
        "images": [shared / name for name in arrays["images"]],
        "texts": arrays["texts"].tolist(),
    }


@pytest.fixture
def cat():
    """A real photo of 451 x 300 pixels."""
    return Image.fromarray(data.chelsea())


@pytest.fixture
def cat_file(cat, tmp_path):
    cat.save(path := tmp_path / "cat.jpg", quality=95)
    return path


@pytest.fixture
def script(tmp_path):
    """Runs source as a user's script, with no main guard, and gives what it printed."""

    def run(source, *arguments, env=None, under=()):
        (path := tmp_path / "script.py").write_text(textwrap.dedent(source))
        done = subprocess.run(
            [*under, sys.executable, path, *arguments], env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def encoded(picture, kind, **options):
    picture.save(file := BytesIO(), kind, **options)
    return file.getvalue()
