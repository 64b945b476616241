import csv
import io
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tagwright.errors import FileError
from tagwright.formats.tables import Line, read_batch, read_lines, write_lines, write_table
from tagwright.keywords import from_levels, levels
from tagwright.photo import Photo, Suggestion, to_batch, with_vectors

AWKWARD = ["=1+1", "'=x", "NULL", "nan", "[1]", '["a"]', "a, b", "a;b", "007", "-", '"', "id", "a\nb", "{}"]
texts = (
    st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=8) | st.sampled_from(AWKWARD)
).filter(str.strip)
words = texts.map(str.strip)
keywords = words.map(lambda word: from_levels(levels(word))).filter(bool)


def tuples(items):
    return st.lists(items, max_size=3).map(tuple)


photos = st.builds(
    Photo,
    id=texts,
    user=st.none() | texts,
    tags=tuples(keywords),
    taken=st.none() | st.datetimes(datetime(1826, 1, 1)),
    title=st.none() | texts,
    lat=st.floats(-90, 90),
    lon=st.floats(-180, 180),
    groups=tuples(words),
    visual_tags=tuples(st.tuples(words, st.sampled_from([0.25, 1.0]))),
    rejected=tuples(keywords),
)


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
@settings(max_examples=60)
@given(photos=st.lists(photos, max_size=4), dimensions=st.sampled_from([0, 3]))
def test_a_table_reads_back_as_it_was_written(tmp_path_factory, format, photos, dimensions):
    batch = with_vectors(to_batch(photos), np.random.default_rng(0).normal(size=(len(photos), dimensions)))
    path = tmp_path_factory.getbasetemp() / f"table.{format}"
    with path.open("wb") as out:
        write_table([batch[:1], batch[1:]], out, format)
    assert_frame_equal(read_batch(path), batch)


def test_no_cell_is_a_formula():
    write_table(
        [to_batch([Photo("@a", tags=("-b",), title="=c()", lat=-1, lon=-2)])], out := io.BytesIO(), "csv"
    )
    [row] = csv.DictReader(io.StringIO(out.getvalue().decode()))
    assert (row["id"], row["tags"], row["title"], row["lat"]) == ("'@a", "'-b", "'=c()", "-1.0")


def test_a_failing_source_is_not_hidden_by_the_parquet_writer():
    def failing():
        yield to_batch([Photo("a")])
        raise FileError("source", "is cut short")

    with pytest.raises(FileError, match="cut short"):
        write_table(failing(), io.BytesIO(), "parquet")


suggestions = st.builds(Suggestion, keywords, st.sampled_from([0.0, 0.8125]), words, st.booleans())
lines = st.builds(Line, texts, st.just(()), st.lists(suggestions, min_size=1, max_size=3).map(tuple))


@pytest.mark.parametrize("format", ["jsonl", "csv"])
@given(lines=st.lists(lines, max_size=3, unique_by=lambda line: line.id))
def test_suggestion_lines_read_back(tmp_path_factory, format, lines):
    path = tmp_path_factory.getbasetemp() / f"lines.{format}"
    with path.open("w", encoding="utf-8") as out:
        write_lines(lines, out, format)
    assert read_lines(path) == lines


def test_suggestions_edited_in_a_spreadsheet(tmp_path):
    path = tmp_path / "edited.csv"
    edited = (
        "ID;Tag;Score;Why;New\r\na.jpg;Café;0,83;seen;FALSE\r\n;;;;\r\nb.jpg;;0,5;;\r\na.jpg; Pets | dog\r\n"
    )
    path.write_text(edited, "utf-8-sig", newline="")
    added = Suggestion("Café", 0.83, "seen"), Suggestion("Pets|dog", 1.0, "")
    assert read_lines(path) == [Line("a.jpg", (), added), Line("b.jpg", (), ())]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,tag,score,why\na.jpg,dog,1\nb.jpg,Paris, France,1\n", "line 3: score “France”"),
        ("id,tag\n,dog\n", "line 2: has no id"),
        ("id,tags\na.jpg,dog\n", "no “tag” column"),
        ('{"id": "a", "suggestions": []}\n{"id": "b"', "line 2: is not JSON"),
        ('{"id": "a", "tags": ["dog"]}', "line 1: has no list of suggestions"),
    ],
)
def test_one_bad_suggestion_refuses_the_whole_file(tmp_path, content, cause):
    (path := tmp_path / "edited").write_text(content)
    with pytest.raises(FileError, match=cause):
        read_lines(path)
