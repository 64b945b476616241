"""The measures of both papers, and of whether a high score can be trusted."""

import polars as pl

from tagwright.evaluation.intervals import Estimate, ratios
from tagwright.evaluation.matching import Synonyms, hits
from tagwright.evaluation.running import TOP
from tagwright.evaluation.split import Split

CONFIDENT = 0.8


def score(answers: pl.DataFrame, split: Split, synonyms: Synonyms | None = None) -> dict[str, Estimate]:
    """Measures by name. Those at K are means over photos; the others are pooled over (photo, tag) pairs."""
    found = [hits(tags, truth, synonyms) for tags, truth in answers.select("tags", "truth").iter_rows()]
    answers = answers.with_columns(hits=pl.Series(found, dtype=pl.List(pl.Boolean)))
    one, true = pl.lit(1), pl.col("truth").list.len().cast(pl.Int64)

    measures: dict[str, tuple[pl.Expr, pl.Expr]] = {}
    for k in range(1, TOP + 1):
        right = _right(k)
        measures |= {f"P@{k}": (right / k, one), f"R@{k}": (right / true, one), f"Acc@{k}": (right > 0, one)}

    right = _right(TOP)
    wrong, missed = pl.col("tags").list.len() - right, true - right
    negatives = pl.max_horizontal(split.tags - true, wrong)  # a method may coin words that no photo has
    confident = pl.col("scores").list.eval(pl.element() >= CONFIDENT).list.sum()
    measures |= {
        "accuracy": (true + negatives - missed - wrong, true + negatives),
        "detection_ratio": (right, true),
        "false_alarm_rate": (wrong, negatives),
        "search_ms": (pl.col("seconds") * 1000, one),
        "confident_right": (pl.col("hits").list.head(confident).list.sum(), confident),
        "confident_per_photo": (confident, one),
    }
    if split.assisted:
        measures["never_typed"] = (true - pl.col("typed"), true)
    return ratios(answers, measures)


def _right(k: int) -> pl.Expr:
    return pl.col("hits").list.head(k).list.sum().cast(pl.Int64)
