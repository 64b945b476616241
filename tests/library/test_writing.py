import os
import shutil
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright.library import Addition, Library
from tests.folders import KEYWORD_FIELDS, exiftool, picture, read_fields, snapshot, xmp
from tests.library.conftest import column, undo, write

LIGHTROOM = 'xmp:CreatorTool="Adobe Photoshop Lightroom Classic 13.0" xmp:Rating="4"'
SEA = Addition("a.CR2", ("sea",), True)


def names(root, paths):
    return sorted(path.relative_to(root).as_posix() for path in paths)


def test_a_new_sidecar_has_old_and_new_keywords_in_every_field(root, scanned):
    picture(root / "a.jpg", keywords=["old"])
    before = snapshot(root)
    assert names(root, write(scanned(), {"a.jpg": ["Music|AC/DC", "OLD"]}).files) == ["a.jpg.xmp"]
    [fields] = read_fields(root / "a.jpg.xmp").values()
    assert [fields[name] for name in KEYWORD_FIELDS] == [
        ["old", "AC/DC"],
        ["old", "Music|AC/DC"],
        ["old", "Music/AC|DC"],
    ]
    assert snapshot(root)["a.jpg"] == before["a.jpg"]
    assert write(scanned(), {"a.jpg": ["Music|AC/DC"]}).files == []
    undo(scanned())
    assert snapshot(root) == before and scanned().plan_undo() is None


@pytest.mark.parametrize(
    ("application", "existing", "written"),
    [
        (None, [], ["a.CR2.xmp", "a.JPG.xmp"]),
        (None, ["other.xmp"], ["a.xmp"]),
        (None, ["other.jpg.xmp"], ["a.CR2.xmp", "a.JPG.xmp"]),
        (None, ["a.xmp", "a.cr2.xmp"], ["a.cr2.xmp", "a.xmp"]),
        ("captureone", ["other.jpg.xmp"], ["a.xmp"]),
        ("captureone", ["a.CR2.xmp"], ["a.CR2.xmp", "a.xmp"]),
        ("digikam", ["a.xmp"], ["a.CR2.xmp", "a.JPG.xmp", "a.xmp"]),
        ("darktable", ["other.xmp", "a.CR2.xmp"], ["a.CR2.xmp", "a.JPG.xmp"]),
        ("immich", [], ["a.CR2.xmp", "a.JPG.xmp"]),
        ("immich", ["a.xmp"], ["a.xmp"]),
    ],
)
def test_sidecars_are_named_for_the_application(root, scanned, application, existing, written):
    for name in ("a.CR2", "a.JPG", "other.jpg"):
        picture(root / name)
    for name in existing:
        (root / name).write_bytes(xmp("old"))
    assert names(root, write(scanned(), {"a.JPG": ["sea"]}, application=application).files) == written


def test_a_short_sidecar_is_not_shared_by_two_shots(root, scanned):
    picture(root / "a.jpg")
    picture(root / "a.png")
    write(library := scanned(), {"a.jpg": ["one"], "a.png": ["two"]}, application="captureone")
    assert column(library) == {"a.jpg": ["one"], "a.png": ["two"]}


@pytest.mark.parametrize("application", ["lightroom", None])
def test_lightroom_gets_only_xmp_that_it_has_saved(root, scanned, application):
    picture(root / "a.CR2")
    picture(root / "saved.CR2")
    (root / "saved.xmp").write_bytes(xmp(attributes=LIGHTROOM))
    for _ in ("no sidecar", "another program's"):
        plan = scanned().plan([SEA, SEA._replace(id="saved.CR2")], application)
        assert names(root, (change.path for change in plan.changes)) == ["saved.xmp"]
        assert "Save Metadata to File" in str(*plan.skipped) and "Read Metadata from File" in plan.advice
        (root / "a.xmp").write_bytes(xmp())


def test_a_jpeg_for_lightroom_needs_embedding_after_saving(root, scanned):
    picture(root / "a.jpg")
    addition = SEA._replace(id="a.jpg")
    plan = scanned().plan([addition], "lightroom")
    assert not plan.changes and "--embed" in plan.warnings[0]
    assert "Save Metadata to File" in str(*scanned().plan([addition], "lightroom", embed=True).skipped)
    exiftool(["-overwrite_original", "-CreatorTool=Adobe Photoshop Lightroom Classic 13.0", root / "a.jpg"])
    assert write(scanned(), {"a.jpg": ["sea"]}, application="lightroom", embed=True).files == [root / "a.jpg"]


def test_embedding_keeps_permissions_and_links_and_spares_raw(root, tmp_path, scanned, home):
    picture(root / "a.CR2")
    picture(root / "b.jpg").chmod(0o640)
    with (root / "b.jpg").open("ab") as file:
        file.write(os.urandom(3_000_000))
    (root / "link.png").symlink_to(picture(tmp_path / "real.png"))
    before = snapshot(root)
    outcome = write(scanned(), dict.fromkeys(before, ("sea",)), embed=True)
    assert names(root, outcome.files) == ["a.CR2.xmp", "b.jpg", "link.png"]
    assert (root / "b.jpg").stat().st_mode & 0o777 == 0o640 and (root / "link.png").is_symlink()
    assert sum(file.stat().st_size for file in (home / "ledger").iterdir()) < 1_000_000
    assert write(scanned(), dict.fromkeys(before, ("sea",))).files == []
    undo(scanned())
    assert snapshot(root) == before


