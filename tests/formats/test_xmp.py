"""Reading and editing XMP packets."""

import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.formats.metadata import chosen
from tagwright.formats.problems import FormatError
from tagwright.formats.xmp.editing import add_keywords, remove_added
from tagwright.formats.xmp.reading import read_xmp
from tagwright.keywords import fold, from_levels, implied, is_machine_made
from tests.formats.tools import AWKWARD, all_but_keywords, field, listed, tag, xmp

SEA = field("dc:subject", "sea")
LAYOUTS = {
    "bag": xmp(SEA),
    "seq": xmp(field("dc:subject", "sea", container="Seq")),
    "plain value": xmp("<dc:subject>sea</dc:subject>"),
    "attribute": xmp("", attributes='dc:subject="sea"'),
    "empty lists": xmp(
        SEA + "<lr:hierarchicalSubject><rdf:Bag/></lr:hierarchicalSubject><digiKam:TagsList/>"
    ),
    "several descriptions": xmp("<xmp:Rating>3</xmp:Rating>", SEA, ""),
    "leading comment": b'<?xml version="1.0"?>\n<!-- <rdf:RDF> -->\n' + xmp(SEA),
    "other prefixes": xmp(SEA)
    .replace(b"dc:", b"d:")
    .replace(b":dc", b":d")
    .replace(b"rdf:", b"r:")
    .replace(b":rdf=", b":r="),
    "prefix in other use": xmp(SEA).replace(b"http://ns.adobe.com/lightroom/1.0/", b"urn:other"),
    "cdata": xmp(field("dc:subject", "<![CDATA[sea]]>")),
    "byte order mark and crlf": b"\xef\xbb\xbf" + xmp(SEA).replace(b"><", b">\r\n\t<"),
    "utf-16": xmp(SEA).decode().encode("utf-16"),
    "latin-1": b'<?xml version="1.0" encoding="ISO-8859-1"?><!-- \xe9 -->' + xmp(SEA),
    "nul padding": xmp(SEA) + bytes(9),
    "tags list only": xmp(field("digiKam:TagsList", "sea", container="Seq")),
}

LETTERS = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="|\ufffe\uffff")
LEVELS = st.text(LETTERS | st.sampled_from("aAb/ <>&\"',\t\n\r\x85"), min_size=1, max_size=6).filter(
    str.strip
)
SIMILAR = st.sampled_from(["a", "b", "A", "a/b", "b/a", "/", "a/", "a / b", "é", "e\u0301"])
TREES = st.lists(
    st.lists(LEVELS | SIMILAR, min_size=1, max_size=4)
    .map(from_levels)
    .filter(lambda k: not is_machine_made(k)),
    min_size=1,
    max_size=6,
)


