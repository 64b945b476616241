import json
import shutil
import threading

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from tagwright.errors import ModelError
from tagwright.methods import store
from tagwright.stats.arrays import preload


@pytest.fixture
def folder(tmp_path):
    store.save(tmp_path / "model", {"method": "x"}, {"counts": np.arange(1000)})
    return tmp_path / "model"


@given(
    name=st.text(max_size=12),
    array=hnp.arrays(hnp.scalar_dtypes(), hnp.array_shapes(min_dims=0, min_side=0, max_side=4)),
)
def test_any_array_comes_back_under_any_name(tmp_path_factory, name, array):
    folder = tmp_path_factory.mktemp("model")
    store.save(folder, {"method": "é"}, {name: array.T})
    manifest, arrays = store.load(folder)
    assert manifest["method"] == "é"
    assert type(arrays[name]) is np.ndarray
    assert not arrays[name].flags.writeable
    np.testing.assert_array_equal(arrays[name], array.T, strict=True)


def test_saving_again_keeps_a_mapped_model_and_other_files(folder):
    _, old = store.load(folder)
    (folder / "mine.npy").write_text("mine")
    store.save(folder, {}, {"counts": old["counts"][::-1]})
    assert old["counts"][0] == 0
    assert store.load(folder)[1]["counts"][0] == 999
    assert (folder / "mine.npy").read_text() == "mine"
    assert len(list(folder.glob("arrays-*"))) == 1


def test_a_failed_save_leaves_the_old_model(folder):
    before = sorted(folder.rglob("*"))
    with pytest.raises(TypeError):
        store.save(folder, {}, {"counts": np.zeros(3), "objects": np.array([{}])})
    assert sorted(folder.rglob("*")) == before
    assert len(store.load(folder)[1]["counts"]) == 1000


def test_a_reader_never_sees_half_a_save(tmp_path):
    def save(n):
        store.save(tmp_path, {"n": n}, {name: np.full(5, n) for name in "abc"})

    save(0)
    writer = threading.Thread(target=lambda: [save(n) for n in range(20)])
    writer.start()
    while writer.is_alive():
        manifest, arrays = store.load(tmp_path)
        assert [array[0] for array in arrays.values()] == [manifest["n"]] * 3


def test_another_programs_manifest_is_not_overwritten(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "site"}')
    with pytest.raises(ModelError, match="another program"):
        store.save(tmp_path, {}, {})
    assert (tmp_path / "manifest.json").read_text() == '{"name": "site"}'


def test_a_mapped_input_is_not_left_in_memory(tmp_path):
    large = np.asarray(np.lib.format.open_memmap(tmp_path / "large.npy", "w+", np.uint8, (100, 1 << 20)))
    large[-1, -1] = 7
    before = psutil.Process().memory_info().rss
    store.save(tmp_path / "model", {}, {"large": large[1:]})
    assert psutil.Process().memory_info().rss - before < 50 << 20
    assert large[-1, -1] == store.load(tmp_path / "model")[1]["large"][-1, -1] == 7


def test_preloading_brings_a_model_into_memory(tmp_path):
    store.save(tmp_path, {}, {"large": np.ones((100, 1 << 18), np.float32), "single": np.array(0.5)})
    _, arrays = store.load(tmp_path)
    before = psutil.Process().memory_info().rss
    preload(arrays.values())
    assert psutil.Process().memory_info().rss - before > 90 << 20


def array_file(folder):
    return next(folder.glob("*/counts.npy"))


def from_the_future(folder):
    (folder / "manifest.json").write_text(json.dumps({"format_version": store.FORMAT_VERSION + 1}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no model here"),
        (from_the_future, "newer release"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "not JSON"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "does not describe"),
        (lambda folder: array_file(folder).unlink(), "counts.npy: No such file"),
        (lambda folder: array_file(folder).write_bytes(b""), "cut short"),
        (lambda folder: array_file(folder).write_bytes(array_file(folder).read_bytes()[:-1]), "cut short"),
        (lambda folder: np.save(array_file(folder), np.array([{}])), "not an array"),
        (lambda folder: np.save(array_file(folder), np.arange(3)), "not the array that was saved"),
    ],
)
def test_a_broken_model_says_what_is_wrong(folder, damage, message):
    damage(folder)
    with pytest.raises(ModelError, match=message):
        store.load(folder)
