"""The model of a library. A large library's is kept, and used again until what it learned from changes."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.api.workspace import Workspace
from tagwright.errors import ModelError
from tagwright.library import Library
from tagwright.methods import Model
from tagwright.photo import Batch

if TYPE_CHECKING:
    from tagwright.vision import Encoder

WORTH_KEEPING = 10_000
"""With fewer examples, fitting takes hardly longer than loading."""


def learn(library: Library, examples: Batch, encoder: "Encoder", method: str, workspace: Workspace) -> Model:
    setting = workspace.setting(encoder)

    def fit() -> Model:
        return Model.fit([library.with_vectors(examples, encoder)], method, setting=setting)

    if len(examples) < WORTH_KEEPING:
        return fit()
    inputs = (library.digest(examples, encoder), method, setting.vocabulary, _installed())
    folder = Path(workspace.home, "index", "models", hashlib.sha256(repr(inputs).encode()).hexdigest()[:32])
    with suppress(ModelError):
        return Model.load(folder, setting)
    model = fit()
    shutil.rmtree(folder.parent, ignore_errors=True)  # one is kept, as each holds all the vectors
    with suppress(ModelError):  # the next run fits again
        model.save(folder)
    return model


def _installed() -> int:
    """When the code last changed. Other code may learn something else."""
    return max(file.stat().st_mtime_ns for file in Path(__file__).parents[1].rglob("*.py"))
