import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagwright.library import Addition
from tests.folders import picture, xmp
from tests.library.conftest import column, undo, write


@pytest.fixture(autouse=True)
def photos(root):
    picture(root / "trip/a.jpg", keywords=["old"])
    picture(root / "b.jpg")


def marks(library, photo):
    return library.photos([photo]).select("tags", "applied", "rejected").row(0)


def test_decisions_count_at_once_last_and_can_be_taken_back(scanned):
    library = scanned()
    library.photos()
    back = library.decide([("trip/a.jpg", "sea", "accepted"), ("trip/a.jpg", "sky", "rejected")])
    for each in (library, scanned()):
        assert marks(each, "trip/a.jpg") == (["old", "sea"], [], ["sky"])
        assert column(each)["trip/a.jpg"] == ["old", "sea"]
        assert each.pending() == [Addition("trip/a.jpg", ("sea",), True)]
    redo = library.decide(back)
    assert marks(scanned(), "trip/a.jpg") == (["old"], [], [])
    library.decide(redo)
    assert marks(scanned(), "trip/a.jpg") == (["old", "sea"], [], ["sky"])


def test_decisions_are_stored_all_or_none(scanned):
    with pytest.raises(KeyError):
        scanned().decide([("b.jpg", "sea", "accepted"), ("nowhere.jpg", "sea", "accepted")])
    assert scanned().pending() == []


def test_decisions_follow_a_photo_but_not_its_copy(root, scanned):
    scanned().decide([("trip/a.jpg", "sea", "accepted")])
    assert scanned(shutil.copytree(root, root.with_name("copy"))).pending() == []
    assert scanned(root / "trip").pending() == [Addition("a.jpg", ("sea",), True)]
    shutil.rmtree(root.with_name("copy"))
    (root / "trip/a.jpg").rename(root / "renamed.jpg")
    picture(root / "trip/a.jpg", seed="another", taken="2025:01:01 10:00:00")
    assert scanned(root.rename(root.with_name("moved"))).pending() == [
        Addition("renamed.jpg", ("sea",), True)
    ]


def test_decisions_follow_a_library_that_left_a_link_behind(root, scanned):
    scanned().decide([("b.jpg", "sea", "accepted")])
    root.symlink_to(root.rename(root.with_name("bigger drive")))
    assert scanned().pending() == [Addition("b.jpg", ("sea",), True)]


def test_a_folder_that_is_briefly_missing_loses_nothing(root, tmp_path, scanned):
    scanned().decide([("trip/a.jpg", "sea", "accepted")])
    (root / "trip").rename(tmp_path / "away")
    assert list(column(scanned())) == ["b.jpg"]
    (tmp_path / "away").rename(root / "trip")
    assert marks(scanned(), "trip/a.jpg") == (["old", "sea"], [], [])


def test_accepted_keywords_are_pending_until_written_and_again_after_undo(scanned):
    library = scanned()
    library.decide([("b.jpg", "sea", "accepted")])
    library.write(library.plan(waiting := library.pending()))
    assert library.pending() == [] and marks(library, "b.jpg") == (["sea"], [], [])
    undo(library)
    assert library.pending() == waiting


def test_unreviewed_keywords_are_not_learned_until_accepted(root, scanned):
    write(scanned(), {"trip/a.jpg": ["sea", "sky"]}, reviewed=False)
    library = scanned(root.rename(root.with_name("moved")))
    assert marks(library, "trip/a.jpg") == (["old"], ["sea", "sky"], [])
    library.decide([("trip/a.jpg", "sea", "accepted")])
    assert marks(library, "trip/a.jpg") == (["old", "sea"], ["sky"], [])
    assert library.pending() == []


def test_a_keyword_that_the_owner_took_out_elsewhere_stays_out(root, scanned):
    library = scanned()
    library.decide([("b.jpg", "sea", "accepted")])
    write(library, {"b.jpg": ["sea"]})
    write(library, {"b.jpg": ["sky"]}, reviewed=False)
    (root / "b.jpg.xmp").write_bytes(xmp())
    assert marks(scanned(), "b.jpg") == ([], [], ["sky"])


def test_no_decision_is_lost_among_threads_and_scans(scanned):
    one, other = scanned(), scanned()

    def decide(number):
        library = (one, other)[number % 2]
        library.decide([("b.jpg", f"word {number}", "accepted")])
        library.scan()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(decide, range(24)))
    one.scan()
    assert len(marks(one, "b.jpg")[0]) == 24
