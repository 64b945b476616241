import bz2
from datetime import datetime
from urllib.parse import unquote_plus

import pytest

from tagwright.errors import FileError
from tagwright.formats.tables import read_batch, read_challenge, read_table
from tagwright.partitions import load


def row(id="1", taken="2011-11-07 07:20:22.0", tags="new+york,a%2Cb", lon="13.4", lat="52.5"):
    start = ["0", id, "hash", "10@N00", "nick", taken, "1320700000", "Canon+S95", "Caf%C3%A9", "", tags]
    return "\t".join([*start, "geo%3Alat%3D1", lon, lat, "16", *["x"] * 9, "0"]) + "\n"


@pytest.mark.parametrize(("width", "photos", "tagged", "tags"), [(25, 1000, 590, 3692), (23, 100, 87, 542)])
def test_real_rows(shared, width, photos, tagged, tags):
    path = shared / f"flickr/yfcc100m-{width}-columns.tsv"
    batch = read_batch(path)
    counts = batch["tags"].list.len()
    assert (len(batch), (counts > 0).sum(), counts.sum()) == (photos, tagged, tags)
    cells = [line.split("\t") for line in path.read_text().splitlines()]
    assert batch["id"].to_list() == [line[1 if width == 25 else 0] for line in cells]
    assert batch["title"].fill_null("").to_list() == [unquote_plus(line[-17]) for line in cells]


def test_a_row_is_decoded(read):
    [photo], _ = read(row(), "yfcc100m_dataset")
    assert (photo.user, photo.camera, photo.title) == ("10@N00", "Canon S95", "Café")
    assert photo.tags == ("new york", "a,b")
    assert (photo.lat, photo.lon, photo.taken) == (52.5, 13.4, datetime(2011, 11, 7, 7, 20, 22))


@pytest.mark.parametrize("taken", ["0001-01-01 00:00:00.0", "4501-01-01 00:00:00.0", "null"])
def test_an_impossible_time_or_place_is_dropped_and_the_photo_kept(read, taken):
    [photo], reasons = read(row(taken=taken, lon="-1.0", lat="-1.0"), "yfcc100m_dataset")
    assert (photo.taken, photo.lat, reasons) == (None, None, [])


def test_a_cut_row_is_named(read):
    photos, reasons = read(row() + row()[:20], "yfcc100m_dataset")
    assert len(photos) == 1 and reasons == ["line 2: has 5 cells where YFCC100M has 23 or 25"]


def test_autotags_beside_the_photos_are_joined_in_any_order(tmp_path):
    (tmp_path / "yfcc100m_dataset.bz2").write_bytes(bz2.compress("".join(map(row, "1234")).encode()))
    autotags = b"4\tdune:0.5100,sea+lion:0.8610\n9\tfog:0.9\n2\t\n"
    (tmp_path / "yfcc100m_autotags-2").write_text("1\tfog:0.5\n")
    (tmp_path / "yfcc100m_autotags.bz2").write_bytes(bz2.compress(autotags))
    found = [
        labels.to_list() for part in read_table(tmp_path, rows=3) for labels in load(part)["visual_tags"]
    ]
    assert found == [
        [{"tag": "fog", "score": 0.5}],
        [],
        [],
        [{"tag": "dune", "score": 0.51}, {"tag": "sea lion", "score": 0.861}],
    ]


def test_the_challenge_file(shared):
    ids, tags = read_challenge(shared / "flickr/challenge-2016-tags.tsv.gz")
    assert (len(ids), len(tags)) == (46_700, 1_540) and "black and white" in tags
    with pytest.raises(FileError, match="line 1"):
        read_challenge(shared / "flickr/autotag-concepts.txt")
