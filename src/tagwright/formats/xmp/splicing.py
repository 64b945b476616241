"""Patches that add items to a property, or take them out, in the packet's own layout."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tagwright.formats.patches import Patch
from tagwright.formats.xmp.packet import NAMESPACES, Element, Packet

_ATTRIBUTE = re.compile(rb"""\s+([^\s=/>]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_START_TAG = re.compile(rb"<([^\s/>]+)(?:" + _ATTRIBUTE.pattern + rb")*+\s*(?P<empty>/?)>")
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)


class Node(NamedTuple):
    """An element to write."""

    name: str
    content: "str | Sequence[Node]"
    about: str | None = None


def append_items(packet: Packet, name: str, container: str, texts: Sequence[str]) -> Iterator[Patch]:
    """Extend the property's list; a property that is missing or a plain value becomes a `container`."""
    elements = packet.properties.get(name, [])
    if lists := list(filter(None, map(packet.container, elements))):
        yield _append(packet, lists[-1], [Node("rdf:li", text) for text in texts])
        return
    node = Node(name, [Node(container, [Node("rdf:li", text) for text in [*packet.values(name), *texts]])])
    yield from (removal(packet, element) for element in elements)
    yield from _attribute_removals(packet, name)
    about_photo = [each for each in packet.descriptions if "rdf:nodeID" not in each.attributes]
    if with_room := [each for each in about_photo if not _start_tag(packet, each)["empty"]]:
        yield _append(packet, with_room[0], [node])
    else:
        about = about_photo[0].attributes.get("rdf:about", "") if about_photo else ""
        yield _append(packet, packet.rdf, [Node("rdf:Description", [node], about)])


def removal(packet: Packet, element: Element) -> Patch:
    """Takes out the element and the white space before it."""
    return Patch(_blank_before(packet, element.start), _end(packet, element), b"")


def _attribute_removals(packet: Packet, name: str) -> Iterator[Patch]:
    for description in packet.descriptions:
        if name in description.attributes:
            tag = _start_tag(packet, description)
            for attribute in _ATTRIBUTE.finditer(packet.data, tag.end(1), tag.end()):
                prefix, _, local = attribute[1].decode().partition(":")
                if local == name.partition(":")[2] and description.resolve(prefix) == name.partition(":")[0]:
                    yield Patch(*attribute.span(), b"")


def _append(packet: Packet, parent: Element, nodes: Sequence[Node]) -> Patch:
    outer = _indent(packet, parent)
    inner = _indent(packet, parent.children[-1]) if parent.children else outer and outer + " "
    step = inner.removeprefix(outer) if inner.startswith(outer) and outer else inner and " "
    bound = frozenset(prefix for prefix in NAMESPACES if parent.resolve(prefix) == prefix)
    text = "".join(_render(node, inner, step, bound) for node in nodes).encode()
    tag = _start_tag(packet, parent)
    if tag["empty"]:
        return Patch(tag.start("empty"), tag.end(), b">%b%b</%b>" % (text, outer.encode(), tag[1]))
    position = _blank_before(packet, parent.close)
    return Patch(position, position, text)


def _render(node: Node, indent: str, step: str, bound: frozenset[str]) -> str:
    """An element declares its own prefix where needed, so that nothing outside it has to change."""
    prefix = node.name.partition(":")[0]
    attributes = "" if prefix in bound else f' xmlns:{prefix}="{NAMESPACES[prefix]}"'
    if node.about is not None:
        attributes += f' rdf:about="{node.about.translate(_ESCAPES)}"'
    if isinstance(node.content, str):
        content = node.content.translate(_ESCAPES)
    else:
        content = (
            "".join(_render(each, indent + step, step, bound | {prefix}) for each in node.content) + indent
        )
    return f"{indent}<{node.name}{attributes}>{content}</{node.name}>"


def _start_tag(packet: Packet, element: Element) -> re.Match[bytes]:
    tag = _START_TAG.match(packet.data, element.start)
    assert tag, "the XML parser accepted this tag"
    return tag


def _end(packet: Packet, element: Element) -> int:
    tag = _start_tag(packet, element)
    return tag.end() if tag["empty"] else packet.data.index(b">", element.close) + 1


def _blank_before(packet: Packet, position: int) -> int:
    while position and packet.data[position - 1] in b" \t\r\n":
        position -= 1
    return position


def _indent(packet: Packet, element: Element) -> str:
    """The line break and indentation before an element; nothing in a packet written on one line."""
    blank = packet.data[_blank_before(packet, element.start) : element.start].decode()
    line = re.search(r"\r?\n[ \t]*\Z", blank[-200:])
    return line[0] if line else ""
