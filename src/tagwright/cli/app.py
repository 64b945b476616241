"""The list of commands."""

from importlib import import_module
from typing import Annotated

import typer

app = typer.Typer(
    help="Learns how you keyword photos, and keywords the next ones in your own words.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("tagwright", version("tagwright"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None: ...


for name in ("suggest", "review", "apply", "undo", "index", "export", "rules", "train", "evaluate", "serve"):
    app.command()(getattr(import_module(f"tagwright.cli.{name}"), name))
