"""The accuracy benchmark and its rivals, at a small size."""

import re
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks import datasets, rivals
from tagwright.evaluation import Contender, protocols, run, score
from tagwright.methods import Setting
from tagwright.photo import to_batch
from tests.evaluation.conftest import need, photo


@pytest.mark.parametrize("rival", [rivals.Omikuji(threads=1), rivals.FastText(threads=1)], ids=repr)
def test_a_rival_learns_from_words_and_obeys_the_privacy_rule(rival):
    need(find_spec("omikuji") and find_spec("fasttext"), "the bench extra")
    tags = {"woof": "dog", "meow": "cat", "psst": "secret"}
    train = [
        replace(photo(f"{word}{n}", n, tag, user="u0" if tag == "secret" else f"u{n % 4}"), title=word)
        for word, tag in tags.items()
        for n in range(100)
    ]
    model = rival.fit([to_batch(train)])
    asked = to_batch(replace(photo(word, 200, user="new"), title=word) for word in tags)
    assert [line[0].tag for line in model.suggest(asked, private=False)] == list(tags.values())
    assert {each.tag for line in model.suggest(asked) for each in line} <= {"dog", "cat"}


def test_the_photo_managers_way_follows_the_keywords_given():
    history = [photo(0, 0, "sea", "sand"), photo(1, 1, "snow"), photo(2, 2, "snow")]
    lines = rivals.photo_manager([to_batch(history)]).suggest(to_batch([photo(3, 3), photo(4, 4, "sea")]), 1)
    assert [line[0].tag for line in lines] == ["snow", "sand"]


def test_the_benchmark_prints_what_the_evaluation_gives(shared):
    arguments = "tables", "scarce", "--sets", "dresden", "--methods", "popular", "--processes", "1"
    command = [sys.executable, "-m", "benchmarks.accuracy", *arguments]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)

    train, test = datasets.table("dresden")
    expected = []
    for part in (train, train.sort("taken", maintain_order=True).tail(200)):
        split = protocols.held_out([part], test)
        answers = run(split, Contender.of("popular", Setting(Path())))
        expected.append(f"{score(answers, split)['P@5'].value:.3f}")
    assert re.findall(r"\| popular \| (\S+) \|", printed) == expected
