import numpy as np

from tagwright.photo import Photo


def to_photos(batch):
    """The inverse of `to_batch`."""
    for row in batch.iter_rows(named=True):
        row["visual_tags"] = [(tag["tag"], tag["score"]) for tag in row["visual_tags"]]
        row["vector"] = row["vector"] and np.array(row["vector"], np.float32)
        yield Photo(**{name: tuple(cell) if isinstance(cell, list) else cell for name, cell in row.items()})
