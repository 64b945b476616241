"""The commands on a real scheduler with two worker processes give what they give on one machine."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys

import distributed
import numpy as np
import polars as pl
import pytest

from tagwright import cluster
from tagwright.errors import UsageError
from tagwright.methods import store
from tests.platform.conftest import tagwright

WORKER_OPTIONS = "--no-nanny --nthreads 1 --memory-limit 0 --host 127.0.0.1 --dashboard-address 127.0.0.1:0"


def scheduler_alone():
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=no_dashboard
    )


@pytest.fixture(scope="module")
def client():
    with scheduler_alone() as scheduler, distributed.Client(scheduler, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def two_workers(client, tmp_path_factory, pytestconfig):
    """Starts those that are missing. Dask's nanny does not always replace a killed worker."""
    command = [sys.executable, "-m", "dask", "worker", client.scheduler.address, *WORKER_OPTIONS.split()]
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}  # to find DiesAtWork
    folder, processes = tmp_path_factory.mktemp("workers"), []

    def ensure():
        while sum(process.poll() is None for process in processes) < 2:
            processes.append(subprocess.Popen(command, cwd=folder, env=environment))
        client.wait_for_workers(2, timeout=120)

    yield ensure
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def on_cluster(client, two_workers):
    """Runs a command with --scheduler, and checks that the workers had a share in it."""

    def run(*arguments):
        two_workers()
        before = client.cluster.scheduler.n_tasks
        done = tagwright(*arguments, "--scheduler", client.scheduler.address)
        assert client.cluster.scheduler.n_tasks > before
        return done

    return run


@pytest.fixture
def tables(shared, tmp_path, monkeypatch):
    """Real photos in several parts, to be named by paths that the workers cannot resolve as they stand."""
    monkeypatch.chdir(tmp_path)
    for name, rows in (("train", 2400), ("test", 200)):
        photos = pl.read_ndjson(
            next((shared / "tables/landmarks").glob(f"{name}.*")), infer_schema_length=None
        )
        (tmp_path / name).mkdir()
        for number, part in enumerate(photos.tail(rows).iter_slices(rows // 4)):
            part.write_parquet(tmp_path / name / f"{number}.parquet")


class DiesAtWork(distributed.WorkerPlugin):
    def transition(self, key, start, finish, **details):
        if finish == "memory":  # the result is made, and not yet handed over
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture
def losing_a_worker(client, two_workers, on_cluster):
    async def doom(dask_worker):
        await dask_worker.plugin_add(DiesAtWork(), name="dies")

    def run(*arguments):
        two_workers()
        victim = min(client.nthreads())
        client.run(doom, workers=[victim])
        done = on_cluster(*arguments)
        assert victim not in client.nthreads()
        return done

    return run


def ranked(done, digits=5):
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert any(line["suggestions"] for line in lines)
    return [
        (line["id"], [(s["tag"], round(s["score"], digits)) for s in line["suggestions"]]) for line in lines
    ]


@pytest.mark.parametrize("method", ["default", "prompt"])
def test_training_and_suggesting_match_the_local_run_even_if_a_worker_dies(
    tables, on_cluster, losing_a_worker, method
):
    train = "train", "train", "--method", method, "-o"
    suggest = "suggest", "test", "--all", "--format", "jsonl", "--model"
    tagwright(*train, "local")
    local = ranked(tagwright(*suggest, "local"))
    assert len(local) == 200

    on_cluster(*train, "spread")
    assert ranked(on_cluster(*suggest, "spread")) == local

    losing_a_worker(*train, "shaken")
    assert ranked(losing_a_worker(*suggest, "shaken")) == local


def test_evaluation_matches_the_local_run(tables, on_cluster):
    evaluate = "evaluate", "train", "--test", "test", "--method", "default", "--format", "json"

    def untimed(done):
        return json.loads(done.stdout, object_hook=lambda fields: fields | {"search_ms": None})

    assert untimed(on_cluster(*evaluate)) == untimed(tagwright(*evaluate))


def test_embedding_matches_the_local_run(shared, tmp_path, monkeypatch, on_cluster):
    source = shared / "libraries/parks"
    photos = pl.read_ndjson(source / "photos.jsonl").head(12)
    photos.with_columns(image=f"{source}/" + pl.col("image")).write_ndjson(tmp_path / "photos.jsonl")

    def vectors(run, name):
        monkeypatch.setenv("TAGWRIGHT_HOME", str(tmp_path / f"{name}-home"))
        run("train", tmp_path / "photos.jsonl", "--encoder", "resnet18", "-o", tmp_path / name)
        return store.load(tmp_path / name)[1]["corpus.rows.vectors.values"]

    local = vectors(tagwright, "local")
    assert local.shape == (12, 512)
    np.testing.assert_allclose(vectors(on_cluster, "spread"), local, atol=1e-3)

    monkeypatch.setenv("TAGWRIGHT_HOME", str(tmp_path / "folder-home"))
    folder = tmp_path / "folder"
    folder.mkdir()
    for image in photos["image"]:
        shutil.copy(source / image, folder)
    assert "12 newly embedded" in on_cluster("index", folder, "--encoder", "resnet18").stdout


@pytest.mark.parametrize(
    ("address", "cause"),
    [("tcp://scheduler.invalid:8786", "needs TLS"), ("8786", "not a scheduler's address")],
)
def test_an_unsafe_or_malformed_address_is_refused_before_connecting(address, cause, monkeypatch):
    monkeypatch.delattr(distributed, "Client")
    with pytest.raises(UsageError, match=cause), cluster.connect(address):
        pass


def test_a_missing_extra_scheduler_or_worker_is_named(monkeypatch):
    def refusal(address):
        with pytest.raises(UsageError) as raised, cluster.connect(address):
            pass
        return str(raised.value)

    monkeypatch.setattr(cluster, "WORKER_WAIT_SECONDS", 0.2)
    with scheduler_alone() as idle:
        assert "no workers" in refusal(idle.scheduler_address)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "cannot connect" in refusal(address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install distributed" in refusal(address)
