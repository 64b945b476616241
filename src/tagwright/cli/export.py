import sys
from typing import Annotated, Literal

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.console import workspace
from tagwright.errors import UsageError


def export(
    source: o.Source,
    format: Annotated[Literal["jsonl", "csv", "parquet"], Option(help="The table's format.")] = "jsonl",
    catalog: o.Catalog = None,
) -> None:
    """Print what was read, as a photo table. Needs no model."""
    import tagwright

    if format == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet is not text; send it to a file with > photos.parquet")
    with workspace(catalog=catalog) as space:
        tagwright.export(source, sys.stdout.buffer, format=format, workspace=space)
