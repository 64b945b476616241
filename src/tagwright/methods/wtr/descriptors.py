"""Local descriptors from ResNet-18's convolution stages (eq. 1)."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import isqrt
from pathlib import Path

import numpy as np

from tagwright.errors import FileError
from tagwright.methods.base import Setting
from tagwright.photo import Array

REMEMBERED = 1_000
"""Pictures whose descriptors stay in memory, 200 KB each: an evaluation refits on the same ones."""
_GRID = 14
_AT_ONCE = 200

_Version = tuple[str, int, int]
_remembered: OrderedDict[_Version, list[Array]] = OrderedDict()
_remembering = threading.Lock()


class Describer:
    def __init__(self, setting: Setting) -> None:
        from tagwright.vision.resnet import ResNet18

        self._network = ResNet18(setting.cache, exact=False, progress=setting.progress)
        self._progress = setting.progress
        self._unreadable: set[_Version] = set()

    def describe(self, paths: Sequence[str]) -> Iterator[list[Array] | None]:
        """For each file, unit descriptors of stages two to four. One that cannot be read is reported."""
        for start in range(0, len(paths), _AT_ONCE):
            versions = [_version(path) for path in paths[start : start + _AT_ONCE]]
            with _remembering:
                found = {version: _remembered[version] for version in versions if version in _remembered}
            missing = [
                version for version in versions if version not in found and version not in self._unreadable
            ]
            results = self._network.local_descriptors(path for path, *_ in missing)
            for version, stages in zip(missing, results, strict=True):
                if isinstance(stages, FileError):
                    self._unreadable.add(version)
                    self._progress.skipped(stages)
                else:
                    found[version] = [_condensed(stage) for stage in stages[1:]]
            _remember(found)
            yield from map(found.get, versions)


def _version(path: str) -> _Version:
    with suppress(OSError):
        status = Path(path).stat()
        return path, status.st_size, status.st_mtime_ns
    return path, 0, 0


def _remember(found: dict[_Version, list[Array]]) -> None:
    with _remembering:
        _remembered.update(found)
        while len(_remembered) > REMEMBERED:
            _remembered.popitem(last=False)


def _condensed(stage: Array) -> Array:
    """Averaged down to a coarse grid, and scaled to length one."""
    side = isqrt(len(stage))
    grid = min(side, _GRID)
    cells = stage.reshape(grid, side // grid, grid, side // grid, -1).mean(axis=(1, 3)).reshape(grid**2, -1)
    return np.asarray(cells / (np.linalg.norm(cells, axis=1, keepdims=True) + 1e-9), np.float16)
