import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pytest import approx
from scipy.sparse import csr_array

from tagwright.stats.sparse import Packed, paired_dots, strongest, unit_rows

matrices = arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 1, 2, 3]))


@given(matrices, st.integers(1, 4))
def test_strongest_keeps_each_rows_highest(dense, count):
    found = strongest(csr_array(dense), count).toarray()
    assert ((found == 0) | (found == dense)).all()
    assert (np.count_nonzero(found, axis=1) <= count).all()
    assert np.array_equal(np.sort(found)[:, -count:], np.sort(dense)[:, -count:])


@given(matrices)
def test_paired_dots_of_unit_rows_are_cosines(dense):
    units = Packed.of(unit_rows(csr_array(dense))).matrix()
    first, second = np.divmod(np.arange(len(dense)), len(dense))
    expected = dense / np.maximum(np.linalg.norm(dense, axis=1, keepdims=True), 1e-9)
    assert paired_dots(units[[0]], first, units, second) == approx(expected @ expected[0], abs=1e-6)
