"""Folders of photos for tests, written and read back by ExifTool, which shares no code with tagwright."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

KEYWORD_FIELDS = ("XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList")


def exiftool(*commands):
    """Run each list of arguments, all in one process."""
    lines = "\n-execute\n".join("\n".join(map(str, command)) for command in commands)
    arguments = ["exiftool", "-@", "-", "-common_args", "-q", "-m"]
    return subprocess.run(arguments, input=lines, capture_output=True, text=True, check=True).stdout


def read_fields(*paths):
    """Every tag of each file as a list of texts. From XML, as ExifTool's JSON turns `1.10` into a number."""
    found = {}
    for file in ElementTree.fromstring(exiftool(["-X", "-a", "--System:all", "--ExifTool:all", *paths])):
        fields = found[Path(next(v for k, v in file.attrib.items() if k.endswith("about")))] = {}
        for tag in file:
            space, _, name = tag.tag.rpartition("/1.0/}")
            texts = [text for text in tag.itertext() if text.strip()]
            fields.setdefault(f"{space.rpartition('/')[2]}:{name}", []).extend(texts)
    return found


def read_rows(table):
    return [json.loads(line) for line in table.read_text(encoding="utf-8").splitlines()]


def lay_out(library, folder, rows=None):
    """Copy a shared library's pictures into folders by month, with their rows written in as XMP and EXIF."""
    commands, placed = [], {}
    for row in rows or read_rows(library / "photos.jsonl"):
        name = f"{row['taken'][:7]}/{row['id']}.jpg"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(library / row["image"], folder / name)
        fields = [
            ("EXIF:DateTimeOriginal", row["taken"]),
            ("EXIF:Model", row["camera"]),
            ("XMP-dc:Title", row["title"]),
            ("XMP-dc:Description", row["description"]),
            ("XMP-exif:GPSLatitude", row["lat"]),
            ("XMP-exif:GPSLongitude", row["lon"]),
            *(("XMP-dc:Subject", tag.rpartition("|")[2]) for tag in row["tags"]),
            *(("XMP-lr:HierarchicalSubject", tag) for tag in row["tags"] if "|" in tag),
        ]
        assignments = [f"-{tag}={' '.join(str(value).split())}" for tag, value in fields if value is not None]
        commands.append(["-overwrite_original", *assignments, folder / name])
        placed[name] = row
    exiftool(*commands)
    return placed


def picture(path, seed=None, taken="2024:05:01 12:00:00", keywords=(), color=None):
    """A small picture, the same for the same seed, which is by default its name."""
    seed = path.name if seed is None else seed
    noise = np.random.default_rng(list(str(seed).encode())).integers(0, 256, (6, 8, 3), np.uint8)
    image = Image.fromarray(noise).resize((64, 48))
    if color:
        image = Image.blend(image, Image.new("RGB", image.size, color), 0.9)
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = Image.registered_extensions().get(path.suffix.lower())
    embedded = {"xmp": xmp(*keywords)} if keywords else {}
    image.save(path, kind if kind in Image.SAVE else "TIFF", exif=exif.tobytes(), **embedded)
    return path


def xmp(*keywords, attributes=""):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" {attributes}>
   <dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>""".encode()


def snapshot(folder):
    """Every file's hash, hidden ones too."""
    files = filter(Path.is_file, folder.rglob("*"))
    return {p.relative_to(folder).as_posix(): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}
