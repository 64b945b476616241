from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.closed import OnlyTags, TopTags, closed_vocabulary
from tagwright.cli.console import count, inert, workspace


def train(
    source: o.Source,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to save the model.")],
    method: o.Method = "default",
    top_tags: TopTags = None,
    only_tags: OnlyTags = None,
    feedback: Annotated[
        Path | None,
        Option(metavar="FILE", help="The store of `serve --feedback`, whose deleted users are left out."),
    ] = None,
    catalog: o.Catalog = None,
    encoder: o.Encoder = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Learn from the tagged photos and save the model."""
    import tagwright

    only = closed_vocabulary(top_tags, only_tags)
    with workspace(encoder, catalog=catalog, scheduler=scheduler) as space:
        done = tagwright.train(source, output, method=method, only=only, feedback=feedback, workspace=space)
    learned = f"{count(done.tags, 'tag')} from {count(done.photos, 'photo')} by {count(done.users, 'user')}"
    print(inert(f"Learned {learned}; saved in {output}"))
