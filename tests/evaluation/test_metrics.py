from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright.errors import FileError
from tagwright.evaluation import Estimate, protocols, run, score
from tagwright.evaluation.intervals import ratios
from tagwright.evaluation.matching import hits, read_wordnet
from tagwright.photo import to_batch
from tests.evaluation.conftest import Witness, photo


def test_every_measure_on_a_case_worked_by_hand():
    train = to_batch([photo("t", 0, *"abcdefghij")])
    test = to_batch([photo(1, 10, "A", "b", "c", "d", "darktable|changed"), photo(2, 20, "e")])
    answers = {"1": zip("ajBic", (0.9, 0.8, 0.7, 0.2, 0.1), strict=True), "2": [("f", 0.85), ("e", 0.3)]}
    split = protocols.held_out([train], test)
    scores = score(run(split, Witness(lambda asked: answers[asked.id]).contender()), split)
    expected = {
        "P@1": (1 + 0) / 2,
        "P@3": (2 / 3 + 1 / 3) / 2,
        "P@5": (3 / 5 + 1 / 5) / 2,
        "R@1": (1 / 4 + 0) / 2,
        "R@5": (3 / 4 + 1) / 2,
        "Acc@1": 1 / 2,
        "Acc@3": 1,
        # Of 20 pairs: 4 true positives, 3 false positives, 1 false negative, 12 true negatives.
        "accuracy": 16 / 20,
        "detection_ratio": 4 / 5,
        "false_alarm_rate": 3 / 15,
        "confident_right": 1 / 3,
        "confident_per_photo": 3 / 2,
    }
    assert {name: scores[name].value for name in expected} == pytest.approx(expected)


def interval(values, units):
    rows = pl.DataFrame({"value": values, "unit": units})
    return ratios(rows, {"mean": (pl.col("value"), pl.lit(1))})["mean"]


def test_intervals_follow_the_number_of_shoots_not_of_photos():
    values = np.tile([0.0, 1.0], 200)
    expected = pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)
    assert interval(values, np.arange(400)).interval == expected
    assert interval(np.repeat(values, 9), np.repeat(np.arange(400), 9)).interval == expected
    assert interval(values, np.zeros(400)).interval is None


def test_the_mean_of_four_sets_has_half_the_interval():
    one = interval(np.tile([0.0, 1.0], 200), np.arange(400))
    assert np.ptp(Estimate.mean([one] * 4).interval) == pytest.approx(np.ptp(one.interval) / 2, rel=0.15)


WORDS = st.lists(st.sampled_from("abcdef"), unique=True, max_size=4)


@given(WORDS, WORDS, st.dictionaries(st.sampled_from("abcdef"), st.sets(st.sampled_from("123"))))
def test_synonyms_match_as_many_true_tags_as_can_be_each_once(suggested, truth, meanings):
    def alike(word, tag):
        return word == tag or bool(meanings.get(word, set()) & meanings.get(tag, set()))

    found = hits(suggested, truth, meanings)
    for k in range(len(suggested) + 1):
        pairings = permutations(truth + [None] * k, k)
        assert sum(found[:k]) == max(sum(map(alike, suggested, pairing)) for pairing in pairings)


def test_wordnet(wordnet, tmp_path):
    with pytest.raises(FileError, match="wordnet-base"):
        read_wordnet(tmp_path)
    synonyms = read_wordnet(wordnet)
    found = hits(["automobile", "auto", "cat", "railway station"], ["car", "dog", "train station"], synonyms)
    assert found == [True, False, False, True]
