"""A small world whose right answers are known: three subjects, each with its own look, title and tags."""

from datetime import datetime, timedelta
from zlib import crc32

import numpy as np

from tagwright.photo import Photo
from tagwright.vision.encoder import KEYWORD_PROMPT, unit
from tagwright.vision.resnet import ResNet18

SUBJECTS = {
    "forest": ("forest", "tree", "moss"),
    "city": ("city", "street", "traffic"),
    "beach": ("beach", "sand", "sea"),
}
DIMENSIONS = 64


def noise(text):
    return unit(np.random.default_rng(crc32(text.encode())).standard_normal(DIMENSIONS))


class ToyEncoder(ResNet18):
    """Puts each subject's tags near its pictures, and any other word somewhere else."""

    name, dimensions, reads_text = "toy", DIMENSIONS, True

    def embed_texts(self, texts):
        subject = {KEYWORD_PROMPT.format(tag): name for name, tags in SUBJECTS.items() for tag in tags}
        texts = [text.lower() for text in texts]
        return unit(np.array([noise(subject.get(text, text)) + 0.2 * noise(text) for text in texts]))

    def embed_keywords(self, keywords):
        return self.embed_texts([KEYWORD_PROMPT.format(keyword) for keyword in keywords])


def photo(subject, user, day, **fields):
    """Tagged as its subject always is, unless told otherwise."""
    name = f"{user}-photo-{day}"
    usual = {
        "tags": SUBJECTS[subject],
        "taken": datetime(2020, 1, 1) + timedelta(days=day),
        "title": f"A walk by the {subject}",
        "vector": unit(noise(subject) + 0.3 * noise(name)),
    }
    return Photo(name, user, **usual | fields)


def asked(subject, user, day=100, **fields):
    return photo(subject, user, day, **{"tags": ()} | fields)


def library(user):
    """The beach is both the commonest subject and the latest."""
    subjects = ["forest", "city"] * 6 + ["beach"] * 8
    return [photo(subject, user, day) for day, subject in enumerate(subjects)]
