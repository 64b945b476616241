"""One cell of the accuracy benchmark: a method, under a protocol and some conditions, on one data set."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl
from platformdirs import user_cache_path

from benchmarks import rivals
from tagwright.evaluation import Contender, Estimate, Split, protocols, run, score
from tagwright.library.teaching import most_instructive
from tagwright.methods import Setting
from tagwright.partitions import whole
from tagwright.photo import Batch
from tagwright.vision import open_encoder


@dataclass(frozen=True)
class Entry:
    protocol: str
    """One of `protocols.REPLAYS` or "keywordless" for a library; "test" for a table."""
    method: str = "default"
    encoder: str = "siglip2"
    exact: bool = False
    """Float vectors, whatever this machine would use."""
    enlarged: bool = False
    """Embed the pictures from camera-size copies."""
    latest: int | None = None
    """Train on only so many of a table's latest photos."""
    embedded: float = 1
    """The share of the history that has vectors."""
    titles: bool = False
    """Show a keywordless library's titles."""
    unseen_table: bool = False
    """Score a table with a ranker that never saw its train part either."""
    parameters: tuple[tuple[str, float], ...] = ()


def measure(entry: Entry, photos: Batch | tuple[Batch, Batch], ranker: Path | None) -> dict[str, Estimate]:
    split = _split(entry, photos)
    encoder = None if entry.protocol == "test" else open_encoder(entry.encoder)
    setting = Setting(user_cache_path("tagwright"), encoder, None, dict(entry.parameters), ranker)
    contender = _contender(entry.method, setting)
    if entry.protocol == "keywordless":
        model = contender.fit([])
        contender = replace(contender, fit=lambda train: model)
    if entry.embedded < 1:
        contender = replace(contender, fit=partial(_partly_embedded, contender.fit, entry.embedded))
    return score(run(split, replace(contender, warms_up=False)), split)


def _split(entry: Entry, photos) -> Split:
    if entry.protocol == "test":
        train, test = photos
        if entry.latest:
            train = train.sort("taken", maintain_order=True).tail(entry.latest)
        return protocols.held_out([train], test)
    if entry.protocol == "keywordless":  # folds ask about every photo once; their training goes unused
        return replace(protocols.folds(photos, 2), hides_text=not entry.titles)
    return protocols.REPLAYS[entry.protocol](photos)


def _contender(method: str, setting: Setting) -> Contender:
    outside = {
        "omikuji": Contender(method, rivals.Omikuji(threads=1).fit, observes=False),
        "fasttext": Contender(method, rivals.FastText(threads=1).fit, observes=False),
        "photo managers": Contender(method, rivals.photo_manager),
        "plain zero-shot": Contender(method, lambda train: rivals.starter_zero_shot(setting.encoder)),
    }
    return outside.get(method) or Contender.of(method, setting)


def _partly_embedded(fit, share: float, train):
    """As on a first run, which embeds the photos that teach most."""
    photos = whole(train)
    seen = most_instructive(photos, round(len(photos) * share))["id"]
    return fit([photos.with_columns(pl.when(pl.col("id").is_in(seen.implode())).then("vector"))])
