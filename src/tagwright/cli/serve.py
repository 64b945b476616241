"""`tagwright serve`"""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli.console import say


def serve(
    model: Annotated[Path, Option("--model", metavar="DIR", help="A model saved by `train`.")],
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any address but loopback needs an API key.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    workers: Annotated[int, Option(min=1, metavar="N", help="Processes, which share the model.")] = 2,
    feedback: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where feedback is kept. By default, in the data directory."),
    ] = None,
    api_key: Annotated[
        str | None,
        Option(envvar="TAGWRIGHT_API_KEY", metavar="KEY", help="Safer set as TAGWRIGHT_API_KEY."),
    ] = None,
) -> None:
    """Serve a model over HTTP, as a back end for a platform's own servers."""
    # Requests are small, so thread pools only add latency; --workers spreads the load. Read at import.
    for variable in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from tagwright.api.feedback import default_feedback
    from tagwright.api.workspace import Workspace
    from tagwright.web.service.server import Service, run

    workspace = Workspace()
    feedback = feedback or default_feedback(workspace.home, model)
    service = Service(model.absolute(), feedback.absolute(), workspace, host, (api_key or "").strip() or None)

    def announce(address: str) -> None:
        say(f"Feedback is kept in {feedback}")
        print(f"Serving at {address} (docs at {address}/docs)", flush=True)

    run(service, port, workers, announce)
