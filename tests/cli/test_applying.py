import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.folders import KEYWORD_FIELDS, exiftool, picture, read_fields, snapshot

ANY_SCORE = ("--min-score", 0, "-k", 2, "--encoder", "resnet18")
KILL_TEST = Path(__file__).parents[2] / "scripts/kill_test.py"
# Written by ExifTool or by the format, or where a block has merely moved.
BOOKKEEPING = ("Offset", "Start", "WebP_Flags", "FileType", "XMPToolkit")


def lines_file(path, keywords):
    path.write_text("\n".join(json.dumps({"id": id, "suggestions": words}) for id, words in keywords.items()))
    return path


def test_apply_shows_and_asks_first(run, colors):
    before = snapshot(colors)
    assert "new/green.jpg.xmp" in run("apply", colors, *ANY_SCORE, typed="n\n").out
    assert "Would write" in run("apply", colors, *ANY_SCORE, "--dry-run", "--yes").err
    assert "--yes" in run("apply", colors, *ANY_SCORE, code=2).err
    assert snapshot(colors) == before
    assert "in Immich" in run("apply", colors, *ANY_SCORE, "--for", "Immich", typed="y\n").err
    written = snapshot(colors)
    assert "Nothing to write" in run("apply", colors, *ANY_SCORE).err
    run("undo", colors, typed="\n")
    assert snapshot(colors) == written != before
    run("undo", colors, typed="y\n")
    assert snapshot(colors) == before
    assert "Nothing to undo" in run("undo", colors).err


def test_names_and_new_words_wait_for_review_and_the_rest_is_not_learned(run, colors):
    exiftool(["-overwrite_original", "-PersonInImage=Bob", colors / "old/2.jpg"])
    assert "tagwright review" in run("apply", colors, "--min-score", 0, "-k", 20, "--yes").err
    photos = [line for id, line in run("export", colors).lines.items() if id.startswith("new/")]
    assert {keyword for photo in photos for keyword in photo["applied"]} == {"fire", "Places|Sea", "grass"}
    assert not any(photo["tags"] for photo in photos)


def test_an_edited_csv_is_written_whole_and_learned(run, colors, tmp_path):
    header, *rows = run("suggest", colors, "--format", "csv", "--encoder", "resnet18").out.splitlines()
    kept = [row for row in rows if row.startswith("new/red.jpg,People|Ann")]
    (edited := tmp_path / "edited.csv").write_text("\n".join([header, *kept, "new/red.jpg,007"]))
    run("apply", colors, "--from", edited, "--yes")
    photos = run("export", colors).lines
    assert (photos["new/red.jpg"]["tags"], photos["new/blue.jpg"]["tags"]) == (["People|Ann", "007"], [])


def test_a_failure_is_named_and_the_rest_is_written(run, colors, tmp_path):
    (colors / "new/red.xmp").write_text("<broken")
    lines = lines_file(tmp_path / "a.jsonl", {"new/red.jpg": ["a"], "new/blue.jpg": ["b"]})
    assert f"Failed {colors / 'new/red.xmp'}" in run("apply", colors, "--from", lines, "--yes", code=1).err
    assert (colors / "new/red.xmp").read_text() == "<broken"
    assert run("export", colors).lines["new/blue.jpg"]["tags"] == ["b"]


@pytest.mark.parametrize("embed", [(), ("--embed",)])
def test_real_files_change_only_in_keywords_and_come_back(run, shared, tmp_path, embed):
    root = shutil.copytree(shared / "formats", tmp_path / "formats", copy_function=shutil.copyfile)
    for lone in sorted(root.rglob("*.xmp")):
        if len(list(lone.parent.glob(lone.name.split(".")[0] + ".*"))) == 1:
            picture(lone.with_suffix("" if lone.stem.endswith(".jpg") else ".jpg"))
    read = {id: line["tags"] for id, line in run("export", root).lines.items()}
    assert read["derived/keywords.heic"] == [
        "Year|2024",
        "1.10",
        "People|Doe, Jane",
        "Music|AC/DC",
        "Places|Zürich",
    ]
    assert read["pigallery2/flatxmp.jpg"] == ["Person1", "Person2", "Thing3"]
    assert read["pigallery2/20240107_110258.jpg"] == ["Travel", "Výlet"]
    assert len(read["transcribed/aurora.jpg"]) == 5

    before, fields = snapshot(root), read_fields(*filter(Path.is_file, root.rglob("*")))
    new = ["Orte|Köln/Bonn", "=1+1"]
    run("apply", root, "--from", lines_file(tmp_path / "a.jsonl", dict.fromkeys(read, new)), "--yes", *embed)
    changed = [root / name for name, _ in snapshot(root).items() - before.items()]
    assert len(changed) >= len(read) > 40
    assert {path.suffix for path in changed} == {
        ".xmp",
        *({".jpg", ".png", ".tif", ".webp", ".dng"} if embed else ()),
    }
    for path, now in read_fields(*changed).items():
        assert {*new} <= {*now["XMP-lr:HierarchicalSubject"]}, path
        was = fields.get(path, {name: now[name] for name in now if name.startswith("File:")})
        differing = {name for name in {*was, *now} if was.get(name) != now.get(name)} - {*KEYWORD_FIELDS}
        assert not [name for name in differing if not any(word in name for word in BOOKKEEPING)], path
    for id, line in run("export", root).lines.items():
        assert sorted(line["tags"]) == sorted(read[id] + new), id
    run("undo", root, "--yes")
    assert snapshot(root) == before


def test_two_processes_write_one_library(run, colors, tmp_path):
    before = snapshot(colors)
    ids = [name for name in before if name.endswith(".jpg")]
    files = [lines_file(tmp_path / f"{word}.jsonl", dict.fromkeys(ids, (word,))) for word in ("one", "two")]
    command = [sys.executable, "-m", "tagwright", "apply", colors, "--yes", "--embed", "--from"]
    processes = [subprocess.Popen([*command, file]) for file in files]
    assert [process.wait() for process in processes] == [0, 0]
    assert all({"one", "two"} <= {*line["tags"]} for line in run("export", colors).lines.values())
    for _ in files:
        run("undo", colors, "--yes")
    assert snapshot(colors) == before


@pytest.mark.skipif(sys.platform != "linux", reason="mounts a small disk with Linux's unshare")
def test_kills_a_full_disk_and_a_read_only_folder_harm_nothing():
    subprocess.run([sys.executable, KILL_TEST, "--kills", "10", "--seed", "1"], check=True)
