"""A lesson is one query put to a model, with the signals that it gathered and which candidates were right."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tagwright.keywords import fold, leaf
from tagwright.methods import Model
from tagwright.methods.base import Query
from tagwright.methods.default.evidence import Evidence
from tagwright.methods.default.spelling import Spelling
from tagwright.methods.default.table import Table, coined_column
from tagwright.photo import Batch
from tagwright.stats.ragged import pair
from tagwright.stats.text import terms_of


@dataclass(frozen=True)
class Lesson:
    situation: str
    table: Table
    right: np.ndarray


def lesson(situation: str, model: Model, photos: Batch, given: list[list[str]] | None = None) -> Lesson:
    """Asks about tagged photos as if they had no tags, or only the `given` ones."""
    truth = [{*map(fold, tags)} for tags in photos["tags"].to_list()]
    asked = photos.with_columns(tags=pl.Series(given or [[]] * len(photos), dtype=pl.List(pl.String)))
    query, histories = Query.of(asked, model.histories, k=5)
    evidence = Evidence(model.method.known, query, histories)
    table, spell = evidence.table, Spelling(model.method.known, evidence)

    rows = np.repeat(np.arange(len(truth)), [len(tags) for tags in truth])
    words = [word for tags in truth for word in tags]
    tags = np.array([histories.vocabulary.ids.get(word, -1) for word in words])
    right = np.isin(table.keys, pair(rows[tags >= 0], tags[tags >= 0]))
    for at in table.find(rows, coined_column(terms_of([*map(leaf, words)]))):
        if at >= 0:
            right[at] = fold(spell(at)) in truth[table.rows[at]]
    return Lesson(situation, table, right)
