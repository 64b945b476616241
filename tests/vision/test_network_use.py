"""The download is the only use of the network."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

REVISION = "a" * 40
BODY = b"w" * 3_000_000
FETCH = f"""
    import contextlib, json
    from tagwright.errors import TagwrightError
    from tagwright.progress import Progress
    from tagwright.vision.checkpoint import Checkpoint

    heard = dict(notes=[], total=None, amounts=[])

    class Listener(Progress):
        note = heard["notes"].append

        @contextlib.contextmanager
        def task(self, label, total=None, unit="photos"):
            heard["total"] = total
            yield heard["amounts"].append

    try:
        paths = Checkpoint("maker/model", "{REVISION}", dict(weights={len(BODY)})).fetch(Listener())
        heard["path"] = str(paths["weights"].resolve())
    except TagwrightError as error:
        heard["error"] = str(error)
    print(json.dumps(heard))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        for name, value in {"X-Repo-Commit": REVISION, "ETag": '"1"', "Content-Length": len(BODY)}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(BODY)


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.status = [], 200
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(hub, script, tmp_path):
    env = {"HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    return lambda: json.loads(script(FETCH, env=env))


def test_the_download_states_its_size_shows_progress_and_happens_once(hub, fetch):
    first = fetch()
    assert "3 MB" in first["notes"][0]
    assert first["total"] == sum(first["amounts"]) == len(BODY)
    assert set(hub.asked) == {f"/maker/model/resolve/{REVISION}/weights"}
    hub.asked.clear()
    assert fetch()["notes"] == hub.asked == []


def test_a_download_that_was_cut_short_is_fetched_again(fetch):
    os.truncate(fetch()["path"], 1000)
    assert os.path.getsize(fetch()["path"]) == len(BODY)  # noqa: PTH202


def test_a_failed_download_says_what_to_do(hub, fetch):
    hub.status = 403
    assert "first run needs a connection" in fetch()["error"]


@pytest.fixture
def sockets_of(script, tmp_path):
    """Runs a script, and gives the internet sockets that it or any child tried to open. None does open."""
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs strace")
    log = tmp_path / "sockets.log"
    strace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-o",
        log,
        "-e",
        "trace=socket",
        "-e",
        "inject=socket:error=EACCES",
    ]

    def run(source, *arguments, env=None):
        script(source, *arguments, env=env, under=strace)
        return [line for line in log.read_text().splitlines() if "AF_INET" in line]

    return run


def test_the_watch_on_sockets_sees_one(sockets_of):
    assert sockets_of("import contextlib, socket\nwith contextlib.suppress(OSError): socket.socket()")


def test_with_the_weights_at_hand_nothing_is_sent_or_noted(sockets_of, siglip, resnet, cat_file, tmp_path):
    """Both runtimes would report usage, and keep an identifier in the home folder, except in CI."""
    weights = [encoder.checkpoint.fetch(encoder._progress) for encoder in (siglip, resnet)]
    (home := tmp_path / "user").mkdir()
    env = {"HOME": str(home), "HF_HUB_CACHE": str(weights[0]["model.safetensors"].parents[3])}
    source = """
        import sys, pathlib
        from tagwright.vision import open_encoder, runtimes
        cache, photo = map(pathlib.Path, sys.argv[1:])
        encoder = open_encoder("siglip2", cache)
        encoder.embed_bytes(photo.read_bytes()) @ encoder.embed_keywords(["Aunt Wilhelmina"]).T
        runtimes.suits_openvino = lambda: False
        open_encoder("resnet18", cache).embed_bytes(photo.read_bytes())
        assert "onnxruntime" in sys.modules and "openvino_telemetry" not in sys.modules
    """
    assert sockets_of(source, tmp_path / "cache", cat_file, env=env) == []
    assert list(home.iterdir()) == []
    shutil.rmtree(tmp_path / "cache")
