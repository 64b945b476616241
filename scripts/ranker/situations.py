"""Replays the public sets in the many situations that users are in. No table's test part is read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from scripts.ranker.lessons import Lesson, lesson
from scripts.ranker.taggers import Tagger
from tagwright.lexicon import Gazetteer
from tagwright.methods import Model, Setting
from tagwright.methods.default.askers import shoots_in_order
from tagwright.photo import Batch, conform

PHOTOS_A_USER = 20


def of_library(
    photos: Batch, setting: Setting, random: np.random.Generator, rounds: int = 4, retagged: bool = False
) -> Iterator[Lesson]:
    """Each shoot from the photos before it, after it, around it or just a few; whole, and photo by photo."""
    days = photos["taken"].dt.epoch("s").to_numpy() / 86_400
    shoots, gazetteer = shoots_in_order(np.zeros(len(days)), days), Gazetteer(setting.cache)
    for turn in range(rounds):
        for shoot in random.permutation(shoots.max() + 1)[:80]:
            asked = np.flatnonzero(shoots == shoot)[:40][:: 1 - 2 * (turn % 2)]
            before, after = np.flatnonzero(shoots < shoot), np.flatnonzero(shoots > shoot)
            around = np.flatnonzero((shoots != shoot) & (random.random(len(shoots)) < random.uniform(0.3, 1)))
            history = (before, after[::-1], around, _few(before, after, random))[turn % 4]
            theirs = Tagger(photos, shoots, gazetteer, random).retagged() if retagged else photos
            yield from _shoot(_thinned(theirs, random), history[-1000:], asked, setting, random)


def of_shared_library(photos: Batch, setting: Setting, random: np.random.Generator) -> Iterator[Lesson]:
    """A library's photos dealt out among users, since no public community comes with pictures."""
    for turn in range(8):
        users = random.integers(random.integers(6, 60), size=len(photos)).astype(str)
        held = random.random(len(photos)) < 0.3
        shared = _thinned(conform(photos.drop("title", "description")).with_columns(user=users), random)
        model = Model.fit(
            [shared.filter(~held)], setting=replace(setting, encoder=None) if turn % 2 else setting
        )
        asked = shared.filter(held)
        newcomers = asked.with_columns(user="new " + pl.col("id"))
        yield lesson("shared", model, newcomers if turn % 4 < 2 else asked)


def of_community(
    train: Batch, setting: Setting, random: np.random.Generator, asked: int = 500
) -> Iterator[Lesson]:
    """Later photos from earlier ones, at several dates and with little or much to learn from."""
    train = train.sort("taken", maintain_order=True)
    several = train["user"].n_unique() > 1
    for share in np.linspace(0.3, 0.92, 14):
        cut = int(share * len(train))
        later = train[cut : cut + int(len(train) * 0.08)]
        if several:
            later = later.filter(pl.int_range(pl.len()).shuffle(0).over("user") < PHOTOS_A_USER)
        later = later[: int(asked * 2)].sample(min(asked, len(later)), seed=0)
        for situation, count in (("table", cut), ("small table", int(10 ** random.uniform(1.7, 3.2)))):
            model = Model.fit([train[max(0, cut - count) : cut]], setting=setting)
            some = later if situation == "table" else later[: asked // 2]
            yield lesson(situation, model, some)
            yield lesson(
                "table, some tags", model, some[: asked // 8], _some_tags(some[: asked // 8], random)
            )


def heavy_users(train: Batch, count: int = 12) -> Iterator[Batch]:
    """The libraries, without pictures, of those who have the most days of photos."""
    days = (
        train.group_by("user")
        .agg(days=pl.col("taken").dt.date().n_unique())
        .sort("days", "user", descending=True)
    )
    for user in days.filter(pl.col("days") >= 8)["user"][:count]:
        yield train.filter(user=user).sort("taken", maintain_order=True)[-400:]


def _shoot(
    photos: Batch, history: np.ndarray, asked: np.ndarray, setting: Setting, random: np.random.Generator
) -> Iterator[Lesson]:
    asked = asked[photos["tags"].list.len().to_numpy()[asked] > 0]
    if not len(asked):
        return
    if random.random() < 0.06:
        setting = replace(setting, encoder=None)  # as with an encoder that reads no words
    model = Model.fit([photos[history]], setting=setting)
    fresh = photos if random.random() < 0.25 else conform(photos.drop("title", "description"))
    yield lesson("new shoot", model, fresh[asked])
    if random.random() < 0.5 and len(asked) > 2:
        done = random.random(len(asked)) < random.uniform(0.05, 0.5)
        halfway = model.fork()
        halfway.observe(photos[asked[done]])
        if done.any() and not done.all():
            yield lesson("rest of shoot", halfway, fresh[asked[~done]])
    for position in np.flatnonzero(random.random(len(asked)) < 0.4):
        model.observe(photos[asked[:position]])
        one = fresh[asked[[position]]]
        yield lesson("next photo", model, one)
        yield lesson("some tags", model, one, _some_tags(one, random))


def _few(before: np.ndarray, after: np.ndarray, random: np.random.Generator) -> np.ndarray:
    side = before if random.random() < 0.5 else after[::-1]
    return side[::-1][: int(10 ** random.uniform(0, 1.8)) * (random.random() < 0.7)]


def _thinned(photos: Batch, random: np.random.Generator) -> Batch:
    """Now and then without a field, or with only some pictures embedded."""
    missing = [
        names for names in (["taken"], ["lat", "lon"], ["camera"], ["vector"]) if random.random() < 0.05
    ]
    photos = conform(photos.drop([name for names in missing for name in names]))
    if random.random() < 0.05:
        return photos.with_columns(vector=pl.when(pl.Series(random.random(len(photos)) < 0.5)).then("vector"))
    return photos


def _some_tags(photos: Batch, random: np.random.Generator) -> list[list[str]]:
    """Some but not all of each photo's tags, if it has several."""
    return [
        [*random.permutation(tags)[: random.integers(1, max(2, len(tags)))]][: len(tags) - 1]
        for tags in photos["tags"].to_list()
    ]
