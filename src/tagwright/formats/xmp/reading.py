"""What an XMP packet says about its photo."""

import re
from collections.abc import Iterator

from tagwright.formats.metadata import Metadata
from tagwright.formats.values import camera_name, degrees, parse_time, place
from tagwright.formats.xmp.fields import stated_keywords
from tagwright.formats.xmp.packet import Packet
from tagwright.keywords import distinct

_NUMBER = re.compile(r"(-?\d+(?:\.\d*)?)(?:/([1-9]\d*))?")
_SET_BY_CAMERAS = {"crs:Version", "crs:HasSettings", "crs:HasCrop", "crs:AlreadyApplied"}
_TIMES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")


def read_xmp(data: bytes) -> Metadata:
    packet = Packet(data)
    extension = packet.value("photoshop:SidecarForExtension")
    return Metadata.of_keywords(
        stated_keywords(packet),
        title=packet.value("dc:title"),
        description=packet.value("dc:description"),
        taken=parse_time(*map(packet.value, _TIMES)),
        camera=camera_name(packet.value("tiff:Make"), packet.value("tiff:Model")),
        people=distinct(filter(None, _face_names(packet))),
        sidecar_for=extension and "." + extension.lower().lstrip("."),
        saved_by_lightroom=_saved_by_lightroom(packet),
        **place(_coordinate(packet, "exif:GPSLatitude"), _coordinate(packet, "exif:GPSLongitude")),
    )


def _coordinate(packet: Packet, name: str) -> float | None:
    """XMP's `50,5.37N` and `50,5,22N`, and Apple's plain number with the hemisphere in a field of its own."""
    text = packet.value(name) or ""
    parts = [float(number) / float(divisor or 1) for number, divisor in _NUMBER.findall(text[:100])]
    return degrees(parts, text[-1] if text[-1:].isalpha() else packet.value(name + "Ref") or "")


def _within(packet: Packet, name: str, field: str) -> list[str]:
    return [value for element in packet.properties.get(name, ()) for value in element.find(field)]


def _face_names(packet: Packet) -> Iterator[str]:
    pending = list(packet.properties.get("mwg-rs:Regions", ()))
    for element in pending:
        if element.name != "rdf:li":
            pending += element.children
        elif next(element.find("mwg-rs:Type"), "Face") == "Face":
            yield from element.find("mwg-rs:Name")
    yield from _within(packet, "MP:RegionInfo", "MPReg:PersonDisplayName")
    yield from packet.values("Iptc4xmpExt:PersonInImage")


def _saved_by_lightroom(packet: Packet) -> bool:
    """Lightroom is named as a writer, or there are its develop settings and no history that names another."""
    writers = _within(packet, "xmpMM:History", "stEvt:softwareAgent")
    if any("Lightroom" in writer for writer in writers + packet.values("xmp:CreatorTool")):
        return True
    names = {*packet.attributes, *packet.properties} - _SET_BY_CAMERAS
    return not writers and any(name.startswith("crs:") for name in names)
