"""YFCC100M's autotags file, `id<TAB>dune:0.51,fog:0.86`, joined to photos in any order."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from tagwright.errors import FileError
from tagwright.formats.tables.cells import labels
from tagwright.formats.tables.text import Lines, Reject, chunks
from tagwright.formats.tables.yfcc import decoded
from tagwright.partitions import PARTITION_ROWS
from tagwright.photo import Batch


class Autotags:
    """The lines lie unpacked in a nameless temporary file. Memory holds 16 bytes a photo, to find them."""

    def __init__(self, path: Path, files: Iterable[tuple[Lines, Reject]]) -> None:
        keys, starts = [], []
        with tempfile.TemporaryFile() as file:
            for kept in _labelled(files):
                sizes = kept.str.len_bytes().cast(pl.Int64).to_numpy()
                keys.append(kept.str.extract(r"^([^\t]+)").hash().to_numpy())
                starts.append(file.tell() + np.cumsum(sizes) - sizes)
                file.write(kept.str.join("").item().encode())
            if not file.tell():
                raise FileError(path, "holds no autotags")
            file.flush()
            self._text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._keys = np.concatenate(keys)
        keys.clear()
        order = np.argsort(self._keys)
        self._keys.sort()
        self._starts = np.concatenate(starts)[order]

    def joined(self, batch: Batch) -> Batch:
        """The photos with their autotags as visual tags."""
        keys = batch["id"].hash().to_numpy()
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        starts = np.unique(self._starts[places[self._keys[places] == keys]]).tolist()
        lines = [self._text[start : self._text.find(b"\n", start)].decode() for start in starts]
        if hasattr(mmap, "MADV_DONTNEED"):
            self._text.madvise(mmap.MADV_DONTNEED)
        found = pl.Series(lines, dtype=pl.String).str.splitn("\t", 2).struct.rename_fields(["id", "autotags"])
        table = found.struct.unnest()
        table = table.with_columns(autotags=labels(decoded(table["autotags"])))
        batch = batch.join(table, on="id", how="left", maintain_order="left")
        return batch.with_columns(visual_tags=pl.coalesce("autotags", "visual_tags")).drop("autotags")


def _labelled(files: Iterable[tuple[Lines, Reject]]) -> Iterator[pl.Series]:
    """The sound lines that have labels, each with a newline."""
    sound = pl.col("text").str.contains(r"^[^\t]+(\t([^\t,:]+:[\d.]+,?)*)?$")
    for lines, reject in files:
        for numbers, texts in chunks(lines, PARTITION_ROWS):
            chunk = pl.DataFrame({"number": numbers, "text": texts})
            for number in chunk.filter(~sound)["number"]:
                reject(number, "is not an id, a tab, and labels such as dune:0.51,fog:0.86")
            yield chunk.filter(sound & pl.col("text").str.contains("\t."))["text"] + "\n"
