import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

import tagwright
from benchmarks.browser import LAPTOP, chromium, find_chromium, reviewing
from examples.sample_library import make_library
from tests.review.driving import ENCODER, PATIENCE, App, Client

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def indexed_sample(tmp_path_factory):
    """The example library and a home that has its vectors. Tests take copies."""
    folder = tmp_path_factory.mktemp("sample")
    make_library(folder / "photos")
    tagwright.index(folder / "photos", workspace=tagwright.Workspace(home=folder / "home", encoder=ENCODER))
    return folder


@pytest.fixture
def sample(indexed_sample, tmp_path, home):
    shutil.copytree(indexed_sample / "home" / "index", home / "index")
    return shutil.copytree(indexed_sample / "photos", tmp_path / "photos")


@pytest.fixture
def serve(home):
    """Starts `tagwright review` on a folder, and gives a client for it."""
    with ExitStack() as stack:

        def start(folder):
            address, process = stack.enter_context(reviewing(folder, home, "--encoder", ENCODER))
            return stack.enter_context(Client(address, process))

        yield start


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Chromium, on PATH or as TAGWRIGHT_CHROMIUM"
        )
    with chromium() as browser:
        yield browser


@pytest.fixture
def review(browser, serve):
    """Opens the app on a folder. A script error, or a request to anywhere else, fails the test."""
    faults, requests, addresses = [], [], []
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE * 1000)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda request: requests.append(request.url))

        def start(folder, indexed=True):
            client = serve(folder)
            addresses.append(client.address)
            if indexed:
                client.wait_until_indexed()
            page = context.new_page()
            page.goto(client.address)
            return App(page, client)

        yield start
    assert not faults
    assert all(request.startswith(tuple(addresses)) for request in requests)
