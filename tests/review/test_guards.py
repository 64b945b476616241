"""Who may reach the app, and what it will serve."""

import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from benchmarks.browser import reviewing
from tagwright.web.review.access import TokenGate
from tests.folders import picture
from tests.review.driving import ENCODER, Client

ACCEPT = {"changes": [{"photos": [0], "keyword": "x", "verdict": "accepted"}]}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    picture(folder / "library" / "a.jpg")
    picture(folder / "private.jpg")
    (folder / "library" / "notes.txt").write_text("private")
    with reviewing(folder / "library", folder / "home", "--encoder", ENCODER) as run, Client(*run) as client:
        client.wait_until_indexed()
        yield client


def origin(client):
    return f"http://{urlsplit(client.address).netloc}"


@pytest.mark.parametrize("token", ["", "/wrong", "/é"])
@pytest.mark.parametrize("path", ["/", "/api/status", "/pictures/small/0", "/js/main.js"])
def test_nothing_is_served_without_the_token(client, token, path):
    assert client.get(path).status_code == 200
    refusal = client.get(origin(client) + token + path)
    assert refusal.status_code == 403
    assert urlsplit(client.address).path not in refusal.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "photos.example"},
        {"Host": "127.0.0.1.example:80"},
        {"Origin": "http://photos.example"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.get("api/status", headers={"Origin": origin(client)}).status_code == 200
    assert client.get("api/status", headers=headers).status_code == 403
    assert client.post("api/decisions", json=ACCEPT, headers=headers).status_code == 403
    assert client.status()["pending"] == 0


@pytest.mark.parametrize(
    "path",
    [
        "pictures/small/1",
        "pictures/small/-1",
        "pictures/large/a.jpg",
        "pictures/large/..%2Fprivate.jpg",
        "notes.txt",
        "%2e%2e/app.py",
    ],
)
def test_only_the_librarys_photos_and_the_page_are_served(client, path):
    assert client.get(path).status_code == 404


@pytest.mark.parametrize("keyword", ["", " | ", "a\0b", "a\nb", "x" * 1001, "darktable|changed"])
def test_a_keyword_that_cannot_be_written_is_refused(client, keyword):
    answer = client.post("api/decisions", json={"changes": [ACCEPT["changes"][0] | {"keyword": keyword}]})
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("Nothing was changed")
    assert client.status()["pending"] == 0


def test_the_page_is_confined_to_its_server_on_loopback(client):
    assert urlsplit(client.address).hostname == "127.0.0.1"
    assert "default-src 'self'" in client.get("").headers["Content-Security-Policy"]


def test_each_run_has_its_own_token_and_its_ticket_works_once():
    gate, other = (TokenGate(PlainTextResponse("page")) for _ in range(2))
    client, ticket = TestClient(gate), gate.ticket
    assert client.get(f"/{other.token}/").status_code == 403
    assert client.get(f"/{ticket}").text == "page"
    assert client.get(f"/{ticket}").status_code == 403


def test_a_taken_port_or_a_missing_folder_is_explained(tmp_path):
    def error(*arguments):
        command = [sys.executable, "-m", "tagwright", "review", "--no-browser", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=90).stderr

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another --port" in error(tmp_path, "--port", str(taken.getsockname()[1]))
    assert error(tmp_path / "gone").startswith(f"Error: {tmp_path / 'gone'}")
