import os
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tagwright.evaluation import Contender
from tagwright.photo import Photo, Suggestion
from tests.batches import to_photos

START = datetime(2020, 1, 1)


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture
def wordnet():
    folder = Path("/usr/share/wordnet")
    need(folder.is_dir(), "WordNet (wordnet-base)")
    return folder


def photo(id, hours, *tags, user=None):
    taken = None if hours is None else START + timedelta(hours=hours)
    return Photo(str(id), user, tags, taken, title="a title")


class Witness:
    """Stands in for a model, to record what a protocol lets it know at each question."""

    def __init__(self, answer=lambda asked: ()):
        self.answer, self.questions, self.fits = answer, [], 0

    def contender(self, observes=True):
        return Contender("witness", self.fit, observes)

    def fit(self, partitions):
        self.known, self.fits = set(), self.fits + 1
        for partition in partitions:
            self.observe(partition() if callable(partition) else partition)
        return self

    def observe(self, batch):
        self.known |= set(batch["id"])

    def suggest(self, batch, k, private):
        asked = list(to_photos(batch))
        self.questions.append((asked, set(self.known)))
        return [[Suggestion(tag, score, "") for tag, score in self.answer(each)][:k] for each in asked]

    @property
    def known_by_id(self):
        return {each.id: known for asked, known in self.questions for each in asked}


@pytest.fixture
def witness():
    return Witness()
