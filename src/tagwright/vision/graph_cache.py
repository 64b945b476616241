"""Graphs are built from the weights once, and kept."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.progress import Progress

GRAPH_VERSION = 1
"""Raise this when the code that builds a graph, or the shipped calibration, changes."""


@dataclass(frozen=True)
class GraphCache:
    folder: Path
    progress: Progress

    def get(self, name: str, build: Callable[[], bytes]) -> Path:
        """The graph's file. It appears whole or not at all, and one process builds it while others wait."""
        path = self.folder / f"{name}.{GRAPH_VERSION}.onnx"
        if path.exists():
            return path
        from filelock import FileLock

        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    self._write(path, build())
        except OSError as error:
            raise TagwrightError(
                f"Cannot keep the encoder in {self.folder}: {error.strerror}. It needs a writable folder with 1 GB free."
            ) from error
        return path

    def _write(self, path: Path, graph: bytes) -> None:
        partial = path.with_suffix(".partial")
        try:
            with partial.open("wb") as file:
                file.write(graph)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
