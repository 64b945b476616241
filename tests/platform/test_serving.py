"""A server over time: kills, restarts, deletions and switches."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from threading import Event

import httpx
import psutil

from tagwright.photo import to_batch
from tests.platform.conftest import community, save_model, started, tagwright

RENAMED = {"harbour": ("marina", "yacht"), "summit": ("peak", "ice")}


def test_a_kill_loses_no_acknowledged_feedback(model):
    acknowledged = []

    def keep_teaching(api, thread):
        with suppress(httpx.TransportError):
            for n in count():
                api.teach(f"{thread}-{n}", f"word-{thread}-{n}")
                acknowledged.append(f"{thread}-{n}")

    with started(model) as api, ThreadPoolExecutor(3) as threads:
        teachers = [threads.submit(keep_teaching, api, thread) for thread in range(3)]
        while len(acknowledged) < 20 and not any(teacher.done() for teacher in teachers):
            time.sleep(0.01)
        api.process.kill()
    assert len(acknowledged) >= 20
    with started(model, key="") as api:
        for user in acknowledged:
            assert f"word-{user}" in api.tags(user=user, title="harbour")
        assert api.delete("/v1/users/user1").status_code == 403
        assert api.post("/v1/model/reload").status_code == 403


def test_a_deleted_user_stays_gone_after_a_switch_and_a_restart(model, tmp_path):
    def own_tags(api):
        return {"private5", "secret-word"} & set(api.tags(k=100, user="user5", title="harbour"))

    def stored():
        return b"".join(path.read_bytes() for path in (tmp_path / "home" / "feedback").iterdir())

    with started(model) as api:
        api.teach("user5", "secret-word")
        api.teach("a/b", "other-word")
        assert len(own_tags(api)) == 2
        assert b"secret-word" in stored()
        assert api.delete("/v1/users/user5").status_code == 204
        assert b"secret-word" not in stored()
        assert not own_tags(api)
        api.ok("/v1/model/reload")
        assert not own_tags(api)
    with started(model) as api:
        assert not own_tags(api)
        api.teach("user5", "fresh-start")
        assert "fresh-start" in api.tags(user="user5", title="harbour")
        assert "other-word" in api.tags(user="a/b", title="harbour")
        assert api.delete("/v1/users/a%2Fb").status_code == 204
        assert "other-word" not in api.tags(user="a/b", title="harbour")


def test_the_next_training_leaves_out_a_deleted_user(model, tmp_path, monkeypatch):
    with started(model) as api:
        assert api.delete("/v1/users/user5").status_code == 204
    to_batch(community()).write_parquet(tmp_path / "photos.parquet")
    monkeypatch.setenv("TAGWRIGHT_HOME", str(tmp_path / "home"))
    assert "by 11 users" in tagwright("train", tmp_path / "photos.parquet", "-o", model).stdout
    saved = b"".join(path.read_bytes() for path in model.rglob("*.npy"))
    assert b"private6" in saved
    assert b"private5" not in saved


def test_workers_share_feedback_deletions_and_switches_and_fail_no_request(model):
    stop = Event()

    def keep_asking(api):
        answers = []
        while not stop.is_set():
            answers.append(api.tags(title="harbour"))
        return answers

    with started(model, "--workers", 2) as api, ThreadPoolExecutor(2) as threads:
        api.tags()
        workers = [w for w in psutil.Process(api.process.pid).children() if "spawn_main" in str(w.cmdline())]

        def each_worker(**photo):
            """Ask with the other worker paused, so that it cannot take the connection."""
            for other in workers:
                other.suspend()
                try:
                    tags = api.tags(**photo)
                finally:
                    other.resume()
                yield tags

        api.teach("sailor", "regatta")
        assert ["regatta" in tags for tags in each_worker(user="sailor", title="harbour")] == [True, True]
        assert api.delete("/v1/users/user1").status_code == 204
        assert not any("private1" in tags for tags in each_worker(user="user1", title="harbour"))
        assert "tagwright_suggested_photos_total 5.0" in api.get("/metrics").text

        askers = [threads.submit(keep_asking, api) for _ in range(2)]
        try:
            save_model(community(RENAMED), model)
            revision = api.ok("/v1/model/reload")["revision"]
        finally:
            stop.set()
        assert all("boat" in tags or "yacht" in tags for asker in askers for tags in asker.result())
        assert all({"yacht", "regatta"} <= set(tags) for tags in each_worker(user="sailor", title="harbour"))

        (model / "manifest.json").write_text("{")
        assert api.post("/v1/model/reload").status_code == 409
        assert api.get("/health").json()["revision"] == revision

        api.process.kill()
        with suppress(psutil.NoSuchProcess):
            deadline = time.monotonic() + 60
            while any(worker.net_connections() for worker in workers):
                assert time.monotonic() < deadline, "the workers outlived their supervisor"
                time.sleep(0.05)


def test_a_server_that_cannot_start_says_why(model, tmp_path, monkeypatch):
    monkeypatch.delenv("TAGWRIGHT_API_KEY", raising=False)
    missing = tmp_path / "missing"
    assert "TAGWRIGHT_API_KEY" in tagwright("serve", "--model", missing, "--host", "0.0.0.0", code=2).stderr
    assert "no model here" in tagwright("serve", "--model", missing, code=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = tagwright("serve", "--model", model, "--port", taken.getsockname()[1], code=2)
    assert "already in use" in refused.stderr
