"""Vocabularies, as Lightroom exports them and as people type them."""

import pytest

from tagwright.errors import FileError
from tagwright.formats.keyword_list import read_keyword_list

LIST = (
    "[WHERE]\n\tSchweiz\n\t\t{Suisse}\n\t\t{Svizzera}\n\t\tZürich, ZH\n\t[Lakes]\n\t\t{Seen}\n\t\t007\nsea\n"
)
AS_CSV = """Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,
N,Y,Y,N,WHERE
Y,Y,Y,N,\tSchweiz
,,,,\t\t{Suisse}
,,,,\t\t{Svizzera}
Y,Y,Y,N,"\t\tZürich, ZH"
N,Y,Y,N,\t[Lakes]
Y,Y,Y,N,\t\t007
Y,Y,Y,N,sea
"""
SAVED = {
    "clean": LIST.encode(),
    "windows": LIST.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": LIST.replace("\n", "\r").encode(),
    "utf-16": LIST.encode("utf-16"),
    "blank lines and trailing tabs": LIST.replace("\n", " \t\n\t\n").encode(),
    "spaces for tabs": LIST.replace("\t", "    ").encode(),
    "synonym level with its keyword": LIST.replace("\t\t{", "\t{").encode(),
    "csv with a title, semicolons and notes": (
        "My keywords\n\n" + AS_CSV.replace(",", ";").replace("; ZH", ", ZH").replace("\n", ";note\n")
    ).encode(),
    "csv": AS_CSV.encode("utf-8-sig"),
}


def read(tmp_path, data):
    (tmp_path / "list.txt").write_bytes(data)
    return read_keyword_list(tmp_path / "list.txt")


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_hierarchy_headings_and_synonyms(tmp_path, data):
    assert read(tmp_path, data) == {
        "WHERE|Schweiz": ("Suisse", "Svizzera"),
        "WHERE|Schweiz|Zürich, ZH": (),
        "WHERE|Lakes|007": (),
        "sea": (),
    }


def test_a_plain_list(tmp_path):
    assert list(read(tmp_path, b"Sea\n gull\nsea\nPlaces | Paris")) == ["Sea", "gull", "Places|Paris"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\n\n", "no keywords"),
        (b"{sea}\n", "line 1 is a synonym"),
        (b"sea\ngull\t12\n", "line 2 has a tab"),
        ("Zürich".encode("cp1252"), "save it as UTF-8"),
        (b"".join(b"\t" * depth + b"a\n" for depth in range(200)), "100 levels"),
    ],
    ids=range(5),
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, data, reason):
    with pytest.raises(FileError, match=f"list.txt: .*{reason}"):
        read(tmp_path, data)


def test_real_lists(shared):
    places = read_keyword_list(shared / "formats/lightroom-keyword-starter/scandanavia.txt")
    assert places["WORLD LOCATION|Europe|Iceland|Austurland Region|Jokulsarlon"] == ("Jökulsárlón",)
    cameras = read_keyword_list(shared / "formats/lightroom-keyword-starter/Nikon.txt")
    assert "CAMERAS|Nikon|Nikon Digital|F-Mount|DX - Crop Sensor|D40" in cameras
    assert not [keyword for keyword in cameras if keyword.endswith(("CAMERAS", "To-Do", "]"))]
