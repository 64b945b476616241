"""What every encoder does: files and uploads in, unit vectors out."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np

from tagwright.errors import FileError, UsageError
from tagwright.keywords import Keyword, leaf
from tagwright.photo import Array
from tagwright.progress import SILENT, Progress
from tagwright.vision.checkpoint import Checkpoint
from tagwright.vision.decoding.pool import WORKERS, Decoders
from tagwright.vision.networks import Networks
from tagwright.vision.runtimes import Network

T = TypeVar("T")

SIDE = 224
"""Both networks see the whole frame, squeezed to this many pixels a side."""
KEYWORD_PROMPT = "this is a photo of {}."


def unit(vectors: Array) -> Array:
    """Scale each row to length one."""
    vectors = vectors.astype(np.float32, copy=False)
    lengths: Array = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)


class Encoder:
    """Safe from several threads. A pickled copy loads its own networks and reports no progress."""

    name: ClassVar[str]
    dimensions: ClassVar[int]
    checkpoint: ClassVar[Checkpoint]
    reads_text: ClassVar[bool] = False

    def __init__(self, cache: Path, exact: bool = False, progress: Progress = SILENT) -> None:
        self._cache = cache
        self._exact = exact
        self._progress = progress
        self._folder = cache / "encoders" / self.id
        self._networks = Networks(self._folder, progress)
        self._loaded: dict[Callable[[], Any], Any] = {}
        self._loading = threading.RLock()

    def __reduce__(self) -> tuple[type["Encoder"], tuple[Path, bool]]:
        return type(self), (self._cache, self._exact)

    @property
    def id(self) -> str:
        """Only vectors with the same id may be compared."""
        return f"{self.name}@{self.checkpoint.revision[:8]}"

    @property
    def runtime(self) -> str:
        """What embeds pictures on this machine, in words."""
        return self._once(self._picture_network).description

    def embed_files(self, paths: Iterable[str | Path]) -> Iterator[Array | FileError]:
        """A vector, or the reason for none, for each path in order. Works a few files ahead."""
        return self._each_file(paths, self._vector)

    def embed_bytes(self, data: bytes) -> Array:
        """The vector of an uploaded file. Nothing that the data names is opened."""
        return self._vector(self._once(self._picture_network), Decoders().squares(data, SIDE))

    def embed_texts(self, texts: Sequence[str]) -> Array:
        """One row a text, comparable with pictures' vectors. Letter case is ignored."""
        raise UsageError(f"The {self.name} encoder cannot match words to pictures. Use siglip2.")

    def embed_keywords(self, keywords: Sequence[Keyword]) -> Array:
        return self.embed_texts([KEYWORD_PROMPT.format(leaf(keyword)) for keyword in keywords])

    def _picture_network(self) -> Network:
        """Takes `pixels`; its first output is the vector."""
        raise NotImplementedError

    def _once(self, load: Callable[[], T]) -> T:
        if load not in self._loaded:
            with self._loading:
                if load not in self._loaded:
                    self._loaded[load] = load()
        return self._loaded[load]  # type: ignore[no-any-return]

    @staticmethod
    def _vector(network: Network, frames: Array) -> Array:
        return unit(sum(unit(network.run(pixels=frame[None])[0].ravel()) for frame in frames))  # type: ignore[arg-type]

    def _each_file(
        self, paths: Iterable[str | Path], compute: Callable[[Network, Array], T]
    ) -> Iterator[T | FileError]:
        """Each thread sees one file through, so decoding and the network share the cores as they need."""
        decoders, threads = Decoders(), ThreadPoolExecutor(2 * WORKERS, "embed")

        def work(network: Network, path: str | Path) -> T | FileError:
            try:
                return compute(network, decoders.squares(path, SIDE))
            except FileError as error:
                return error

        jobs = (threads.submit(work, self._once(self._picture_network), path) for path in paths)
        try:
            ahead: deque[Future[T | FileError]] = deque(islice(jobs, 8 * WORKERS))
            while ahead:
                yield ahead.popleft().result()
                ahead.extend(islice(jobs, 1))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            decoders.abandon()
