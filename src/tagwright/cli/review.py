import os
from typing import Annotated

from typer import Option

from tagwright.cli import options as o
from tagwright.cli.console import count, say, workspace


def review(
    folder: o.Folder,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    vocabulary: o.Vocabulary = None,
    catalog: o.Catalog = None,
    encoder: o.Encoder = None,
) -> None:
    """Look at suggestions in your browser, and accept or reject them."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its waiting threads would take the browser's core
    from tagwright.web.review.server import run
    from tagwright.web.review.session import Session

    def announce(address: str) -> None:
        print(address, flush=True)
        say("The review app is at that address, on this computer only. Ctrl-C stops it.")

    with workspace(encoder, vocabulary, catalog) as space:
        session = Session(folder, space)
        run(session, port, not no_browser, announce)
    if pending := session.pending():
        say(f"Keywords for {count(pending, 'photo')} are stored, and not yet written to files.")
