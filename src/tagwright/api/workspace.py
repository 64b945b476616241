"""What every command shares: where state is kept, which encoder to use, where work runs."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import platformdirs

from tagwright.errors import UsageError
from tagwright.partitions import LOCAL, Runner
from tagwright.progress import SILENT, Progress

if TYPE_CHECKING:
    from tagwright.library import Library
    from tagwright.methods import Model, Setting
    from tagwright.vision import Encoder

StrPath: TypeAlias = str | os.PathLike[str]


def _default_home() -> Path:
    return Path(os.environ.get("TAGWRIGHT_HOME") or platformdirs.user_data_path("tagwright")).expanduser()


@dataclass(frozen=True)
class Workspace:
    home: Path = field(default_factory=_default_home)
    """Holds the catalog, vectors, decisions and journals."""
    cache: Path = field(default_factory=lambda: platformdirs.user_cache_path("tagwright"))
    """Holds the encoders."""
    encoder: str | None = None
    """The default one if not given; a saved model brings its own."""
    vocabulary: Path | None = None
    """A Lightroom keyword list to take new words from."""
    catalog: Path | None = None
    """A Lightroom catalog to learn from too."""
    runner: Runner = LOCAL
    progress: Progress = SILENT

    def library(self, folder: StrPath) -> "Library":
        from tagwright.library import Library

        return Library(Path(folder), Path(self.home), self.catalog, self.runner, self.progress)

    def open_encoder(self, name: str | None = None) -> "Encoder":
        from tagwright.vision import open_encoder

        return open_encoder(name or self.encoder or "siglip2", self.cache, self.progress)

    def setting(self, encoder: "Encoder | None") -> "Setting":
        from tagwright.methods import Setting

        words = None
        if self.vocabulary:
            from tagwright.formats.keyword_list import read_keyword_list

            words = read_keyword_list(Path(self.vocabulary))
        return Setting(self.cache, encoder, words, runner=self.runner, progress=self.progress)

    def load_model(self, folder: StrPath) -> "tuple[Model, Encoder | None]":
        """A saved model, and the encoder that it was trained with: the only one whose vectors fit it."""
        from tagwright.methods import Model

        name = Model.encoder_of(Path(folder))
        encoder = self.open_encoder(name) if name else None
        if encoder and self.encoder and self.open_encoder().id != encoder.id:
            raise UsageError(f"{folder} was trained with {encoder.name}; leave out --encoder {self.encoder}")
        return Model.load(Path(folder), self.setting(encoder)), encoder
