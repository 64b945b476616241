"""The two pipelines that benchmarks/index.py compares with. It runs this file in their own environment.

    python index_rivals.py usual|rclip PHOTOS FOLDER [PHOTOS FOLDER ...]

Prints photos a second for each folder, as JSON. Loading and a first batch are left out of the time.
"""

import json
import os
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image, ImageOps

BATCH = 8


def batches(items):
    items = iter(items)
    while batch := [item for _, item in zip(range(BATCH), items, strict=False)]:
        yield batch


def usual():
    """Pillow and transformers, with the same encoder as tagwright."""
    name = "google/siglip2-base-patch16-224"
    model = transformers.SiglipVisionModel.from_pretrained(name).eval()
    processor = transformers.AutoProcessor.from_pretrained(name)

    @torch.inference_mode()
    def embed(paths):
        for batch in batches(paths):
            model(
                **processor(images=[Image.open(path).convert("RGB") for path in batch], return_tensors="pt")
            )

    return embed


def rclip():
    """Full decodes in threads, ahead of ViT-B/32 at 256 px in ONNX Runtime. The weights are random."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    shape = transformers.CLIPVisionConfig(image_size=256, patch_size=32, hidden_act="gelu")
    model = transformers.CLIPVisionModelWithProjection(shape).eval()
    example = (torch.zeros(BATCH, 3, 256, 256),)
    torch.onnx.export(model, example, graph := BytesIO(), input_names=["pixels"], dynamo=False)
    session = onnxruntime.InferenceSession(graph.getvalue())

    def prepare(path):
        square = ImageOps.fit(Image.open(path).convert("RGB"), (256, 256), Image.Resampling.BICUBIC)
        return ((np.asarray(square, np.float32) / 255 - 0.45) / 0.27).transpose(2, 0, 1)

    def embed(paths):
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for batch in batches(threads.map(prepare, paths)):
                session.run(None, {"pixels": np.stack(batch)})

    return embed


def main():
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    rival, *jobs = sys.argv[1:]
    embed, rates = {"usual": usual, "rclip": rclip}[rival](), []
    for photos, folder in zip(jobs[::2], jobs[1::2], strict=True):
        paths = sorted(Path(folder).iterdir())[: int(photos)]
        if not rates:
            embed(paths[:BATCH])
        start = time.perf_counter()
        embed(paths)
        rates.append(len(paths) / (time.perf_counter() - start))
    print(json.dumps(rates))


if __name__ == "__main__":
    main()
