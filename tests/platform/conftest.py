import subprocess
from contextlib import contextmanager

import httpx
import numpy as np
import pytest

from benchmarks.commands import TAGWRIGHT, serving
from tagwright.api.workspace import Workspace
from tagwright.methods import Model
from tagwright.photo import Photo, to_batch

KEY = "a-key-for-tests"
SUBJECTS = {"harbour": ("harbour", "boat", "sea"), "summit": ("summit", "snow", "mountain")}


def community(subjects=SUBJECTS):
    """Twelve users who tag both subjects alike, and each add a tag that is theirs alone."""
    return [
        Photo(
            f"{user}-{title}-{n}",
            f"user{user}",
            (*tags, f"private{user}"),
            title=title,
            vector=np.eye(4, dtype=np.float32)[subject],
        )
        for user in range(12)
        for subject, (title, tags) in enumerate(subjects.items())
        for n in range(4)
    ]


def save_model(photos, folder, encoder=None):
    Model.fit([to_batch(photos)], setting=Workspace().setting(encoder)).save(folder)
    return folder


def tagwright(*arguments, code=0):
    done = subprocess.run([TAGWRIGHT, *map(str, arguments)], capture_output=True, text=True, timeout=300)
    assert done.returncode == code, done.stderr
    return done


class Api(httpx.Client):
    def ok(self, path, **body):
        answer = self.post(path, json=body)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def tags(self, k=10, history=(), **photo):
        [line] = self.ok("/v1/suggest", photos=[{"id": "asked", **photo}], k=k, history=history)["results"]
        return [suggestion["tag"] for suggestion in line["suggestions"]]

    def teach(self, user, tag, title="harbour"):
        photos = [{"id": f"{tag}-{n}", "user": user, "title": title, "tags": [tag]} for n in range(3)]
        assert self.ok("/v1/feedback", photos=photos) == {"stored": 3}


@contextmanager
def started(model, *options, key=KEY):
    """A client of a real server. Each request takes a new connection, and so perhaps another worker."""
    home = str(model.parent / "home")
    options = ("--workers", 1, *options)  # one starts sooner; a later option wins
    with serving(model, *options, TAGWRIGHT_API_KEY=key, TAGWRIGHT_HOME=home) as (address, process):
        headers = {"Connection": "close"} | ({"Authorization": f"Bearer {key}"} if key else {})
        with Api(base_url=address, headers=headers, timeout=120, trust_env=False) as api:
            api.process = process
            yield api


@pytest.fixture
def model(tmp_path):
    return save_model(community(), tmp_path / "model")


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """One server for the tests that leave the trained users as they are."""
    with started(save_model(community(), tmp_path_factory.mktemp("served") / "model")) as api:
        yield api