@pytest.mark.parametrize("data", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_is_read_written_and_taken_back(data):
    assert read_xmp(data).keywords == ("sea",)
    edit = add_keywords(data, [*AWKWARD, "東京"])
    assert read_xmp(edit.data).keywords == ("sea", *AWKWARD, "東京")
    assert add_keywords(edit.data, AWKWARD) is None
    assert read_xmp(remove_added(edit.data, edit.added)).keywords == ("sea",)


@pytest.mark.parametrize(
    ("content", "keywords"),
    [
        (
            field("lr:hierarchicalSubject", "A", "A|B", "A|B|C") + field("dc:subject", "a", "B", "C", "D"),
            "A|B|C;D",
        ),
        (field("dc:subject", "Beach", "beach", "é", "e\u0301"), "Beach;é"),
        (field("digiKam:TagsList", "Music/AC|DC"), "Music|AC/DC"),
        (field("digiKam:TagsList", "Music/AC/DC") + field("dc:subject", "AC/DC"), "Music|AC/DC"),
        (
            field("digiKam:TagsList", "Music/AC/DC") + field("lr:hierarchicalSubject", "Music|AC/DC"),
            "Music|AC/DC",
        ),
        (field("digiKam:TagsList", "A/B", "A/C") + field("lr:hierarchicalSubject", "A|B"), "A|B;A|C"),
        (field("digiKam:TagsList", "auto/dog", "sea") + field("dc:subject", "dog", "sea", "auto"), "sea"),
        (
            field("lr:hierarchicalSubject", "st|dog", "darktable|format|jpg")
            + field("dc:subject", "jpg", "sea"),
            "sea",
        ),
        (field("dc:subject", "darktable", "exported", "format", "cr2", "sea"), "sea"),
        (field("dc:subject", "darktable", "sea"), "darktable;sea"),
        (field("dc:subject", "geo:lat=1.5", "sea", " "), "sea"),
        (field("MicrosoftPhoto:LastKeywordXMP", "A/B", "A/stale") + field("dc:subject", "B"), "A|B"),
        (field("mediapro:CatalogSets", "A|B"), "A|B"),
        (
            "<acdsee:categories>"
            + escape('<Category Assigned="0">A<Category Assigned="1">B</Category></Category>')
            + "</acdsee:categories>",
            "A|B",
        ),
    ],
)
def test_fields_are_reconciled(content, keywords):
    assert read_xmp(xmp(content)).keywords == tuple(keywords.split(";"))


def test_a_new_sidecar_holds_old_and_new_keywords_in_all_three_fields_and_nothing_else(tmp_path):
    (path := tmp_path / "a.xmp").write_bytes(add_keywords(None, AWKWARD, inherited=["old"]).data)
    flat = ["007", "1e5", "True", "=1+1", "<b>"]
    assert listed(path) == [
        ["old", "2024", "1.10", "Doe, Jane", "AC/DC", "Zürich", *flat],
        ["old", *AWKWARD],
        ["old", "Year/2024", "1.10", "People/Doe, Jane", "Music/AC|DC", "Places/Zürich", *flat],
    ]
    assert not [line for line in all_but_keywords(path) if b'"XMP-' in line]


def test_a_write_only_inserts_and_keeps_the_container():
    develop = "<crs:ToneCurve>\n<rdf:Seq ><rdf:li>0,  0</rdf:li></rdf:Seq></crs:ToneCurve><!-- note -->"
    subject = field("dc:subject", "sea", container="Seq")
    data = xmp(develop + subject, attributes="crs:Exposure2012 = '+0.50'")
    started = field("lr:hierarchicalSubject", "sea", "A|B") + field(
        "digiKam:TagsList", "sea", "A/B", container="Seq"
    )
    extended = field("dc:subject", "sea", "B", container="Seq")
    assert add_keywords(data, ["A|B"]).data == data.replace(subject.encode(), (extended + started).encode())


def test_machine_keywords_stay_in_the_file():
    edit = add_keywords(xmp(field("lr:hierarchicalSubject", "darktable|exported")), ["sea"])
    assert read_xmp(edit.data).stated == ("darktable|exported", "sea")


def test_another_spelling_or_an_ancestor_is_not_added():
    assert (
        add_keywords(xmp(field("lr:hierarchicalSubject", "Food|Café")), ["food|cafe\u0301", "Food"]) is None
    )


def test_after_another_programs_write_only_our_keywords_are_removed(tmp_path):
    edit = add_keywords(xmp(SEA), ["Places|Paris", "gull"])
    (path := tmp_path / "a.xmp").write_bytes(edit.data)
    tag(path, "-Rating=4", "-Subject+=Lyon", "-HierarchicalSubject+=Places|Lyon")
    path.write_bytes(remove_added(path.read_bytes(), json.loads(json.dumps(edit.added))))
    assert listed(path) == [["sea", "Lyon"], ["sea", "Places|Lyon"], []]
    assert any(b'Rating": 4' in line for line in all_but_keywords(path))


def test_a_keyword_that_digikam_respelled_is_still_removed():
    edit = add_keywords(xmp(SEA), ["Music|AC/DC"])
    assert remove_added(edit.data.replace(b"Music/AC|DC", b"Music/AC/DC"), edit.added) == xmp(SEA)


@pytest.mark.parametrize("data", [b"", b"<a/>", xmp(SEA)[:-9], b"\xff\xfe<"])
def test_what_is_not_xmp_is_refused(data):
    with pytest.raises(FormatError, match="XMP"):
        add_keywords(data, ["sea"])


@pytest.mark.parametrize("keyword", ["a\0b", "\x07", "\ud83d", "\uffff"])
def test_a_keyword_that_xml_cannot_hold_is_refused(keyword):
    with pytest.raises(FormatError, match="XML cannot hold"):
        add_keywords(None, [keyword])


@pytest.mark.parametrize(
    ("attributes", "saved"),
    [
        ('xmp:CreatorTool="Adobe Photoshop Lightroom Classic 13.2"', True),
        ('crs:Exposure2012="+0.5"', True),
        ('crs:Version="7.0" crs:HasSettings="False" tiff:Make="DJI"', False),
        ("", False),
    ],
)
def test_lightrooms_own_xmp_is_recognised(attributes, saved):
    assert read_xmp(xmp(SEA, attributes=attributes)).saved_by_lightroom is saved


@settings(max_examples=300)
@given(TREES)
def test_any_keyword_tree_survives_a_write_and_a_read(keywords):
    data = add_keywords(None, keywords).data
    assert set(read_xmp(data).keywords) == set(chosen(keywords))
    assert add_keywords(data, keywords) is None


@settings(max_examples=300)
@given(TREES, TREES)
def test_a_second_write_keeps_the_first_and_can_be_taken_back(old, new):
    data = add_keywords(None, old).data
    edit = add_keywords(data, new)
    keywords = read_xmp(edit.data if edit else data).keywords
    assert implied(keywords) == implied([*old, *new])
    assert {fold(keyword) for keyword in keywords} <= {fold(keyword) for keyword in (*old, *new)}
    assert edit is None or remove_added(edit.data, edit.added) == data
