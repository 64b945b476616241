"""Learns how you keyword photos, and keywords the next ones in your own words."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagwright.api.evaluate import evaluate
    from tagwright.api.export import export
    from tagwright.api.index import index
    from tagwright.api.suggest import suggest
    from tagwright.api.train import train
    from tagwright.api.workspace import Workspace
    from tagwright.api.write import apply, undo
    from tagwright.errors import TagwrightError
    from tagwright.methods import Model
    from tagwright.photo import Photo, Suggestion, to_batch

__all__ = [
    "Model",
    "Photo",
    "Suggestion",
    "TagwrightError",
    "Workspace",
    "apply",
    "evaluate",
    "export",
    "index",
    "suggest",
    "to_batch",
    "train",
    "undo",
]

# Each name is imported on first use, so that the command line starts quickly.
_MODULES = {
    "Model": "methods",
    "Photo": "photo",
    "Suggestion": "photo",
    "TagwrightError": "errors",
    "Workspace": "api.workspace",
    "apply": "api.write",
    "evaluate": "api.evaluate",
    "export": "api.export",
    "index": "api.index",
    "suggest": "api.suggest",
    "to_batch": "photo",
    "train": "api.train",
    "undo": "api.write",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
