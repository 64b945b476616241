"""Published weights: downloaded once, at a pinned revision, and read without loading them all."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.photo import Array
from tagwright.progress import Progress

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    sizes: Mapping[str, int]
    """Bytes in each file."""

    def fetch(self, progress: Progress) -> dict[str, Path]:
        """Each file's place in the Hugging Face cache. The network is used only if one is missing."""
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read by the native downloader
        from huggingface_hub import constants, try_to_load_from_cache

        constants.HF_HUB_DISABLE_TELEMETRY = True  # the caller may have imported the client before us
        found = {
            name: try_to_load_from_cache(self.repository, name, revision=self.revision) for name in self.sizes
        }
        paths = {name: Path(path) for name, path in found.items() if isinstance(path, str)}
        missing = [
            name for name in self.sizes if name not in paths or paths[name].stat().st_size != self.sizes[name]
        ]
        if missing:
            size = sum(self.sizes[name] for name in missing)
            progress.note(f"Downloading {self.repository} ({size / 1e6:,.0f} MB), needed only this once.")
            with progress.task("Downloading the encoder", size, "bytes") as advance:
                paths |= {name: self._download(name, advance, damaged=name in paths) for name in missing}
        return paths

    def tensors(self, progress: Progress) -> dict[str, Array]:
        """The float32 tensors, memory-mapped, so that a row of a large table costs one read."""
        data = np.memmap(self.fetch(progress)[WEIGHTS], np.uint8, "r").view(np.ndarray)
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        return {
            name: data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
            for name, entry in json.loads(data[8:start].tobytes()).items()
            if entry.get("dtype") == "F32"
        }

    def _download(self, name: str, advance: Callable[[int], None], *, damaged: bool) -> Path:
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        class Bar(tqdm):  # type: ignore[misc]
            """Having `update_transfer` tells the client to use one bar, not two."""

            def __init__(self, **options: Any) -> None:
                super().__init__(disable=True, total=options.get("total"))
                advance(options.get("initial", 0))

            def update(self, n: int = 1) -> None:
                advance(n)

            def update_transfer(self, *_: Any, **__: Any) -> None: ...

            set_transfer_postfix_str = update_transfer

        try:
            path = hf_hub_download(
                self.repository, name, revision=self.revision, force_download=damaged, tqdm_class=Bar
            )
        except Exception as error:  # each of the client's transports has its own errors
            raise TagwrightError(
                f"Could not download {self.repository}: {error.__cause__ or error}\n"
                "The first run needs a connection to huggingface.co and room on disk; later runs need no "
                "network. Check both and run again, or copy the Hugging Face cache from another machine."
            ) from error
        return Path(str(path))
