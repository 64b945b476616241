"""`tagwright evaluate` as it is typed, on real tables."""

import bz2
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import tagwright
from tagwright.errors import TagwrightError
from tagwright.evaluation import protocols
from tagwright.formats.tables import read_batch, read_challenge, write_table
from tagwright.photo import to_batch
from tests.evaluation.conftest import photo

DOCS = Path(__file__).parents[2] / "docs" / "evaluation.md"


def evaluate(*arguments, cwd=None):
    command = [sys.executable, "-m", "tagwright", "evaluate", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def saved(path, photos):
    with path.open("wb") as out:
        write_table([to_batch(photos)], out, "jsonl")
    return path


@pytest.mark.parametrize(
    ("name", "photos"), {"stock": 210, "photoblog": 161, "travel": 224, "parks": 56}.items()
)
def test_the_libraries_have_their_published_number_of_test_photos(shared, name, photos):
    batch = read_batch(shared / f"libraries/{name}/photos.jsonl")
    assert protocols.new_shoot(batch).eligible == photos


def test_a_table_against_a_count_made_here(shared, wordnet):
    train, test = (shared / f"tables/landmarks/{part}.jsonl.gz" for part in ("train", "test"))
    found = json.loads(
        evaluate(train, "--test", test, "--method", "popular", "--format", "json", "--synonyms")
    )
    top = {tag for tag, _ in Counter(read_batch(train)["tags"].explode()).most_common(5)}
    right = [len(top.intersection(tags)) for tags in read_batch(test)["tags"]]

    popular = found["methods"]["popular"]
    assert popular["P@5"] == pytest.approx(sum(right) / 5 / 1974, abs=1e-6)
    assert popular["intervals"]["P@5"][0] < popular["P@5"] < popular["intervals"]["P@5"][1]
    assert popular["synonyms"]["P@5"] >= popular["P@5"]
    assert round(popular["new_users"]["photos"] / found["test_photos"], 2) == 0.74
    assert found["resampled"] == "user"


def test_privacy_is_on_unless_switched_off(tmp_path):
    train = saved(tmp_path / "train.jsonl", [photo(n, n, "secret", user=f"u{n % 2}") for n in range(6)])
    test = saved(tmp_path / "test.jsonl", [photo("t", 9, "secret", user="stranger")])
    arguments = train, "--test", test, "--method", "popular"
    assert re.search(r"popular +0\.000", evaluate(*arguments))
    assert re.search(r"(?s)privacy rule is off.*popular +1\.000", evaluate(*arguments, "--no-privacy"))


def test_a_closed_vocabulary_holds_for_the_truth_too(tmp_path):
    table = saved(tmp_path / "t.jsonl", [photo(n, 9 * n, "Common", f"rare {n}") for n in range(8)])
    for only, recall in ((None, 0.5), (1, 1), (["COMMON"], 1)):
        evaluation = tagwright.evaluate(table, methods=["popular"], only=only)
        assert evaluation.scores["popular"]["R@5"].value == recall


def test_all_is_every_method_that_applies(tmp_path):
    table = saved(tmp_path / "t.jsonl", [photo(n, 9 * n, "a", f"b{n % 2}") for n in range(8)])
    scored = tagwright.evaluate(table, methods=["all"], protocol="time").scores.keys()
    assert {"default", "prompt", "popular"} <= scored and "walk" not in scored
    with pytest.raises(TagwrightError):
        tagwright.evaluate(table, methods=["walk"])


def test_the_documented_python(tmp_path, monkeypatch, capsys):
    saved(tmp_path / "photos.jsonl", [photo(n, 9 * n, *"abcde") for n in range(4)])
    monkeypatch.chdir(tmp_path)
    exec(DOCS.read_text().split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out == "1.0 (1.0, 1.0)\n"


def test_the_documented_run_of_prompts_protocol(shared, wordnet, tmp_path):
    rows = (shared / "flickr/yfcc100m-25-columns.tsv").read_bytes()
    (tmp_path / "yfcc").mkdir()
    (tmp_path / "yfcc/yfcc100m_dataset.bz2").write_bytes(bz2.compress(rows))
    (tmp_path / "yfcc/yfcc100m_autotags.bz2").write_bytes(bz2.compress(b"6985418911\tsea:0.9\n"))
    challenge = shutil.copy(shared / "flickr/challenge-2016-tags.tsv.gz", tmp_path)
    [command] = re.findall(r"^tagwright evaluate (yfcc .*)", DOCS.read_text(), re.MULTILINE)
    found = json.loads(evaluate(*shlex.split(command), "--format", "json", cwd=tmp_path))

    vocabulary = set(read_challenge(Path(challenge))[1])
    photos = read_batch(tmp_path / "yfcc").select("user", "tags").rows()
    tested = sum("0@" in user and len(vocabulary.intersection(tags)) >= 5 for user, tags in photos)
    assert (found["protocol"], found["privacy"], found["test_photos"]) == ("users", False, tested)
    assert found["methods"]["prompt"]["synonyms"]["photos"] == tested > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"protocol": "random"}, "choose from: new-shoot"),
        ({"protocol": "folds", "test": "t"}, "not both"),
        ({"methods": ["best"]}, "no method 'best'"),
        ({"report": "photos.jsonl"}, "ends in .html"),
        ({"report": "nowhere/r.html"}, "no such folder"),
        ({"challenge": "c", "only": 5}, "--challenge"),
        ({}, "no tagged photos"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(tmp_path, options, cause):
    with pytest.raises(TagwrightError, match=cause):
        tagwright.evaluate(saved(tmp_path / "t.jsonl", [photo(1, 1)]), **options)
