"""Cells that a spreadsheet shows as text and never runs, and that read back as they were."""

import polars as pl

MISSING = ("", "NULL", "null", "None", "N/A", "n/a", "#N/A", "NA", "NaN", "nan", "NaT", r"\N")
"""How databases and data frames write an empty cell."""

_FORMULA_OR_PADDED = r"^[=+\-@\s]|\s$"


def _needs_mark(text: pl.Expr) -> pl.Expr:
    bare = text.str.strip_chars_start("'")
    return bare.str.contains(_FORMULA_OR_PADDED) | bare.is_in(MISSING[1:])


def guarded(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe, the spreadsheet's mark for text, before a cell that would be taken for more."""
    return pl.when(_needs_mark(text)).then("'" + text).otherwise(text)


def unguarded(cell: pl.Expr) -> pl.Expr:
    """The text in a cell, or null if it is empty."""
    text = cell.str.strip_chars()
    marked = cell.str.starts_with("'") & _needs_mark(cell)
    return pl.when(marked).then(cell.str.slice(1)).when(~text.is_in(MISSING)).then(text)
