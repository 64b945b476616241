"""Choose SigLIP 2's int8 scales, and record the probes' float vectors.

    python scripts/calibrate_int8.py ../shared/data

Pictures come from the first quarter of each library, which no protocol scores, less the reference pictures.
Texts are tags and titles from Flickr Explore. The result holds no word and no picture.
Afterwards raise GRAPH_VERSION in tagwright.vision.networks.
"""

import argparse
import gzip
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tagwright.vision import open_encoder
from tagwright.vision.decoding.pool import Decoders
from tagwright.vision.encoder import KEYWORD_PROMPT, SIDE, unit
from tagwright.vision.runtimes import OnnxRuntime
from tagwright.vision.siglip import probes, shipped
from tagwright.vision.siglip.tokens import BATCH
from tagwright.vision.siglip.towers import Tower

LEFT_IN_FLOAT = {"vision_model.encoder.layers.0.fc2"}
"""Rounding at this site does more harm than at any other."""
HEADROOM = 1.1
"""How much wider than the range seen here each channel's range is made."""


class Watched(Tower):
    """A float tower that also gives each site's input."""

    def __init__(self, weights):
        super().__init__(weights)
        self.weight_sizes = {}

    def project(self, x, site, layers):
        self.graph.output(site, x)
        self.weight_sizes[site] = np.sqrt((np.concatenate([weight for weight, _ in layers]) ** 2).mean(0))
        return super().project(x, site, layers)


def least_room(site):
    """Every channel gets at least the room of the channel at this quantile.

    In the later feed-forward layers a channel stands for a subject, such as spiders, and fires hard when
    that appears, however quiet it was in the samples.
    """
    *_, layer, kind = site.split(".")
    if kind != "fc2":
        return 0.1
    return 0.99 if int(layer) >= 6 else 0.6


def scales(site, moments, weight_sizes):
    """Each channel's step, code for zero, and mean.

    A coarse step blurs the channel; a fine one shrinks its weights, which blurs those. The two errors balance
    at the root of the channel's deviation over its weights' size, as in SmoothQuant. No step is so fine that
    its channel overflows.
    """
    lows, highs, means, squares = np.moveaxis(np.array(moments, np.float64), 1, 0)
    mean = means.mean(0)
    variance = np.maximum(squares.mean(0) - mean**2, 0)
    above, below = HEADROOM * (highs.max(0) - mean), HEADROOM * (mean - lows.min(0)) + 1e-3
    span = np.maximum(above, np.quantile(above, least_room(site))) + below
    balanced = (variance + 0.3 * np.median(variance)) ** 0.25 / np.sqrt(weight_sizes)
    finest = span / 255
    step = np.maximum(finest, balanced * np.quantile(finest / balanced, 0.5 if site.endswith("fc2") else 0.9))
    return np.array([step, np.rint(255 * below / span - mean / step), mean], np.float32)


def calibrate(weights, kind, samples, checks):
    """The scales of one tower's sites, and under `kind` the vectors of `checks`."""
    tower = Watched(weights)
    with TemporaryDirectory() as folder:
        (graph := Path(folder, "watched.onnx")).write_bytes(getattr(tower, kind)())
        network = OnnxRuntime(graph)
    moments = {site: [] for site in tower.weight_sizes}
    for inputs in samples:
        for site, values in zip(moments, network.run(**inputs), strict=False):
            rows = values.reshape(-1, values.shape[-1])
            moments[site].append([rows.min(0), rows.max(0), rows.mean(0), (rows**2).mean(0)])
    return {kind: unit(np.concatenate([network.run(**inputs)[-1] for inputs in checks]))} | {
        site: scales(site, moments[site], sizes)
        for site, sizes in tower.weight_sizes.items()
        if site not in LEFT_IN_FLOAT
    }


def sample_pictures(data):
    """Every other early photo; some also in grey, dark, or with a white border."""
    reference = {data / name for name in np.load(data / "siglip2-reference.npz")["images"]}
    paths = []
    for table in sorted(data.glob("libraries/*/photos.jsonl")):
        rows = table.read_text(encoding="utf-8").splitlines()
        paths += [table.parent / json.loads(row)["image"] for row in rows[: len(rows) // 4 : 2]]
    for index, path in enumerate(path for path in paths if path not in reference):
        yield (pixels := Decoders().squares(path, SIDE))
        if index % 12 == 0:
            yield pixels[..., [1, 1, 1]]
            yield pixels // 6
            yield np.pad(pixels[:, ::2, ::2], [[0], [SIDE // 4], [SIDE // 4], [0]], constant_values=255)


def sample_texts(data):
    with gzip.open(data / "flickr" / "explore.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    draw = random.Random(0).sample
    tags = draw(sorted({tag for row in rows for tag in row["tags"]}), 240)
    titles = draw([row["title"] for row in rows if row["title"]], 80)
    texts = [text.lower() for text in [*map(KEYWORD_PROMPT.format, tags + titles[:40]), *titles[40:]]]
    return [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public test data")
    data = parser.parse_args().data
    encoder = open_encoder("siglip2")
    weights, tokenizer = encoder.tower().weights, encoder.tokenizer()
    pictures = calibrate(
        weights,
        "pictures",
        ({"pixels": pixels} for pixels in sample_pictures(data)),
        ({"pixels": pixels[None]} for pixels in probes.pictures()),
    )
    texts = calibrate(
        weights,
        "texts",
        ({"tokens": tokenizer.rows(batch)} for batch in sample_texts(data)),
        [{"tokens": tokenizer.rows(probes.TEXTS)}],
    )
    np.savez_compressed(shipped.CALIBRATION, **pictures, **texts)


if __name__ == "__main__":
    main()
