"""Photos of three subjects, through the real encoder, since the ranker knows its scales."""

from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from zlib import crc32

import numpy as np
from platformdirs import user_cache_path

from tagwright.methods import Model, Setting
from tagwright.photo import Photo, to_batch
from tagwright.vision import open_encoder
from tagwright.vision.encoder import unit

PICTURES = {"cat": "chelsea.png", "coffee": "coffee.png", "rocket": "rocket.jpg"}
SUBJECTS = {"cat": ("cat", "pet", "fur"), "coffee": ("coffee", "cup", "cafe"), "rocket": ("rocket", "launch")}
ENCODER = open_encoder()


@cache
def _vector(subject):
    return next(ENCODER.embed_files([str(files("skimage") / "data" / PICTURES[subject])]))


def photo(subject, day, user=None, **fields):
    """Tagged as its subject always is, unless told otherwise. Noise stands for another take."""
    name = f"{user}-{subject}-{day}"
    noise = unit(np.random.default_rng(crc32(name.encode())).standard_normal(ENCODER.dimensions))
    usual = {
        "tags": SUBJECTS[subject],
        "taken": datetime(2020, 1, 1) + timedelta(days=day),
        "vector": unit(_vector(subject) + 0.3 * noise),
    }
    return Photo(name, user, **usual | fields)


def asked(subject, day=100, user=None, **fields):
    return photo(subject, day, user, **{"tags": ()} | fields)


def library(user=None):
    return [photo(subject, 4 * day, user) for day, subject in enumerate([*SUBJECTS] * 7)]


def fit(photos, **setting):
    return Model.fit([to_batch(photos)], setting=Setting(user_cache_path("tagwright"), ENCODER, **setting))


def suggested(model, one, k=5):
    """One photo's suggestions, by tag."""
    [line] = model.suggest(to_batch([one]), k)
    return {suggestion.tag: suggestion for suggestion in line}
