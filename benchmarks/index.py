"""Time `tagwright index` beside the usual recipe and rclip's pipeline; also other formats and new keywords.

    python -m venv RIVALS && RIVALS/bin/pip install torch==2.13.0 transformers pillow onnx onnxruntime
    python -m benchmarks.index --rivals RIVALS/bin/python

The camera-size files are synthetic. The rivals' start-up is left out; tagwright is timed with and without.
Each rate is the median of three runs.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

import polars as pl
from PIL import Image, ImageChops

from benchmarks.camera_files import enlarged, grain, jpeg_with_preview, with_raw_preview, write_video
from tagwright.errors import FileError
from tagwright.lexicon import starter_words
from tagwright.vision import open_encoder
from tagwright.vision.decoding.pool import WORKERS

DATA = Path(__file__).parents[2] / "shared" / "data"
CAMERA = (6000, 4000)
RUNS = 3
RIVALS = {"rclip": ("rclip's pipeline", 1 / 2), "usual": ("Usual recipe", 1 / 12)}
"""Each one's name, and the share of the photos that it is given, since it is slow."""


def cpu():
    with suppress(OSError):
        facts = dict(re.findall(r"(?m)^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))
        flags = sorted(
            {"avx2", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8"} & {*facts["flags"].split()}
        )
        return f"{facts['model name']} (family {facts['cpu family']}; {', '.join(flags)})"
    return platform.processor()


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def whole_batches(count):
    return max(8, round(count / 8) * 8)


def make_folders(work, photos, scale):
    """Folders of camera-size JPEGs, and of small ones."""
    large, small = folders = [work / name for name in ("24 MP JPEG", "512 px JPEG")]
    for folder in folders:
        folder.mkdir()
    noise = grain(CAMERA)

    def enlarge(index):
        enlarged(Image.open(photos[index]), noise).save(large / f"{index}.jpg", quality=92)

    with ThreadPoolExecutor(WORKERS) as threads:
        list(threads.map(enlarge, range(whole_batches(320 * scale))))
    for index, photo in enumerate(photos[: whole_batches(880 * scale)]):
        shutil.copy(photo, small / f"{index}.jpg")
    os.sync()  # or the first runs would share the cores with the writing
    return folders


def index(folder, *options):
    """Run the command on a library that it has never seen. Gives how many photos it embedded, and seconds."""
    with TemporaryDirectory() as home:
        start = time.perf_counter()
        said = subprocess.check_output(
            [sys.executable, "-m", "tagwright", "index", folder, *options],
            env=os.environ | {"TAGWRIGHT_HOME": home},
            stderr=subprocess.DEVNULL,
            text=True,
        )
        elapsed = time.perf_counter() - start
    return int(re.search(r"([\d,]+) newly embedded", said)[1].replace(",", "")), elapsed


def start_up(folder, *options):
    """The seconds for one of the folder's photos, which loads all that the others need."""
    with TemporaryDirectory() as single:
        shutil.copy(min(folder.iterdir()), single)
        return min(index(single, *options)[1] for _ in range(RUNS))  # the first may build the graph


def compare(large, small, python):
    folders = [large, small]
    rows = {}
    for options in ([], ["--encoder", "resnet18"]):
        starts = [start_up(folder, *options) for folder in folders]
        runs = [median_low(index(folder, *options) for _ in range(RUNS)) for folder in folders]
        name = " ".join(["`tagwright index", *options]) + "`"
        rows[f"{name}, with {starts[0]:.1f} and {starts[1]:.1f} s of start-up"] = [n / s for n, s in runs]
        if not options:
            timed = zip(runs, starts, strict=True)
            rows["The same, after start-up"] = [(n - 1) / (taken - start) for (n, taken), start in timed]
    whole, steady, _ = rows.values()
    for rival, (name, share) in RIVALS.items() if python else []:
        jobs = [(str(whole_batches(share * len(list(folder.iterdir())))), folder) for folder in folders]
        command = [python, Path(__file__).with_name("index_rivals.py"), rival, *(jobs[0] + jobs[1]) * RUNS]
        found = json.loads(subprocess.check_output(command))
        rates = rows[f"{name}, after start-up"] = [median_low(found[0::2]), median_low(found[1::2])]
        for label, ours in {"after start-up": steady, "with our start-up alone counted": whole}.items():
            rows[f"Ratio to {rival}, {label}"] = [a / b for a, b in zip(ours, rates, strict=True)]
    megabytes = sum(path.stat().st_size for path in large.iterdir()) / len(list(large.iterdir())) / 1e6
    print(f"| Photos/s | {large.name} ({megabytes:.1f} MB) | {small.name} |\n|---|---|---|")
    for name, rates in rows.items():
        print(f"| {name} | {rates[0]:.2f} | {rates[1]:.2f} |")


def other_formats(work, photo, scale):
    picture = enlarged(Image.open(photo), grain(CAMERA))
    (work / "preview.jpg").write_bytes(jpeg_with_preview(picture, picture.resize((1620, 1080)), quality=92))
    picture.save(work / "large.jpg", quality=85)
    dng = DATA / "formats/pigallery2/test.dng"
    picture.save(work / "large.png", compress_level=1)
    frame = picture.resize((1920, 1080))
    write_video(work / "clip.mp4", (ImageChops.offset(frame, 4 * step, 0) for step in range(120)))
    files = {
        "24 MP JPEG with a full-HD preview": work / "preview.jpg",
        "12 MP HEIC from an iPhone, by its thumbnail": DATA / "formats/immich-test-assets/IMG_2682.heic",
        "RAW with a 24 MP preview": with_raw_preview(dng, work / "large.jpg", work / "large.dng"),
        "24 MP PNG": work / "large.png",
        "1080p H.264 video, three frames": work / "clip.mp4",
    }
    encoder, count = open_encoder(), max(2, round(32 * scale))

    def embed(paths):
        for vector in encoder.embed_files(paths):
            if isinstance(vector, FileError):
                raise vector

    print("\n| File to vector | Files/s |\n|---|---|")
    for name, path in files.items():
        embed([path] * WORKERS)
        print(f"| {name} | {count / seconds(embed, [path] * count):.1f} |")


def first_use(work, photo, scale):
    tags = pl.read_ndjson(DATA / "flickr/explore.jsonl.gz")["tags"].explode().drop_nulls().str.to_lowercase()
    starter = starter_words()
    new = (
        tags.filter(~tags.is_in(starter))
        .unique()
        .sort()
        .sample(max(8, round(5000 * scale)), seed=0)
        .to_list()
    )
    encoder = open_encoder(cache=work / "cache")
    rows = {
        "Building and checking the picture graph": (lambda: list(encoder.embed_files([photo])),),
        "Building and checking the text graph": (encoder.embed_texts, ["a first text"]),
        f"{len(new):,} new keywords": (encoder.embed_keywords, new),
        f"The same again, and the {len(starter):,} starter words": (encoder.embed_keywords, new + starter),
    }
    print("\n| From an empty cache, after the download | Seconds |\n|---|---|")
    for name, job in rows.items():
        print(f"| {name} | {seconds(*job):.3f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rivals", type=Path, help="the Python of the rivals' environment")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes, up to 1")
    options = parser.parse_args()
    photos = sorted(DATA.glob("libraries/*/**/*.jpg"))
    print(f"{cpu()}, {WORKERS} cores; {open_encoder().runtime}\n")
    with TemporaryDirectory() as work:
        compare(*make_folders(Path(work), photos, options.scale), options.rivals)
        other_formats(Path(work), photos[0], options.scale)
        first_use(Path(work), photos[0], options.scale)


if __name__ == "__main__":
    main()
