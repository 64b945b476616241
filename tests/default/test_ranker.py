"""The script that fits the ranker, on the toy world."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from scripts.ranker import situations
from scripts.ranker.directions import direction
from scripts.ranker.examples import Examples
from scripts.ranker.fitting import Recipe, fit
from tagwright.methods import Model, Setting
from tagwright.methods.default.ranker import Ranker
from tagwright.methods.default.table import Table
from tagwright.photo import to_batch
from tests.default.world import suggested
from tests.methods.toy import SUBJECTS, ToyEncoder, asked, library


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def examples(cache):
    photos, setting = to_batch(library(None)), Setting(cache, ToyEncoder(cache))
    replay = partial(situations.of_library, photos, setting, np.random.default_rng(0), rounds=1)
    return Examples.of({"as tagged": [*replay()], "retagged": [*replay(retagged=True)]})


def test_a_fitted_ranker_ranks(examples, cache, tmp_path):
    fit(examples, Recipe(steps=200)).save(ranker := tmp_path / "ranker.npz")
    model = Model.fit([to_batch(library(None))], setting=Setting(cache, ToyEncoder(cache), ranker=ranker))
    for subject, tags in SUBJECTS.items():
        assert suggested(model, asked(subject, None), 3).keys() == set(tags)


def test_the_shipped_ranker_knows_every_signal(examples):
    assert set(examples.names) <= set(Ranker.load().names), "run python -m scripts.train_ranker"


@pytest.mark.parametrize("signal", ["own.look", "picture.fit", "picture.rank"])
def test_evidence_moves_a_score_one_way_only(examples, signal):
    rows, names = examples.signals[::7], examples.names
    table = Table(len(rows), np.arange(len(rows)), np.zeros(len(rows)), dict(zip(names, rows.T, strict=True)))
    before = Ranker.load().chances(table)
    table[signal] = table[signal] + 0.3
    change = direction(signal) * (Ranker.load().chances(table) - before)
    assert change.min() > -1e-6 and change.max() > 0.001


def test_a_set_that_is_left_out_teaches_nothing(examples):
    spoiled = replace(examples, right=examples.right.copy())
    spoiled.right[examples.rows_of["retagged"]] ^= True
    for left_out, same in (("retagged", True), ("as tagged", False)):
        rankers = [fit(each, Recipe(steps=60, without_set=left_out)) for each in (examples, spoiled)]
        assert np.array_equal(rankers[0].first, rankers[1].first) == same
