"""Row by row work on SciPy's sparse matrices."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, best_in_rows, offsets_of, pair


@dataclass(frozen=True)
class Packed:
    """A sparse matrix as plain arrays, which a model can save and map."""

    starts: Array
    columns: Array
    values: Array
    shape: Array

    @classmethod
    def of(cls, matrix: csr_array) -> Self:
        index = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
        starts, columns = matrix.indptr.astype(index, copy=False), matrix.indices.astype(index, copy=False)
        return cls(starts, columns, matrix.data, np.array(matrix.shape))

    def matrix(self) -> csr_array:
        return csr_array((self.values, self.columns, self.starts), tuple(self.shape))


def incidence(lists: Ragged, width: int, values: Array | None = None) -> csr_array:
    """A row for each list, with `values` or ones in the columns that it names."""
    values = np.ones(len(lists.values), np.float32) if values is None else values
    return csr_array((values, lists.values, lists.offsets), (len(lists), width))


def rows_of(matrix: csr_array) -> Array:
    """The row of each entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def keys_of(matrix: csr_array) -> Array:
    """Each entry's row and column as one key."""
    return pair(rows_of(matrix), matrix.indices)


def with_values(matrix: csr_array, values: Array) -> csr_array:
    return csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def keep(matrix: csr_array, wanted: Array) -> csr_array:
    starts = offsets_of(wanted)[matrix.indptr]
    return csr_array((matrix.data[wanted], matrix.indices[wanted], starts), matrix.shape)


def strongest(matrix: csr_array, count: int) -> csr_array:
    """Each row's `count` highest entries. None is negative; of equal ones, the first stays."""
    wanted = np.zeros(matrix.nnz, bool)
    wanted[best_in_rows(rows_of(matrix), matrix.data, count)] = True
    return keep(matrix, wanted)


def unit_rows(matrix: csr_array) -> csr_array:
    rows, values = rows_of(matrix), matrix.data.astype(np.float32)
    lengths = np.sqrt(np.bincount(rows, values**2)).astype(np.float32)
    return with_values(matrix, values / lengths[rows])


def scaled(matrix: csr_array) -> csr_array:
    """Each row stretched so that its highest entry is 1, and zero or any lower entry is just above 0."""
    rows, values = rows_of(matrix), matrix.data.astype(np.float64)
    low, high = np.zeros(matrix.shape[0]), np.full(matrix.shape[0], -np.inf)
    np.minimum.at(low, rows, values)
    np.maximum.at(high, rows, values)
    return with_values(matrix, (values - low[rows] + 1e-9) / ((high - low)[rows] + 1e-9))


def paired_dots(few: csr_array, few_rows: Array, many: csr_array, many_rows: Array) -> Array:
    """The dot product of each pair of rows. Its cost does not depend on the size of `many`."""
    columns, local = np.unique(few.indices, return_inverse=True)
    dense = np.zeros((few.shape[0], len(columns) + 1), np.float32)
    dense[rows_of(few), local + 1] = few.data
    place = np.zeros(few.shape[1], np.int32)
    place[columns] = np.arange(1, len(columns) + 1)
    taken = many[many_rows]
    at = place.take(taken.indices)
    at += np.repeat((few_rows * dense.shape[1]).astype(np.int32), np.diff(taken.indptr))
    return np.asarray(csr_array((taken.data, at, taken.indptr), (len(few_rows), dense.size)) @ dense.ravel())
