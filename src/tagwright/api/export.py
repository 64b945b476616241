"""What was read from a source, as a photo table."""

from typing import BinaryIO, Literal

from tagwright.api.sources import open_source
from tagwright.api.workspace import StrPath, Workspace
from tagwright.formats.tables import write_table


def export(
    source: StrPath,
    out: BinaryIO,
    *,
    format: Literal["jsonl", "csv", "parquet"] = "jsonl",
    workspace: Workspace | None = None,
) -> None:
    write_table(open_source(source, workspace or Workspace()).stream(), out, format)
