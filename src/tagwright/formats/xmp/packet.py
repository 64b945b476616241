"""An XMP packet as a tree of elements that know where their bytes are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NoReturn
from xml.parsers import expat

from tagwright.formats.limits import MAX_DEPTH, MAX_NAMESPACE_BYTES, MAX_TAGS, check_count, check_size
from tagwright.formats.problems import FormatError

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "stEvt": "http://ns.adobe.com/xap/1.0/sType/ResourceEvent#",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
}
_PREFIXES = {uri.rstrip("/"): prefix for prefix, uri in NAMESPACES.items()}
_PASSED_OVER = ("crs:", "darktable:", "photoshop:DocumentAncestors")
_CONTAINERS = ("rdf:Bag", "rdf:Seq", "rdf:Alt")
_UTF_16 = {b"\xff\xfe": "utf-16-le", b"<\0": "utf-16-le", b"\xfe\xff": "utf-16-be", b"\0<": "utf-16-be"}
_DECLARED = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["'](iso-8859-1|latin-?1|windows-1252)""", re.I)
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xpacket\s+begin[^>]*\?>\s*)?")
_LONG_NAMESPACE = re.compile(
    rb"""xmlns(?<=\sxmlns)[^\s=]*+\s*+=\s*+(["'])(?:(?!\1).){%d}""" % (MAX_NAMESPACE_BYTES + 1), re.DOTALL
)
_TRAILER = re.compile(rb"""<\?xpacket\s+end=["'][rw]["']\s*\?>""")


@dataclass(slots=True, eq=False)
class Element:
    name: str
    """With the usual prefix, whichever the file uses."""
    attributes: dict[str, str]
    start: int
    close: int = 0
    """Where its end tag starts, if it has one."""
    declared: dict[str, str] = field(default_factory=dict)
    """The namespace prefixes that it declares."""
    parent: "Element | None" = None
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Its value, also where that has qualifiers."""
        return "".join(self.pieces).strip() or next(self.find("rdf:value"), "")

    def find(self, name: str) -> Iterator[str]:
        """The values of a field at any depth, written as an attribute or as an element."""
        if name in self.attributes:
            yield self.attributes[name].strip()
        for child in self.children:
            if child.name == name:
                yield child.text
            else:
                yield from child.find(name)

    def resolve(self, prefix: str) -> str | None:
        """The usual prefix of the namespace that this prefix stands for here."""
        if prefix in self.declared:
            return _PREFIXES.get(self.declared[prefix].rstrip("/"))
        return self.parent.resolve(prefix) if self.parent else None


class Packet:
    """`data` is the packet as UTF-8, which all offsets refer to; `encode` gives the file's own encoding."""

    def __init__(self, raw: bytes) -> None:
        check_size(len(raw), "the XMP")
        declared = _DECLARED.match(raw)
        self.encoding = _UTF_16.get(raw[:2]) or ("cp1252" if declared else "utf-8")
        try:
            self.data = raw if self.encoding == "utf-8" else raw.decode(self.encoding).encode()
            self.rdf = _parse(self.data)
        except (UnicodeError, expat.ExpatError) as error:
            raise FormatError(f"the XMP does not parse: {error}") from error
        self._nodes = {node.attributes.get("rdf:nodeID"): node for node in self.rdf.children}
        self.descriptions = [node for node in self.rdf.children if node.name not in _CONTAINERS]
        self.properties: dict[str, list[Element]] = {}
        self.attributes: dict[str, str] = {}
        for description in self.descriptions:
            self.attributes.update(description.attributes)
            for child in description.children:
                self.properties.setdefault(child.name, []).append(child)

    def encode(self, data: bytes) -> bytes:
        return data if self.encoding == "utf-8" else data.decode().encode(self.encoding, "xmlcharrefreplace")

    def container(self, element: Element) -> Element | None:
        """The list that a property holds or points to."""
        node = element.attributes.get("rdf:nodeID")
        candidates = [self._nodes[node]] if node and node in self._nodes else element.children
        return next((child for child in candidates if child.name in _CONTAINERS), None)

    def items(self, name: str) -> list[Element]:
        """A property's list items. A plain value is its own only item."""
        holders = dict.fromkeys(self.container(each) or each for each in self.properties.get(name, ()))
        return [item for each in holders for item in (each.children if each.name in _CONTAINERS else [each])]

    def values(self, name: str) -> list[str]:
        """A property's values that are not empty, the default language first."""
        items = sorted(self.items(name), key=lambda item: item.attributes.get("xml:lang") != "x-default")
        return list(filter(None, [self.attributes.get(name, "").strip(), *(item.text for item in items)]))

    def value(self, name: str) -> str | None:
        return next(iter(self.values(name)), None)


@lru_cache(4096)
def _usual_name(name: str) -> str:
    uri, _, local = name.rpartition("\x01")
    return f"{_PREFIXES.get(uri.rstrip('/'), uri)}:{local}"


def _refuse_doctype(*_: object) -> NoReturn:
    raise FormatError("the XMP has a DOCTYPE, which XMP does not allow")


def _check_bulk(data: bytes) -> None:
    """The XML parser copies a namespace into each attribute's name before any handler could stop it."""
    check_count(data.count(b"<"), "XML tags", MAX_TAGS)
    check_count(data.count(b"="), "XML attributes")
    if _LONG_NAMESPACE.search(data):
        raise FormatError(f"an XML namespace is longer than the limit of {MAX_NAMESPACE_BYTES} bytes")


def _parse(data: bytes) -> Element:
    """The `rdf:RDF` element. Without a DOCTYPE there is no entity to expand or fetch."""
    _check_bulk(data)
    parser = expat.ParserCreate("utf-8", "\x01")
    header = _HEADER.match(data)  # Some programs garble its byte order mark.
    skipped = header.end() if header else 0
    current = Element("", {}, 0)
    declared: dict[str, str] = {}
    roots: list[Element] = []
    depth = passed_over = count = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal current, declared, depth, passed_over, count
        depth += 1
        if depth > MAX_DEPTH:
            raise FormatError(f"the XMP is nested deeper than the limit of {MAX_DEPTH} levels")
        if passed_over or current.name.startswith(_PASSED_OVER):
            passed_over += 1
        else:
            check_count(count := count + 1, "XML elements")
            usual = {_usual_name(key): value for key, value in attributes.items()}
            child = Element(_usual_name(name), usual, skipped + parser.CurrentByteIndex, 0, declared, current)
            current.children.append(child)
            current = child
            if child.name == "rdf:RDF":
                roots.append(child)
        declared = {}

    def end(name: str) -> None:
        nonlocal current, depth, passed_over
        depth -= 1
        if passed_over:
            passed_over -= 1
        elif current.parent:
            current.close = skipped + parser.CurrentByteIndex
            current = current.parent

    def text(piece: str) -> None:
        if not (passed_over or current.children):
            current.pieces.append(piece)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.StartNamespaceDeclHandler = lambda prefix, uri: declared.update({prefix or "": uri})
    parser.StartDoctypeDeclHandler = _refuse_doctype
    # Containers pad a packet with NULs, or leave the end of a longer one after its trailer.
    trailer = _TRAILER.search(data)
    parser.Parse(data[skipped : trailer.end() if trailer else None].rstrip(b"\0"), True)
    if not roots:
        raise FormatError("the XML is not XMP: it has no rdf:RDF element")
    return roots[0]
