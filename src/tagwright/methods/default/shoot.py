"""Evidence from the other asked photos of a shoot: one title that names the town speaks for them all."""

import numpy as np

from tagwright.methods.default.table import Table
from tagwright.photo import Array
from tagwright.stats.ragged import numbered, pair

_SHARED = (
    *("fact.gps", "fact.text", "text.title", "own.title", "crowd.title.mean", "crowd.words.sharp"),
    *("own.ridge_time", "own.twin", "picture.blend", "picture.unusual"),
)


def fill_shoot(table: Table, shoots: Array) -> None:
    """How far the shoot's mean and best lie above the photo's own signal. `shoots` are by asked photo."""
    sizes = np.bincount(shoots)[shoots]
    if sizes.max() == 1:
        return
    table.of_photos["shoot.size"] = np.log(np.minimum(sizes, 30))
    _, word = numbered(pair(shoots[table.rows], table.columns))
    for name in filter(table.signals.__contains__, _SHARED):
        own = table[name]
        table[f"shoot.{name}.mean"] = table.total(word, own)[word] / sizes[table.rows] - own
        table[f"shoot.{name}.best"] = (table.highest(word, own)[word] - own) * (sizes[table.rows] > 1)
