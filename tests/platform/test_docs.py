import os
import re
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from benchmarks.commands import TAGWRIGHT
from tagwright.photo import Photo, to_batch
from tests.platform.conftest import community

PAGE = Path(__file__).parents[2] / "docs" / "platforms.md"


def test_the_examples_for_platforms_run(tmp_path):
    to_batch(community()).write_parquet(tmp_path / "photos.parquet")
    to_batch([Photo("new", title="summit")]).write_parquet(tmp_path / "new.parquet")
    script = "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL))
    with socket.create_server(("127.0.0.1", 0)) as api, socket.create_server(("127.0.0.1", 0)) as scheduler:
        for usual, free in (("8000", api), ("8786", scheduler)):
            script = script.replace(usual, str(free.getsockname()[1]))

    environment = os.environ | {"PATH": f"{TAGWRIGHT.parent}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
    output = tmp_path / "output"
    with output.open("w") as file:
        shell = subprocess.Popen(
            ["bash", "-ec", script],
            cwd=tmp_path,
            env=environment,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    try:
        assert shell.wait(300) == 0, output.read_text()
    finally:
        with suppress(ProcessLookupError):  # the shell's own group: the servers that the examples started
            os.killpg(shell.pid, signal.SIGKILL)
    assert '"snow"' in (tmp_path / "suggestions.jsonl").read_text()
    assert '"tag":"regatta"' in output.read_text()
    assert (tmp_path / "spread" / "manifest.json").exists()
