import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

import tagwright
from tests.folders import picture, snapshot, xmp

QUICK = ("--encoder", "resnet18")
JSONL = ("--format", "jsonl")


def test_suggests_the_owners_words_for_untagged_photos_and_writes_nothing(run, colors):
    before = snapshot(colors)
    result = run("suggest", colors, "-k", 2, *QUICK, *JSONL)
    assert sorted(result.lines) == ["new/blue.jpg", "new/green.jpg", "new/red.jpg"]
    assert sorted(result.suggested("new/blue.jpg")) == ["Bob", "Places|Sea"]
    assert all(0 <= each["score"] <= 1 and each["why"] for each in result.lines["new/red.jpg"]["suggestions"])
    assert snapshot(colors) == before
    assert run("index", colors, *QUICK).out == "12 photos, 9 with keywords; 0 newly embedded.\n"


def test_all_in_and_min_score_choose_what_is_shown(run, colors):
    result = run("suggest", colors, "--all", "--in", "old", *QUICK, *JSONL)
    assert len(result.lines) == 9 and result.lines["old/3.jpg"]["tags"] == ["grass"]
    assert "grass" not in result.suggested("old/3.jpg")
    assert run("suggest", colors, "--min-score", 1, *QUICK).out.count("no suggestion") == 3
    assert "--all" in run("suggest", colors / "old", *QUICK).err


def test_rules_are_kept_and_obeyed(run, colors):
    run("rules", colors, "--never", "People|*", "--never", "fire")
    assert not {"fire", "People|Ann"} & {*run("suggest", colors, *QUICK, *JSONL).suggested("new/red.jpg")}
    shown = run("rules", colors, "--remove", "fire", "--skip", colors / "new").out
    assert shown.split() == ["Kind", "Rule", "never", "People|*", "skip", "new"]
    assert len(run("export", colors).lines) == 9


def test_a_saved_model_and_an_exported_table_answer_as_the_folder_does(run, colors, tmp_path):
    expected = run("suggest", colors, *QUICK, *JSONL).suggested("new/red.jpg")
    assert "5 tags from 9 photos" in run("train", colors, "-o", tmp_path / "model", *QUICK).out
    (table := tmp_path / "table.csv").write_text(run("export", colors, "--format", "csv").out)
    for source in (colors, table):
        assert (
            run("suggest", source, "--model", tmp_path / "model", *JSONL).suggested("new/red.jpg") == expected
        )
    assert run("suggest", table, *QUICK, *JSONL).suggested("new/red.jpg") == expected
    assert (
        "resnet18"
        in run("suggest", colors, "--model", tmp_path / "model", "--encoder", "siglip2", code=2).err
    )


def test_a_first_run_embeds_only_some_examples_and_says_how_to_finish(run, colors, monkeypatch):
    monkeypatch.setattr("tagwright.api.asking.FIRST_EXAMPLES", 3)
    for _ in range(2):
        result = run("suggest", colors, "--method", "knn", *QUICK, *JSONL)
        assert (
            "6 keyworded photos" in result.err
            and f"tagwright index {colors} --encoder resnet18" in result.err
        )
    assert result.suggested("new/green.jpg")[0] == "grass"
    assert "6 newly embedded" in run("index", colors, *QUICK).out
    assert run("suggest", colors, *QUICK).err == ""


def test_a_kept_model_serves_until_its_examples_change(run, colors, home, monkeypatch):
    def suggest():
        lines = run("suggest", colors, *QUICK, *JSONL).lines
        [manifest] = home.glob("index/models/*/manifest.json")
        return lines, manifest.read_text()

    monkeypatch.setattr("tagwright.api.learning.WORTH_KEEPING", 1)
    first = suggest()
    assert suggest() == first
    picture(colors / "new/more.jpg")
    assert suggest()[1] == first[1]
    (colors / "old/3.jpg.xmp").write_bytes(xmp("lawn"))
    assert (rekeyworded := suggest())[1] != first[1]
    picture(colors / "old/3.jpg", "retouched", "2024:05:03 12:00:00", ["grass"])
    assert suggest()[1] != rekeyworded[1]


