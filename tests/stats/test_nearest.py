import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagwright.stats.nearest import highest


@given(st.integers(1, 20_000), st.integers(1, 12), st.sampled_from([3, 10**6]))
def test_the_highest_values_are_those_that_sorting_finds(width, count, distinct):
    values, count = np.random.default_rng(width).integers(distinct, size=(3, width)), min(count, width)
    columns, found = highest(values, count)
    assert np.array_equal(np.sort(found), np.sort(values)[:, -count:])
    assert np.array_equal(np.take_along_axis(values, columns, 1), found)
    assert all(len(set(line)) == count for line in columns.tolist())
