from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tagwright.errors import TagwrightError
from tagwright.progress import SILENT
from tagwright.vision import runtimes
from tagwright.vision.graph import Graph
from tagwright.vision.networks import Networks, Recipe
from tagwright.vision.siglip.merging import merge_alike
from tests.vision.conftest import on_x86


class Multiplier:
    """Builds a graph that multiplies by a number, and counts how often it is asked to."""

    def __init__(self, factor):
        self.factor, self.builds = factor, 0

    def __call__(self):
        self.builds += 1
        graph = Graph()
        return graph.finish({"y": graph.op("Mul", graph.input("x", np.float32, [1]), np.array(self.factor))})


def doubles(network):
    return network.run(x=np.array([4], np.float32))[0][0] == 8


@pytest.fixture(params=[pytest.param(True, marks=on_x86), False], ids=["openvino", "onnxruntime"])
def networks(request, tmp_path, monkeypatch):
    monkeypatch.setattr(runtimes, "suits_openvino", lambda: request.param)
    return Networks(tmp_path / "graphs", SILENT)


def test_a_graph_is_built_once_however_many_ask(networks):
    recipe = Recipe("double", Multiplier(2.0))
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(lambda _: doubles(networks.quickest(recipe)), range(8)))
    assert recipe.floats.builds == 1


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_graph_that_was_cut_short_is_built_again(networks, kept):
    recipe = Recipe("double", Multiplier(2.0))
    networks.quickest(recipe)
    [path] = (path for path in networks.folder.iterdir() if path.suffix != ".lock")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert doubles(networks.quickest(recipe))


def test_a_cache_that_cannot_be_written_is_named(networks):
    networks.folder.write_text("a file in the way")
    with pytest.raises(TagwrightError, match=r"Cannot keep the encoder in .*graphs"):
        networks.quickest(Recipe("double", Multiplier(2.0)))


@on_x86
@pytest.mark.parametrize(("factor", "used"), [(2.0, True), (3.0, False)])
def test_int8_is_checked_once_and_used_only_if_right(tmp_path, factor, used):
    recipe = Recipe("double", Multiplier(2.0), Multiplier(factor), doubles)
    for _ in range(2):
        network = Networks(tmp_path, SILENT).quickest(recipe)
        assert doubles(network)
        assert ("int8" in network.description) == used
    assert recipe.int8.builds == 1


@on_x86
def test_another_cpu_checks_for_itself(tmp_path, monkeypatch):
    recipe = Recipe("double", Multiplier(2.0), Multiplier(2.0), doubles)
    Networks(tmp_path, SILENT).quickest(recipe)
    monkeypatch.setattr(runtimes.OpenVino, "machine", lambda: "another")
    Networks(tmp_path, SILENT).quickest(recipe)
    assert recipe.int8.builds == 2


@on_x86
def test_weights_that_are_wrong_in_float32_are_an_error(tmp_path):
    with pytest.raises(TagwrightError, match="damaged"):
        Networks(tmp_path, SILENT).quickest(Recipe("double", Multiplier(3.0), None, doubles))


@on_x86
def test_the_gpu_extra_without_a_gpu_leaves_the_quick_cpu_path(tmp_path, monkeypatch):
    monkeypatch.setattr(runtimes, "gpu_installed", lambda: True)
    monkeypatch.setattr(runtimes, "_GPU_PROVIDER", "AbsentExecutionProvider")
    recipe = Recipe("double", Multiplier(2.0), Multiplier(2.0), doubles)
    assert "int8" in Networks(tmp_path, SILENT).quickest(recipe).description


def test_merging_averages_the_most_alike_tokens_and_counts_them(networks):
    def build():
        graph = Graph()
        x = graph.input("x", np.float32, [1, 6, 2])
        return graph.finish(dict(zip(["tokens", "emphasis"], merge_alike(graph, x, x, 6, 2), strict=True)))

    tokens = np.array([[[4, 0], [0, 1], [-1, -1], [1, 0], [7, 0.3], [-1, 2]]], np.float32)
    merged, emphasis = networks.quickest(Recipe("merge", build)).run(x=tokens)
    assert np.allclose(merged, [[[-1, -1], [0, 1], [4, 0.1], [-1, 2]]])
    assert np.allclose(np.exp(emphasis), [1, 1, 3, 1])
