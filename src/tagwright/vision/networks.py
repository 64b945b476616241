"""Chooses what runs a graph on this machine. Graphs are built and checked once, and kept."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tagwright.durable import flush_file
from tagwright.errors import TagwrightError
from tagwright.progress import Progress
from tagwright.vision import runtimes
from tagwright.vision.runtimes import Network, OnnxRuntime, OpenVino

T = TypeVar("T")

GRAPH_VERSION = 3
"""Raise this when the code that builds a graph, or the shipped calibration, changes."""
_REFUSED = b""
"""Kept in place of a graph that failed its check."""


@dataclass(frozen=True)
class Recipe:
    """How to build one network's ONNX graph."""

    name: str
    floats: Callable[[], bytes]
    int8: Callable[[], bytes] | None = None
    is_faithful: Callable[[Network], bool] | None = None
    """Without a check, nothing below float32 is tried."""


@dataclass(frozen=True)
class Networks:
    folder: Path
    progress: Progress

    def quickest(self, recipe: Recipe) -> Network:
        """A GPU; else on x86 the narrowest numbers that give the right vectors here; else plain floats."""
        if runtimes.gpu_installed() or not runtimes.suits_openvino():
            portable = self._kept(f"{recipe.name}.{GRAPH_VERSION}.onnx", recipe.floats, OnnxRuntime)
            if portable.on_gpu or not runtimes.suits_openvino():
                return portable
        choices = [("int8", recipe.int8), ("bfloat16", recipe.floats)] if recipe.is_faithful else []
        for numbers, build in [*choices, ("float32", recipe.floats)]:
            if build and OpenVino.offers(numbers) and (network := self._checked(recipe, numbers, build)):
                return network
        raise TagwrightError(
            "The encoder gives wrong vectors even in float32, so its download is probably damaged. "
            f"Delete it from the Hugging Face cache, delete {self.folder}, and run again."
        )

    def _checked(self, recipe: Recipe, numbers: str, build: Callable[[], bytes]) -> Network | None:
        def compile_and_check() -> bytes:
            graph = build()
            try:
                network = OpenVino.compile(graph, numbers)
                if recipe.is_faithful is None or recipe.is_faithful(network):
                    return network.export()
            except RuntimeError:  # such as a kernel that this CPU lacks
                if numbers == "float32":
                    raise
            self.progress.note(f"The encoder failed its check in {numbers} on this CPU, so that is not used.")
            return _REFUSED

        def restore(path: Path) -> Network | None:
            return OpenVino.restore(path, numbers) if path.stat().st_size > len(_REFUSED) else None

        name = f"{recipe.name}-{numbers}.{GRAPH_VERSION}.{OpenVino.machine()}.blob"
        return self._kept(name, compile_and_check, restore)

    def _kept(self, name: str, build: Callable[[], bytes], load: Callable[[Path], T]) -> T:
        path = self.folder / name
        if damaged := path.exists():
            with suppress(Exception):  # each runtime has its own errors for a damaged file
                return load(path)
        self._write(path, build, replace=damaged)
        return load(path)

    def _write(self, path: Path, build: Callable[[], bytes], *, replace: bool) -> None:
        """The file appears whole or not at all, and one process builds it while others wait."""
        from filelock import FileLock

        partial = path.with_suffix(".partial")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self.progress.task("Preparing the encoder", 1, "graph"), FileLock(path.with_suffix(".lock")):
                if replace or not path.exists():
                    with partial.open("wb") as file:
                        file.write(build())
                        flush_file(file)
                    partial.replace(path)
        except OSError as error:
            raise TagwrightError(
                f"Cannot keep the encoder in {self.folder}: {error.strerror}. "
                "It needs a writable folder with 1 GB free."
            ) from error
