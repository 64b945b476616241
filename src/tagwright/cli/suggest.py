import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.console import say, show_table, workspace

if TYPE_CHECKING:
    from tagwright.formats.tables import Line

_PAGE_ROWS = 100_000


def suggest(
    source: o.Source,
    k: o.K = 5,
    complete: o.All = False,
    within: o.Within = None,
    min_score: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Leave out suggestions that score less.")
    ] = 0,
    format: Annotated[Literal["table", "jsonl", "csv"], Option(help="The last two suit `apply --from`.")] = (
        "table"
    ),
    model: o.Model = None,
    method: o.Method = "default",
    vocabulary: o.Vocabulary = None,
    catalog: o.Catalog = None,
    encoder: o.Encoder = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Suggest keywords for the photos that have none."""
    import tagwright
    from tagwright.formats.tables import write_lines

    with workspace(encoder, vocabulary, catalog, scheduler) as space:
        lines = tagwright.suggest(
            source,
            k=k,
            complete=complete,
            within=within,
            min_score=min_score,
            model=model,
            method=method,
            workspace=space,
        )
        first = list(islice(lines, 1))
        if not first:
            say(
                "Found no photo."
                if complete
                else "Found no photo without keywords. --all completes any others."
            )
        if format != "table":
            write_lines(chain(first, lines), sys.stdout, format)
            return
        rows = _rows(chain(first, lines))
        while page := list(islice(rows, _PAGE_ROWS)):
            show_table(("Photo", "Keyword", "Score", "Why"), page)


def _rows(lines: Iterable["Line"]) -> Iterator[tuple[str, str, str, str]]:
    for line in lines:
        if not line.suggestions:
            yield line.id, "", "", "no suggestion"
        for rank, each in enumerate(line.suggestions):
            keyword = f"{each.tag} (new)" if each.new else each.tag
            yield "" if rank else line.id, keyword, f"{each.score:.2f}", each.why
