import bz2
import gzip
import io
import json
import lzma
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.errors import FileError
from tagwright.formats.tables import is_table, read_batch, read_table, spill
from tagwright.formats.tables.text import zstd
from tagwright.partitions import load
from tagwright.photo import SCHEMA, Photo

TAKEN = datetime(2024, 3, 25, 14, 30)
PHOTOS = [
    Photo("007", "anna", ("beach", "Places|Nice"), TAKEN, "Café", lat=43.5, lon=7.25),
    Photo("b", tags=("1.10",)),
]
CSV = 'id,user,tags,taken,title,lat,lon\n007,anna,"beach, Places|Nice",2024-03-25 14:30:00,Café,43.5,7.25\nb,,1.10,,,,\n'  # noqa: E501
FIRST = {"id": "007", "user": "anna", "tags": ["beach", "Places|Nice"], "taken": "2024-03-25T14:30:00"}
ROWS = [FIRST | {"title": "Café", "lat": 43.5, "lon": 7.25}, {"id": "b", "tags": ["1.10"]}]
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


def parquet(rows):
    pl.DataFrame(rows).write_parquet(out := io.BytesIO())
    return out.getvalue()


SAVED = {
    "clean.csv": CSV,
    "clean.jsonl": JSONL,
    "clean.parquet": parquet(ROWS),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.jsonl.bz2": bz2.compress(JSONL.encode()),
    "packed.csv.xz": lzma.compress(CSV.encode()),
    "packed.csv.zst": zstd.compress(CSV.encode()),
    "packed.parquet.gz": gzip.compress(parquet(ROWS)),
    "misnamed.csv": JSONL,
    "windows.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode-text.txt": CSV.encode("utf-16"),
    "titled.csv": f"My photos\nExported 2024,,\n\n{CSV},,,,,,\n\n",
    "totalled.csv": f"{CSV}Total,,,,,43.5,7.25\n",
    "twice-headed.csv": CSV.replace("\nb,", "\nid,user,tags,taken,title,lat,lon\nb,"),
    "german.csv": "Photo ID;Owner;Keywords;Date Taken;Title;Latitude;Longitude;Notiz\n"
    "007;anna;beach, Places | Nice;25.03.2024 14:30;Café;43,5;7,25;x\nb;NULL;1.10\n",
    "pandas.tsv": "\tid\tuser\ttags\ttaken\ttitle\tlat\tlon\n"
    "0\t007\tanna\t['beach', 'Places|Nice']\t2024-03-25 14:30:00+02:00\tCafé\t43.5\t7.25\n"
    "1\tb\tnan\t['1.10']\tNaT\tnan\tnan\tnan\n",
    "semicolon-tags.csv": CSV.replace("beach, ", "beach; "),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_photos(read, name):
    assert read(SAVED[name], name) == (PHOTOS, [])


@pytest.mark.parametrize(
    "text",
    [
        "2024:03:25 14:30:00",
        "2024-03-25T14:30:00Z",
        "2024/3/25 14:30",
        "25/03/2024 14:30",
        "3/25/2024 2:30 PM",
        "Monday, March 25th, 2024 at 2:30pm",
        "25 Mar 2024 14:30:00",
        "45376.6041666667",
        "1711377000",
        "1711377000000",
    ],
)
def test_times(read, text):
    assert read(f'id,taken\na,"{text}"\n') == ([Photo("a", taken=TAKEN)], [])


@pytest.mark.parametrize("text", ["-33,5", "−３３.５°", "33.5 s", """33 deg 30' 0.00"" S""", "33°30′S"])
def test_degrees(read, text):
    assert read(f'SourceFile,GPSLatitude,GPSLongitude\na,"{text}",1\n') == (
        [Photo("a", lat=-33.5, lon=1)],
        [],
    )


def test_another_row_may_settle_the_order_of_day_and_month(read):
    photos, _ = read("id,taken\na,01/02/2024\nb,25/02/2024\n")
    assert photos[0].taken == datetime(2024, 2, 1)
    with pytest.raises(FileError, match=r"line 2: .*01/02/2024.* day or the month"):
        read("id,taken\na,01/02/2024\n")


def test_bad_csv_rows_are_named_by_line_and_the_rest_are_kept(read):
    photos, reasons = read(
        'id,title,lat,lon\na,"two\nlines",1,2\n,no id,,\nb,,91,0\nc,"unpaired,,\nd,too,1,2,many\ne,,,\n'
    )
    assert [photo.id for photo in photos] == ["a", "e"]
    causes = ["line 4: has no id", "line 5: lat “91”", "line 6: has an unpaired quote", "line 7: has 5 cells"]
    assert all(map(str.startswith, sorted(reasons), causes)) and len(reasons) == 4


def test_bad_json_rows_are_named_by_line_and_the_rest_are_kept(read):
    bad = ['{"id": "b"', "[1]", '{"id": "c", "taken": "soon"}', '{"id": "d", "vector": [1]}']
    good = ['{"id": 1, "vector": [1, 2]}', "", '{"id": "e", "lat": NaN, "vector": [3, 4]}']
    deep = '{"id": "f", "x": ' + "[" * 100_000 + "]" * 100_000 + "}"
    photos, reasons = read("\n".join([*good, *bad, deep]), "photos.jsonl")
    assert [(photo.id, photo.vector.tolist()) for photo in photos] == [("1", [1, 2]), ("e", [3, 4])]
    assert sorted(reason.split(":")[0] for reason in reasons) == [f"line {n}" for n in range(4, 9)]


def test_a_bad_parquet_row_is_named_once(read):
    photos, reasons = read(parquet({"id": ["a", "b"], "lat": [1.0, 200.0], "lon": [1.0, 1.0]}), "p.parquet")
    assert [photo.id for photo in photos] == ["a"]
    assert [reason[:10] for reason in reasons] == ["row 2: lat"]


def test_many_bad_rows_are_counted_not_listed(read):
    _, reasons = read("id,title\n" + ",x\n" * 250)
    assert len(reasons) == 101 and reasons[-1] == "150 more bad rows"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "name,words\nx,y\n", "no header with an “id”"),
        ("a.csv", CSV.encode("cp1252"), "not UTF-8"),
        ("a.json", json.dumps(ROWS), "one JSON document"),
        ("a.csv.gz", gzip.compress(CSV.encode() * 50)[:-20], "cannot be unpacked"),
        ("a.parquet", parquet(ROWS)[:-20], "not readable as Parquet"),
        ("a.parquet", parquet({"name": ["a"]}), "no “id” column"),
        ("a.csv", "id\n" + "x" * 4_000_001, "line 2 is longer"),
        ("a.xlsx", b"PK\x03\x04\xff\xfe" * 9, "CSV UTF-8"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(FileError, match=f"{name}: .*{cause}"):
        read(content, name)


@settings(max_examples=300)
@given(st.sampled_from(list(SAVED)), st.integers(0, 10_000), st.binary(max_size=3), st.integers(0, 3))
def test_damage_anywhere_gives_photos_or_a_named_error(tmp_path_factory, name, place, noise, lost):
    content = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
    place %= len(content)
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content[:place] + noise + content[place + lost :])
    try:
        assert read_batch(path).schema == SCHEMA
    except FileError as error:
        assert error.path == path


