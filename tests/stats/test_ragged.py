"""Flat arrays behave as the lists of lists that they stand for."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagwright.stats.ragged import Ragged, best_in_rows, find, look_up, numbered, offsets_of, stable_order

nested = st.lists(st.lists(st.integers(0, 9), max_size=5), min_size=1, max_size=6)


def ragged(lists):
    return Ragged(offsets_of(np.array([*map(len, lists)])), np.array([v for row in lists for v in row], int))


def lists_of(rows):
    return [rows[row].tolist() for row in range(len(rows))]


@given(nested, nested)
def test_rows_are_joined_taken_filtered_and_summed(first, second):
    lists, rows = first + second, Ragged.concatenate([ragged(first), ragged(second)])
    assert lists_of(rows.take(np.arange(len(lists))[::-2])) == lists[::-2]
    assert lists_of(rows.keep(rows.values > 4)) == [[v for v in row if v > 4] for row in lists]
    assert lists_of(rows.keep(rows.distinct())) == [list(dict.fromkeys(row)) for row in lists]
    assert rows.sums(rows.values).tolist() == [*map(sum, lists)]


@given(nested, st.integers(1, 4))
def test_the_best_of_each_row_come_first(lists, count):
    rows = ragged(lists)
    best = best_in_rows(rows.rows, rows.values, count)
    assert rows.values[best].tolist() == [v for row in lists for v in sorted(row, reverse=True)[:count]]


@given(st.dictionaries(st.integers(0, 20), st.integers(0, 99)), st.lists(st.integers(0, 21)))
def test_looking_up_is_a_dictionarys_get(table, asked):
    keys = sorted(table)
    at = find(np.array(keys, int), np.array(asked, int))
    found = look_up(np.array([table[key] for key in keys], int), at, -1)
    assert found.tolist() == [table.get(key, -1) for key in asked]


@given(st.lists(st.text(st.characters(codec="utf-8"))))
def test_texts_come_back(texts):
    assert Ragged.from_texts(texts).texts() == texts


@given(st.lists(st.integers(0, 5) | st.integers(2**58, 2**63 - 1)))
def test_sorting_and_numbering_agree_with_numpys(values):
    keys = np.array(values, np.int64)
    assert stable_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()
    for ours, theirs in zip(numbered(keys), np.unique(keys, return_inverse=True), strict=True):
        assert ours.tolist() == theirs.tolist()
