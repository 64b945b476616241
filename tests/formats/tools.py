"""Small real files, and ExifTool as the independent reader and writer."""

import io
import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
from PIL import Image

import tagwright
from tagwright.formats.xmp.packet import NAMESPACES
from tagwright.progress import SILENT, Progress

AWKWARD = (
    "Year|2024",
    "1.10",
    "People|Doe, Jane",
    "Music|AC/DC",
    "Places|Zürich",
    "007",
    "1e5",
    "True",
    "=1+1",
    "<b>",
)
KEYWORD_FIELDS = ("XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList")
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


class Reports(Progress):
    def __init__(self):
        self.errors, self.notes = [], []

    def skipped(self, error):
        self.errors.append(str(error))

    def note(self, message):
        self.notes.append(message)


def picture(path, size=(32, 24), seed=0, **options):
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)
    if path.suffix == ".heic":
        import pillow_heif

        pillow_heif.from_pillow(Image.fromarray(pixels)).save(path)
    else:
        Image.fromarray(pixels).save(path, **options)
    return path


def exiftool(*arguments):
    return subprocess.run(["exiftool", *map(str, arguments)], capture_output=True, check=True).stdout


def tag(path, *assignments):
    exiftool("-overwrite_original", "-m", *assignments, path)
    return path


def listed(path):
    """The three keyword fields as exact texts, which ExifTool's JSON does not give."""
    [description] = ElementTree.fromstring(exiftool("-X", *(f"-{name}" for name in KEYWORD_FIELDS), path))
    fields = {
        field.tag.partition("}")[2]: [item.text for item in field.iter(_RDF + "li")] or [field.text]
        for field in description
    }
    return [fields.get(name.partition(":")[2], []) for name in KEYWORD_FIELDS]


def all_but_keywords(path):
    """Every other tag that ExifTool finds, with the content of binary ones, and its warnings."""
    left_out = (f"--{name}" for name in (*KEYWORD_FIELDS, "System:all", "MPImageStart", "MPImageLength"))
    return exiftool("-j", "-b", "-a", "-u", "-G1:4", "-n", *left_out, path).splitlines()[2:]


def field(name, *items, container="Bag"):
    listing = "".join(f"<rdf:li>{item}</rdf:li>" for item in items)
    return f"<{name}><rdf:{container}>{listing}</rdf:{container}></{name}>"


def xmp(*descriptions, attributes=""):
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items() if prefix != "xml")
    body = "".join(
        f'<rdf:Description rdf:about="" {attributes}>{content}</rdf:Description>' for content in descriptions
    )
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}>{body}</rdf:RDF></x:xmpmeta>'.encode()


def exported(path, sidecars=(), progress=SILENT):
    """The row that `export` gives for a copy of this photo, alone in a folder with its sidecars."""
    with TemporaryDirectory() as folder:
        for file in (path, *sidecars):
            shutil.copyfile(file, Path(folder, file.name))
        tagwright.export(folder, out := io.BytesIO(), workspace=tagwright.Workspace(progress=progress))
    return json.loads(out.getvalue())
