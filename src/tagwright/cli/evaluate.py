import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.closed import OnlyTags, TopTags, closed_vocabulary
from tagwright.cli.console import say, show_table, workspace


def _protocol_names() -> list[str]:
    from tagwright.evaluation.protocols import NAMES

    return list(NAMES)


def evaluate(
    source: o.Source,
    test: Annotated[
        Path | None, Option(metavar="TABLE", help="Train on all of SOURCE and predict these photos.")
    ] = None,
    protocol: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="new-shoot, next-photo, assisted, time, users or folds. By default, one that suits SOURCE.",
            autocompletion=_protocol_names,
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A method to score, or `all`. May be repeated.",
            autocompletion=o.method_names,
        ),
    ] = None,
    format: Annotated[Literal["table", "json"], Option(help="How to print the figures.")] = "table",
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page with charts and sample photos.")
    ] = None,
    folds: Annotated[int | None, Option(min=2, metavar="K", help="Use K folds instead of four.")] = None,
    sample: Annotated[int | None, Option(min=1, metavar="N", help="Test on about N photos at most.")] = None,
    synonyms: Annotated[bool, Option("--synonyms", help="Also score with WordNet's synonyms.")] = False,
    wordnet: Annotated[Path, Option(metavar="DIR", help="Where WordNet is.")] = Path("/usr/share/wordnet"),
    top_tags: TopTags = None,
    only_tags: OnlyTags = None,
    challenge: Annotated[
        Path | None, Option(metavar="FILE", help="Run PROMPT's protocol, given its challenge's truth file.")
    ] = None,
    no_privacy: Annotated[
        bool, Option("--no-privacy", help="Let any user's tag reach any other, as the papers do.")
    ] = False,
    vocabulary: o.Vocabulary = None,
    catalog: o.Catalog = None,
    encoder: o.Encoder = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Score methods on photos whose keywords are held back."""
    import tagwright

    only = closed_vocabulary(top_tags, only_tags)
    with workspace(encoder, vocabulary, catalog, scheduler) as space:
        evaluation = tagwright.evaluate(
            source,
            test=test,
            protocol=protocol or ("folds" if folds else None),
            methods=method or ["default"],
            folds=folds or 4,
            sample=sample,
            only=only,
            challenge=challenge,
            wordnet=wordnet if synonyms else None,
            private=not no_privacy,
            report=report,
            workspace=space,
        )
    if format == "json":
        print(json.dumps(evaluation.to_json(), indent=2))
    else:
        print(evaluation.summary)
        for table in evaluation.tables():
            print()
            show_table(table.headers, table.rows, table.title)
    if report:
        say(f"Wrote {report}")
