"""Dataclasses of arrays, as named arrays and on disk."""

import mmap
import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import IO, Any, TypeVar, get_type_hints

import numpy as np

from tagwright.photo import Array

_Record = TypeVar("_Record")


def flatten(record: Any, prefix: str = "") -> dict[str, Array]:
    """The arrays in a dataclass and in those nested in it, by dotted name."""
    arrays: dict[str, Array] = {}
    for column in fields(record):
        value, name = getattr(record, column.name), prefix + column.name
        arrays.update(flatten(value, f"{name}.") if is_dataclass(value) else {name: value})
    return arrays


def unflatten(kind: type[_Record], arrays: Mapping[str, Array], prefix: str = "") -> _Record:
    values = {
        name: unflatten(hint, arrays, f"{prefix}{name}.") if is_dataclass(hint) else arrays[prefix + name]  # type: ignore[arg-type]
        for name, hint in get_type_hints(kind).items()
    }
    return kind(**values)


def spool(parts: Iterable[Mapping[str, Array]], folder: Path) -> dict[str, Array]:
    """Join flattened parts end to end in nameless files, and map them. Offsets are made to run on."""
    files: dict[str, IO[bytes]] = {}
    samples: dict[str, Array] = {}
    ends: dict[str, int] = {}
    for part in parts:
        for name, array in part.items():
            if name.endswith(".offsets"):
                array = array[1:] + ends[name] if name in ends else array
                ends[name] = array[-1] if len(array) else ends[name]
            if name not in files:
                files[name] = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            if len(array) or name not in samples:
                samples[name] = array[:0].copy()
            files[name].write(np.ascontiguousarray(array).data)
    return {name: _mapped(file, samples[name]) for name, file in files.items()}


def preload(arrays: Collection[Array]) -> None:
    """Read mapped arrays into memory, unless they would take over half of it."""
    memory = os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE if hasattr(os, "sysconf") else 0
    if 2 * sum(array.nbytes for array in arrays) <= memory:
        for array in arrays:
            array.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE].sum()


def release(arrays: Iterable[Array]) -> None:
    """Give back the memory behind mapped arrays. They stay readable."""
    for array in arrays:
        owner: Any = array
        while isinstance(owner, np.ndarray) and not isinstance(owner.base, mmap.mmap):
            owner = owner.base
        # A copy-on-write map would lose its changes.
        if isinstance(owner, np.memmap) and owner.mode != "c" and hasattr(mmap, "MADV_DONTNEED"):
            mapping: Any = owner.base
            mapping.madvise(mmap.MADV_DONTNEED)


def _mapped(file: IO[bytes], sample: Array) -> Array:
    with file:
        file.flush()
        if not file.tell():
            return sample
        return np.asarray(np.memmap(file, sample.dtype, "r")).reshape(-1, *sample.shape[1:])
