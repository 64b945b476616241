"""Evidence from the tags that a photo already has, one by one: what its owner puts with each, or never."""

import numpy as np

from tagwright.methods.default.own import Ballots
from tagwright.methods.default.past import Past
from tagwright.methods.default.table import Table
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, find, look_up, pair

_TAGS_READ = 8


def fill_company(table: Table, given: Ragged, past: Past, ballots: Ballots, balance: Array) -> None:
    """`given` are the asked photos' tags, and `balance` is by link."""
    if not len(given.values) or not len(past.photos.tags.values):
        return
    links, tags = past.links, past.photos.tags
    had, lengths, ends = np.sort(pair(tags.rows, tags.values)), given.lengths[links.rows], given.offsets[1:]
    having = np.zeros((len(balance), min(_TAGS_READ, given.lengths.max())), np.float32)
    for slot, column in enumerate(having.T):
        at = np.flatnonzero(lengths > slot)
        tag = given.values[ends[links.rows[at]] - 1 - slot]
        column[at] = balance[at] * (find(had, pair(links.values[at], tag)) >= 0)
    cells = ballots.cells_of(table)
    together, uses = look_up(ballots.count(having), cells), links.sums(having)[table.rows]
    table["company.best"] = (together / (uses + 0.5)).max(axis=1)
    table["company.worst"] = ((together + 0.3) / (uses + 0.3)).min(axis=1) * (together > 0).any(axis=1)
    table["company.never"] = np.log1p((uses * (together == 0)).max(axis=1)) * (cells >= 0)
