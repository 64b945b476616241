"""The options that close the vocabulary, for `train` and `evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.errors import UsageError

TopTags = Annotated[int | None, Option(min=1, metavar="N", help="Use only the N most used tags.")]
OnlyTags = Annotated[Path | None, Option(metavar="FILE", help="Use only these tags, one a line.")]


def closed_vocabulary(top_tags: int | None, only_tags: Path | None) -> list[str] | int | None:
    if only_tags is None:
        return top_tags
    if top_tags:
        raise UsageError("give --top-tags or --only-tags, not both")
    from tagwright.formats.keyword_list import read_keyword_list

    return list(read_keyword_list(only_tags))
