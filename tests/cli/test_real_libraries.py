"""The shared libraries as folders with real XMP, their latest fifth without keywords."""

import numpy as np
import pytest

from benchmarks import datasets
from tagwright import Workspace
from tagwright.library.vectors import VectorStore
from tests.folders import lay_out, read_fields, read_rows, snapshot


def make_folder(shared, name, root, spell=str):
    """Returns the hidden keywords. The others' vectors are the benchmarks' cached ones, to save time."""
    source, workspace = shared / "libraries" / name, Workspace()
    rows = read_rows(source / "photos.jsonl")
    cut = len(rows) * 4 // 5
    old = [row | {"tags": [*map(spell, row["tags"])]} for row in rows[:cut]]
    new = [row | {"tags": [], "title": None, "description": None} for row in rows[cut:]]
    ids = list(lay_out(source, root, old + new))
    library, encoder = workspace.library(root), workspace.open_encoder()
    library.scan()
    vectors = map(np.array, datasets.library(name, encoder)["vector"][:-4])
    VectorStore(workspace.home, encoder).put(zip(map(library.fingerprint, ids), vectors, strict=False))
    return {
        id: {spell(tag).casefold() for tag in row["tags"]}
        for id, row in zip(ids[cut:], rows[cut:], strict=True)
    }


def precision(result, truth):
    return np.mean([len(truth[id] & {*map(str.casefold, result.suggested(id))}) / 5 for id in truth])


@pytest.mark.parametrize("name", datasets.LIBRARIES)
def test_suggest_apply_and_undo(run, shared, tmp_path, name):
    truth = make_folder(shared, name, tmp_path)
    before = snapshot(tmp_path)
    lines = run("suggest", tmp_path, "--format", "jsonl").lines
    assert lines.keys() == truth.keys()
    confident = {
        tmp_path / f"{id}.xmp": {
            each["tag"] for each in line["suggestions"] if each["score"] >= 0.8 and not each["new"]
        }
        for id, line in lines.items()
    }
    run("apply", tmp_path, "--yes")
    assert {*tmp_path.rglob("*.xmp")} == {path for path in confident if confident[path]}
    run("apply", tmp_path, "--min-score", 0.3, "--yes")
    for path, fields in read_fields(*tmp_path.rglob("*.xmp")).items():
        line = lines[path.relative_to(tmp_path).with_suffix("").as_posix()]
        wanted = {each["tag"] for each in line["suggestions"] if each["score"] >= 0.3 and not each["new"]}
        assert {*fields["XMP-dc:Subject"]} == wanted >= confident[path]
    assert snapshot(tmp_path).items() > before.items()
    for _ in range(2):
        run("undo", tmp_path, "--yes")
    assert snapshot(tmp_path) == before


def test_hierarchical_keywords_are_suggested_as_accurately_as_flat(run, shared, tmp_path):
    def in_tree(tag):
        return f"Keywords|Under {tag[0].upper()}|{tag}"

    scores = []
    for spell in (str, in_tree):
        truth = make_folder(shared, "photoblog", root := tmp_path / spell.__name__, spell)
        scores.append(precision(run("suggest", root, "--format", "jsonl"), truth))
    flat, hierarchical = scores
    assert hierarchical >= flat - 0.02 > 0.2
