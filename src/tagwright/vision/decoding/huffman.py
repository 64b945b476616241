"""Finds each block's first coefficient in a JPEG scan, and skips the other 63 (ITU T.81, annexes C and F).

A step is `bits + 256 * coefficients`: what some codes take up with their values, and what they stand for.
Numba compiles the loops, and checks no index.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from numba import njit

Array: TypeAlias = npt.NDArray[Any]  # `tagwright.photo` would load Polars into every decoder

PADDING = 512
"""Bytes after the file's end, for a block that overruns it: 64 steps of 31 bits at most."""

_BLOCK = 64
_LEAP_BITS = 13
_NOT_NEGATIVE = (1 << 48) - 1  # an index masked with this needs no code to count from the end
_FIRST_RESTART, _END_OF_IMAGE = 0xD0, 0xD9


def first_coefficients(
    scan: Array, tables: Sequence[tuple[bytes, bytes]], components: Array, units: int, interval: int
) -> Array:
    """By unit and block. Raises ValueError unless the blocks use up the scan exactly.

    `scan` ends in `PADDING`, and is overwritten. `tables` are each component's, for DC and for AC, and
    `components` are those of a unit's blocks. The coding starts afresh after each `interval` units.
    """
    dc, ac, leaps = map(np.stack, zip(*(_steps(*pair) for pair in tables), strict=True))
    found = np.empty((units, len(components)), np.int32)
    size = _unescape(scan)
    if not (size and _walk(scan, size, dc, ac, leaps, components, interval, found)):
        raise ValueError("the blocks do not fill the scan")
    return found


def _codes(table: bytes) -> tuple[Array, Array, Array]:
    """For any 16 bits, their first code: its length, the zeros that it stands for, and its value's width."""
    lengths, symbols = np.repeat(np.arange(1, 17), [*table[:16]]), np.array([*table[16:]], int)
    spans = 1 << 16 - lengths
    spans = np.append(spans, (1 << 16) - spans.sum())  # bits that start no code pass for a long zero
    return np.append(lengths, 16).repeat(spans), *np.divmod(np.append(symbols, 0).repeat(spans), 16)


@lru_cache(8)
def _steps(dc_table: bytes, ac_table: bytes) -> tuple[Array, Array, Array]:
    """By 16 bits: the DC step, with its value's width for `coefficients`, and the AC step. Then the leaps."""
    lengths, _, widths = _codes(dc_table)
    dc = lengths + widths + 256 * widths
    lengths, zeros, widths = _codes(ac_table)
    ac = lengths + widths + 256 * np.where((widths > 0) | (zeros == 15), zeros + 1, _BLOCK)
    return dc.astype(np.int16), ac.astype(np.int16), _leaps(ac, lengths).astype(np.int16)


def _leaps(ac: Array, lengths: Array) -> Array:
    """For any `_LEAP_BITS`, the sum of the steps whose codes lie within them, as far as a block's end."""
    bits = np.arange(1 << _LEAP_BITS) << 16 - _LEAP_BITS
    leaps, going = np.zeros_like(bits), np.ones(len(bits), bool)
    while going.any():
        ahead = bits << (leaps & 255) & 0xFFFF
        going &= (leaps & 255) + lengths[ahead] <= _LEAP_BITS
        going &= (leaps >> 8) + (ac[ahead] >> 8) % _BLOCK < _BLOCK
        leaps += going * ac[ahead]
        going &= leaps >> 8 < _BLOCK
    return np.where(leaps > 0, leaps, 256 * (_BLOCK - 1))  # this fits no block, so a single step is taken


@njit(inline="always")
def _bits_at(data: Array, position: int) -> int:
    """The next 57 or more, from the top of a 64-bit number."""
    word, at = 0, position >> 3 & _NOT_NEGATIVE
    for byte in range(8):
        word = word << 8 | data[at + byte]
    return word << (position & 7)


@njit(cache=True)
def _unescape(data: Array) -> int:
    """Drop restart markers, and the zero after each 0xFF. Returns the new size; 0 if the picture goes on."""
    at = size = 0
    while at < len(data) - PADDING:
        data[size & _NOT_NEGATIVE] = byte = data[at & _NOT_NEGATIVE]
        at, size = at + 1, size + 1
        if byte == 0xFF:
            marker = data[at]
            at, size = at + 1, size - (marker != 0)
            if marker != 0 and marker & 0xF8 != _FIRST_RESTART:
                return size if marker == _END_OF_IMAGE else 0
    return 0


@njit(cache=True)
def _walk(
    data: Array, size: int, dc: Array, ac: Array, leaps: Array, components: Array, interval: int, found: Array
) -> bool:
    position, latest = 0, np.zeros(len(dc), np.int64)
    for unit in range(len(found)):
        if unit % interval == 0:
            position, latest[:] = position + 7 & ~7, 0
        for block in range(len(components)):
            if position > 8 * size:
                return False
            component, bits = components[block] & _NOT_NEGATIVE, _bits_at(data, position)
            step = dc[component, bits >> 48 & 0xFFFF]
            used, ones = step & 31, (1 << (step >> 8)) - 1
            change = bits >> 64 - used & ones
            latest[component] += change if 2 * change > ones else change - ones
            found[unit, block] = latest[component]
            position, bits, done = position + used, bits << used, 1
            while done < _BLOCK:
                step = leaps[component, bits >> 64 - _LEAP_BITS & (1 << _LEAP_BITS) - 1]
                if done + (step >> 8 & _BLOCK - 1) >= _BLOCK:
                    step = ac[component, bits >> 48 & 0xFFFF]
                # Read from before the step, so that the read need not wait for the look-up.
                bits = _bits_at(data, position) << (step & 63)
                position, done = position + (step & 63), done + (step >> 8)
    return position + 7 >> 3 == size
