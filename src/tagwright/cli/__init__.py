"""The command line. Its modules import the rest of the package only inside a command."""

import gc
import sys
from io import TextIOWrapper
from typing import NoReturn, cast

from tagwright.cli.app import app
from tagwright.cli.console import say
from tagwright.errors import TagwrightError, UsageError


def main() -> None:
    """Run a command. The one place where errors become exit codes."""
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    gc.set_threshold(200_000)  # modules, photos and suggestions are many small objects, and few are garbage
    try:
        app(prog_name="tagwright")
    except UsageError as error:
        _fail(str(error), 2)
    except TagwrightError as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, code: int) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(code)
