import random
import sqlite3
from contextlib import closing
from datetime import datetime

import numpy as np
import pytest

from tagwright.api.feedback import FORMAT_VERSION, FeedbackLog
from tagwright.errors import FileError
from tagwright.photo import Photo


@pytest.fixture
def log(tmp_path):
    with closing(FeedbackLog(tmp_path / "feedback.sqlite")) as log:
        yield log


def test_the_latest_feedback_on_a_photo_comes_back_whole(log):
    photo = Photo(
        "a",
        tags=("Places|Zürich",),
        rejected=("lake",),
        taken=datetime(2024, 5, 1, 10),
        lat=0.0,
        lon=8.5,
        visual_tags=(("water", 0.5),),
        vector=np.array([0.6, 0.8], np.float32),
    )
    log.add([Photo("a", tags=("old",)), Photo("a", "someone else")], None)
    log.add([photo], "encoder@1")
    other, event = log.after(0, 10)
    assert (other.user, event.photo, event.encoder) == ("someone else", photo, "encoder@1")
    assert event.photo.vector.tolist() == photo.vector.tolist()
    assert log.after(event.position, 10) == []


def test_deleting_leaves_no_byte_even_where_rows_moved_between_pages(log, tmp_path):
    pick = random.Random(0).randrange
    users = [pick(12) for _ in range(3000)]
    log.add(
        (Photo(f"secret{u:02}-{n}", str(u), (f"secret{u:02}" * pick(1, 30),)) for n, u in enumerate(users)),
        None,
    )
    for user in range(12):
        assert any(b"secret%02d" % user in path.read_bytes() for path in tmp_path.iterdir())
        log.delete_user(str(user))
        assert not any(b"secret%02d" % user in path.read_bytes() for path in tmp_path.iterdir())


def test_a_newer_or_foreign_database_is_refused(log, tmp_path):
    with closing(sqlite3.connect(log.path)) as newer, closing(sqlite3.connect(tmp_path / "other")) as other:
        newer.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
        other.execute("CREATE TABLE accounts (name)")
    with pytest.raises(FileError, match="newer release"):
        FeedbackLog(log.path)
    with pytest.raises(FileError, match="not a feedback store"):
        FeedbackLog(tmp_path / "other")
