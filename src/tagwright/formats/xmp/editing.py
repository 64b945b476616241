"""Adding keywords to a packet and taking them back: old bytes in, new bytes out."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from tagwright.formats.metadata import chosen, unite
from tagwright.formats.patches import patched
from tagwright.formats.problems import FormatError
from tagwright.formats.values import tidy_all
from tagwright.formats.xmp.fields import TAGS_LIST, WRITTEN, stated_keywords
from tagwright.formats.xmp.packet import Element, Packet
from tagwright.formats.xmp.splicing import append_items, removal
from tagwright.keywords import Keyword, distinct, fold, implied

_EMPTY = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""
    xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
    xmlns:digiKam="http://www.digikam.org/ns/1.0/">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Added(TypedDict):
    """What an edit wrote, by field. It can be stored as JSON."""

    entries: dict[str, list[str]]
    copies: dict[str, list[str]]
    """The old keywords with which a field was started."""


class Edit(NamedTuple):
    data: bytes
    added: Added


def add_keywords(
    xmp: bytes | None, keywords: Iterable[Keyword], inherited: Iterable[Keyword] = ()
) -> Edit | None:
    """Put the keywords, and the packet's old ones, into all three fields. None if they are there already.

    `inherited` is what the photo has elsewhere. A field that we start would hide it, so then it is copied in.
    """
    packet = Packet(_EMPTY if xmp is None else xmp)
    old = stated_keywords(packet)
    present = implied(chosen(old)) | set(map(fold, old))
    new = [keyword for keyword in distinct(tidy_all(keywords)) if fold(keyword) not in present]
    if not new:
        return None
    if not all(map(packet.values, WRITTEN)):
        old = unite([old, tidy_all(inherited)])
    if unfit := next(filter(_NOT_XML.search, [*new, *old]), None):
        raise FormatError(f"the keyword {unfit!r} has a character that XML cannot hold")

    added = Added(entries={}, copies={})
    for name, field in WRITTEN.items():
        held = _held(packet, name)
        copies = [text for text in distinct(map(field.spell, old)) if fold(text) not in held]
        texts = [text for text in distinct([*copies, *map(field.spell, new)]) if fold(text) not in held]
        if texts:
            data = patched(packet.data, append_items(packet, name, field.container, texts))
            packet = Packet(packet.encode(data))
            added["entries"][name] = texts if held else texts[len(copies) :]
            added["copies"][name] = [] if held else copies
    if not implied(stated_keywords(packet)) >= {fold(keyword) for keyword in (*old, *new)}:
        raise FormatError("the keywords did not read back from the edited XMP")
    return Edit(packet.encode(packet.data), added)


def remove_added(xmp: bytes, added: Added) -> bytes:
    """Take an edit back out of a packet that another program may have rewritten since."""
    packet = Packet(xmp)
    doomed: list[Element] = []
    for name in WRITTEN:
        ours = set(added["entries"].get(name, ()))
        if name == TAGS_LIST:  # as digiKam would write them again
            ours |= {text.replace("|", "/") for text in ours}
        copies = set(added["copies"].get(name, ()))
        items = packet.items(name)
        if {item.text for item in items} <= ours | copies:
            ours |= copies  # They stay in a field that has gained other entries, which would hide them.
        doomed += [item for item in items if item.text in ours]
    return packet.encode(patched(packet.data, (removal(packet, each) for each in _with_emptied(doomed))))


def _held(packet: Packet, name: str) -> set[str]:
    """A field's entries, folded. digiKam's own, with a slash inside a level, count as ours."""
    held = set(map(fold, packet.values(name)))
    if name == TAGS_LIST:
        spelled = map(WRITTEN[name].spell, map(fold, stated_keywords(packet)))
        held.update([text for text in spelled if text.replace("|", "/") in held])
    return held


def _with_emptied(doomed: list[Element]) -> list[Element]:
    """Replace items by their list, its property and its description, as far as nothing else is in those."""
    gone = set(doomed)
    for _ in ("list", "property", "description"):
        for parent in {element.parent for element in gone if element.parent}:
            bare = parent.attributes.keys() <= {"rdf:about"} and parent.name != "rdf:RDF"
            if bare and gone.issuperset(parent.children):
                gone.difference_update(parent.children)
                gone.add(parent)
    return list(gone)
