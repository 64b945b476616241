"""The methods that read picture files, through the real ResNet-18."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from platformdirs import user_cache_path

from tagwright.errors import UsageError
from tagwright.methods import Model, Setting
from tagwright.photo import Photo, to_batch
from tagwright.progress import Progress

PATTERNS = {
    "stripes": lambda x, y, size: x // size % 2,
    "checks": lambda x, y, size: (x // size + y // size) % 2,
    "rings": lambda x, y, size: np.hypot(x - 112, y - 112) // size % 2,
}


class Skips(Progress):
    def __init__(self):
        self.paths = []

    def skipped(self, error):
        self.paths.append(str(error.path))


def draw(path, pattern, size):
    Image.fromarray((PATTERNS[pattern](*np.mgrid[:224, :224], size) * 255).astype(np.uint8)).save(path)
    return Photo(path.name, tags=(pattern,), image=str(path))


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    return [draw(folder / f"{name}{size}.png", name, size) for name in PATTERNS for size in (10, 12, 14, 16)]


@pytest.fixture
def setting():
    return Setting(
        user_cache_path("tagwright"), parameters={"neighbours": 3, "clusters": 0.9}, progress=Skips()
    )


def best(model, photos):
    lines = model.suggest(to_batch([replace(photo, tags=()) for photo in photos]), 1)
    return [[one.tag for one in line] for line in lines]


@pytest.mark.parametrize("method", ["knn", "wtr", "walk"])
def test_a_saved_model_tells_new_pictures_apart(method, examples, setting, tmp_path):
    Model.fit([to_batch(examples)], method, setting=setting).save(tmp_path / "model")
    new = [draw(tmp_path / f"{name}.png", name, 13) for name in PATTERNS]
    assert best(Model.load(tmp_path / "model", setting), new) == [[name] for name in PATTERNS]


def test_a_damaged_file_is_reported_and_the_rest_go_on(examples, setting, tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    broken = Photo("broken", tags=("junk",), image=str(tmp_path / "broken.jpg"))
    model = Model.fit([to_batch([broken, *examples])], "knn", setting=setting)
    assert setting.progress.paths == [broken.image]
    assert best(model, [broken, examples[0]]) == [[], ["stripes"]]


def test_a_changed_file_is_read_again(examples, setting, tmp_path):
    model = Model.fit([to_batch(examples)], "knn", setting=setting)
    for name in PATTERNS:
        assert best(model, [draw(tmp_path / "same.png", name, 13)]) == [[name]]


def test_vectors_cannot_stand_in_for_the_files_that_a_model_was_trained_on(examples, setting):
    model = Model.fit([to_batch(examples)], "walk", setting=setting)
    with pytest.raises(UsageError, match="picture files"):
        best(model, [Photo("new", vector=np.ones(4))])
