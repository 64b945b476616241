import pytest

from tagwright.formats.tables import read_batch
from tagwright.progress import Progress
from tests.batches import to_photos


class Heard(Progress):
    def __init__(self):
        self.reasons = []

    def skipped(self, error):
        self.reasons.append(error.reason)


@pytest.fixture
def read(tmp_path):
    """Saves a table, and gives its photos and the reasons for the rows that were skipped."""

    def read(content, name="photos.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        heard = Heard()
        return list(to_photos(read_batch(path, progress=heard))), heard.reasons

    return read
