"""The encoders, by name."""

from pathlib import Path

from platformdirs import user_cache_path

from tagwright.errors import UsageError
from tagwright.progress import SILENT, Progress
from tagwright.vision.encoder import Encoder
from tagwright.vision.resnet import ResNet18
from tagwright.vision.siglip import SigLIP2

ENCODERS: dict[str, type[Encoder]] = {kind.name: kind for kind in (SigLIP2, ResNet18)}


def open_encoder(
    name: str = "siglip2", cache: Path | None = None, progress: Progress = SILENT, *, exact: bool = False
) -> Encoder:
    """The encoder with this name or stored id. Nothing is downloaded or loaded until it is used.

    `exact` forgoes int8 and token merging, to measure what they cost.
    """
    kind = ENCODERS.get(name.partition("@")[0].lower())
    if kind is None:
        raise UsageError(f"There is no encoder {name!r}. Choose {' or '.join(ENCODERS)}.")
    encoder = kind(cache or user_cache_path("tagwright"), exact, progress)
    if "@" in name and name != encoder.id:
        raise UsageError(f"These vectors are from {name}, and this release has {encoder.id}. Train again.")
    return encoder
