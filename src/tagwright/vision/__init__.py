"""Pixels and words to vectors.

Names are imported on first use, so that the decoding processes, which live below here, start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagwright.vision.decoding.pool import thumbnail
    from tagwright.vision.encoder import Encoder
    from tagwright.vision.registry import ENCODERS, open_encoder

__all__ = ["ENCODERS", "Encoder", "open_encoder", "thumbnail"]

_MODULES = {
    "ENCODERS": "registry",
    "Encoder": "encoder",
    "open_encoder": "registry",
    "thumbnail": "decoding.pool",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