def test_a_keyword_list_offers_new_words(run, tmp_path):
    picture(tmp_path / "photos/a.jpg", color="red")
    (words := tmp_path / "words.txt").write_text("Colors\n\tred\n\t\t{scarlet}\n\tblue\n")
    result = run("suggest", tmp_path / "photos", "--vocabulary", words, *JSONL)
    suggested = result.suggested("a.jpg")
    assert "Colors|red" in suggested and "Colors|blue" not in suggested[: suggested.index("Colors|red")]
    assert all(each["new"] for each in result.lines["a.jpg"]["suggestions"])


def test_keywords_held_only_in_a_lightroom_catalog_are_read(run, shared, tmp_path):
    catalog = shutil.copyfile(shared / "formats/lightroom-catalog/lightroom5.lrcat", tmp_path / "a.lrcat")
    with closing(sqlite3.connect(catalog)) as database, database:
        image, name = database.execute(
            """SELECT image.id_local, top.name || '/' || pathFromRoot || baseName || '.' || extension
               FROM Adobe_images image JOIN AgLibraryFile file ON file.id_local = rootFile
               JOIN AgLibraryFolder place ON place.id_local = folder
               JOIN AgLibraryRootFolder top ON top.id_local = rootFolder"""
        ).fetchone()
        database.execute(
            """INSERT INTO AgLibraryKeyword (id_local, id_global, name, parent)
               SELECT 9001, 'k', 'Harbour', id_local FROM AgLibraryKeyword WHERE name IS NULL"""
        )
        database.execute("INSERT INTO AgLibraryKeywordImage VALUES (9002, ?, 9001)", [image])
    picture(tmp_path / "photos" / name)
    before = catalog.read_bytes()
    assert run("export", tmp_path / "photos", "--catalog", catalog).lines[name]["tags"] == ["Harbour"]
    assert run("export", tmp_path / "photos").lines[name]["tags"] == []
    assert catalog.read_bytes() == before


def test_a_flickr_export_is_a_source(colors, tmp_path):
    with zipfile.ZipFile(export := tmp_path / "flickr.zip", "w") as archive:
        for number, (photo, tags) in enumerate(
            {"old/1": ["fire"], "old/3": ["grass"], "new/green": []}.items(), 101
        ):
            record = {"id": str(number), "tags": [{"tag": tag} for tag in tags]}
            archive.writestr(f"photo_{number}.json", json.dumps(record))
            archive.write(colors / f"{photo}.jpg", f"title_{number}_o.jpg")
    [line] = tagwright.suggest(export, method="knn", workspace=tagwright.Workspace(encoder="resnet18"))
    assert (line.id, line.suggestions[0].tag) == ("103", "grass")


def test_text_from_files_cannot_drive_the_terminal(run, colors):
    picture(colors / "new/\x1b[31m.jpg")
    (colors / "\x1b[2J.jpg").touch()
    result = run("suggest", colors, *QUICK)
    assert (
        "\x1b" not in result.out + result.err and r"\x1b[31m.jpg" in result.out and r"\x1b[2J" in result.err
    )


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("suggest nowhere", 1, "nowhere: no such file or folder"),
        ("apply nowhere", 1, "nowhere: no such folder"),
        ("index old/1.jpg", 1, "not a folder"),
        ("suggest old/1.jpg", 2, "give its folder"),
        ("suggest . --method magic", 2, "Choose from: default"),
        ("suggest . --encoder magic", 2, "siglip2 or resnet18"),
        ("suggest . --in ..", 2, "no such folder"),
        ("suggest . --model old", 1, "old"),
        ("apply . --from a.csv --min-score 0.5", 2, "does not go with"),
        ("train new -o model --encoder resnet18", 1, "no photo has tags"),
        ("rules . --remove sea", 2, "no rule 'sea'"),
    ],
)
def test_errors_name_their_cause(run, colors, monkeypatch, arguments, code, message):
    monkeypatch.chdir(colors)
    assert message in run(*arguments.split(), code=code).err