def test_labels_and_image_paths(read, tmp_path):
    [photo], _ = read('id,image,visual_tags\na,pictures/a.jpg,"dune:0.5,fog"\n')
    assert photo.image == str(tmp_path / "pictures/a.jpg")
    assert photo.visual_tags == (("dune", 0.5), ("fog", 1.0))


@pytest.mark.parametrize("format", ["csv", "json"])
def test_the_examples_in_the_docs(read, format):
    docs = (Path(__file__).parents[2] / "docs/tables.md").read_text("utf-8")
    [photo], _ = read(docs.split(f"```{format}\n")[1].split("```")[0])
    assert (photo.tags, photo.taken) == (("beach", "Places|France|Nice"), TAKEN)


def test_a_folder_of_parts_is_one_table(tmp_path):
    (tmp_path / "user=anna").mkdir()
    (tmp_path / "user=anna/1.parquet").write_bytes(parquet({"id": ["b"]}))
    (tmp_path / "0.csv").write_text("id\na\n")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "report.html").touch()
    assert is_table(tmp_path)
    assert read_batch(tmp_path).select("id", "user").rows() == [("a", None), ("b", "anna")]
    (tmp_path / "_picks").mkdir()
    (tmp_path / "_picks/_DSC1.JPG").touch()
    assert not is_table(tmp_path)


def test_a_table_is_streamed_and_can_be_spilled_for_more_passes(tmp_path):
    path = tmp_path / "photos.csv"
    path.write_bytes(b"id\n" + b"".join(b"%d\n" % n for n in range(20_000)) + b"\xff\n")
    stream = read_table(path, rows=1000)
    kept = spill([next(stream) for _ in range(3)], tmp_path)
    with pytest.raises(FileError):  # so the end had not been read
        list(stream)
    assert [callable(partition) for partition in kept] == [False, True, True]
    assert pl.concat(map(load, kept))["id"].to_list() == list(map(str, range(3000)))