def test_bad_files_and_ids_fail_alone(root, tmp_path, scanned):
    for path in (root / "a.jpg", root / "b.jpg", tmp_path / "outside.jpg"):
        picture(path)
    (root / "a.jpg.xmp").write_text("<broken")
    ids = ["a.jpg", "./b.jpg", "../outside.jpg", str(tmp_path / "outside.jpg"), "/b.jpg", "gone.jpg"]
    before = snapshot(tmp_path)
    outcome = write(scanned(), dict.fromkeys(ids, ("sea",)))
    assert len(outcome.failed) == 5
    assert dict(snapshot(tmp_path).items() - before.items()).keys() == {"photos/b.jpg.xmp"}


def test_a_sidecar_that_changed_since_the_plan_is_merged(root, scanned):
    picture(root / "a.CR2")
    library = scanned()
    plan = library.plan([SEA])
    (root / "a.CR2.xmp").write_bytes(meanwhile := xmp("meanwhile"))
    library.write(plan)
    assert column(library) == {"a.CR2": ["meanwhile", "sea"]}
    undo(library)
    assert (root / "a.CR2.xmp").read_bytes() == meanwhile


@pytest.mark.parametrize("embed", [False, True])
def test_undo_after_another_programs_edit_removes_only_ours(root, scanned, embed):
    picture(root / "a.jpg", keywords=["old"])
    [file] = write(scanned(), {"a.jpg": ["sea"]}, embed=embed).files
    exiftool(["-overwrite_original", "-XMP:Rating=5", "-XMP:Subject+=theirs", file])
    assert undo(library := scanned()).files == [file]
    assert column(library) == {"a.jpg": ["old", "theirs"]}
    assert read_fields(file)[file]["XMP-xmp:Rating"] == ["5"]


@pytest.mark.parametrize("embed", [False, True])
def test_undo_follows_moves_and_renames_step_by_step(root, scanned, embed):
    def move(root, name):
        (root / "trip").rename(root / name)
        for file in (root / name).iterdir():
            file.rename(file.with_name(file.name.replace("a.", "renamed.")))

    picture(root / "trip/a.jpg")
    write(scanned(), {"trip/a.jpg": ["sea"]}, embed=embed)
    write(scanned(root / "trip"), {"a.jpg": ["sky"]}, embed=embed)
    move(moved := root.rename(root.with_name("moved")), "holiday")
    undo(library := scanned(moved))
    assert column(library) == {"holiday/renamed.jpg": ["sea"]}
    undo(library)
    picture(root / "trip/a.jpg")
    move(root, "holiday")
    assert snapshot(moved) == snapshot(root)


def test_undo_waits_for_a_missing_folder(root, tmp_path, scanned):
    for name in ("drive/a.jpg", "b.jpg"):
        picture(root / name)
    before = snapshot(root)
    backup = shutil.copytree(root / "drive", tmp_path / "backup")
    write(scanned(), dict.fromkeys(before, ("sea",)))
    (root / "drive").rename(tmp_path / "unplugged")
    outcome = undo(scanned())
    assert names(root, outcome.files) == ["b.jpg.xmp"] and "folder is missing" in str(*outcome.failed)
    assert scanned().plan_undo(skip_missing=True) is None
    assert scanned(backup).plan_undo() is None
    (tmp_path / "unplugged").rename(root / "drive")
    undo(scanned())
    assert snapshot(root) == before


def test_undo_passes_over_deleted_photos_and_other_libraries(root, tmp_path, scanned):
    for path in (root / "a.jpg", root / "culled.jpg", tmp_path / "other/c.jpg"):
        picture(path)
    write(scanned(), {"a.jpg": ["sea"], "culled.jpg": ["sea"]})
    write(scanned(tmp_path / "other"), {"c.jpg": ["sea"]})
    for file in root.glob("culled.*"):
        file.unlink()
    outcome = undo(scanned())
    assert (names(root, outcome.files), outcome.failed) == (["a.jpg.xmp"], [])
    assert (tmp_path / "other/c.jpg.xmp").exists()


def test_any_run_of_writes_is_undone_to_the_byte(tmp_path, home):
    photos, runs = ["a.jpg", "b.png", "c.CR2"], count()
    keywords = st.lists(
        st.sampled_from(["sea", "Sea", "A|b", "b", "é", "1.10", "<&>"]), min_size=1, max_size=3
    )
    writes = st.tuples(st.dictionaries(st.sampled_from(photos), keywords, min_size=1), st.booleans())

    @given(st.lists(writes, max_size=3))
    def check(steps):
        folder = tmp_path / str(run := next(runs))
        for name in photos:
            picture(folder / name, seed=f"{name}{run}")
        library, states = Library(folder, home), []
        library.scan()
        for wanted, embed in steps:
            before = snapshot(folder)
            outcome = write(library, wanted, embed=embed)
            assert not outcome.failed
            states += [before] * bool(outcome.files)
        for state in reversed(states):
            undo(library)
            assert snapshot(folder) == state

    check()
