"""Photo tables and suggestion lines, read as people save them and written so that they read back."""

from tagwright.formats.tables.lines import Line, read_lines, write_lines
from tagwright.formats.tables.parquet import spill
from tagwright.formats.tables.reading import is_table, read_batch, read_table
from tagwright.formats.tables.writing import write_table
from tagwright.formats.tables.yfcc import read_challenge

__all__ = [
    "Line",
    "is_table",
    "read_batch",
    "read_challenge",
    "read_lines",
    "read_table",
    "spill",
    "write_lines",
    "write_table",
]
