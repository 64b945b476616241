from contextlib import contextmanager

import pytest

from tagwright.library import Addition, Library
from tagwright.progress import Progress
from tagwright.vision import open_encoder


class Listener(Progress):
    def __init__(self):
        self.totals, self.errors = {}, []

    @contextmanager
    def task(self, label, total=None, unit="photos"):
        self.totals[label] = total
        yield lambda amount: None

    def skipped(self, error):
        self.errors.append(error)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def heard():
    return Listener()


@pytest.fixture
def scanned(root, home, heard):
    """Opens the library as a new command would."""

    def scanned(folder=root):
        heard.__init__()
        library = Library(folder, home, progress=heard)
        library.scan()
        return library

    return scanned


@pytest.fixture(scope="session")
def encoder():
    return open_encoder("resnet18")


def column(library, name="tags"):
    return dict(library.photos().select("id", name).rows())


def write(library, keywords, reviewed=True, **options):
    additions = [Addition(photo, tuple(words), reviewed) for photo, words in keywords.items()]
    return library.write(library.plan(additions, **options))


def undo(library):
    return library.undo(library.plan_undo())
