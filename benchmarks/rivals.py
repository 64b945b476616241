"""Rivals from outside the product. Each answers through `Model`, and so under its privacy rule.

Omikuji and fastText come with the `bench` extra. Both are given a photo's words, user, year, month, and map
cells at four scales: Omikuji as TF-IDF, and with the camera and the picture's vector where there are any.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy import sparse

from tagwright.evaluation.split import SCORED, with_truth
from tagwright.lexicon.starter import starter_words
from tagwright.methods import Model
from tagwright.methods.base import Candidates, Method, Query
from tagwright.partitions import Partition, whole
from tagwright.photo import Batch, conform, vectors_of
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.vision import Encoder

PROPOSED = 50
"""Tags proposed for each photo, so that five are left after the privacy rule."""
COMPANY_WEIGHT = 3
"""Of co-occurrence against recency. It was tuned on the libraries, which favours the rival."""
PICTURE_AXES = 64
"""Omikuji gets a vector's main components, on which it is faster and does better than on the whole."""
CELL_DEGREES = (10, 1, 0.1, 0.01)

Scored = Sequence[tuple[int, float]]
Predict = Callable[[Query, Histories], list[Scored]]


class _Rival(Method):
    def __init__(self, corpus: Corpus, predict: Predict, dimensions: int = 0, coined: Sequence[str] = ()):
        self.corpus, self.predict, self.dimensions, self.coined = corpus, predict, dimensions, coined

    def score(self, query: Query, histories: Histories) -> Candidates:
        lines = self.predict(query, histories)
        rows = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
        tags, scores = np.array([pair for line in lines for pair in line]).reshape(-1, 2).T
        return Candidates(rows, tags.astype(np.int64), scores, lambda index: "", self.coined.__getitem__)


@dataclass(frozen=True)
class Omikuji:
    """With its default parameters."""

    threads: int | None = None

    def fit(self, partitions: Sequence[Partition]) -> Model:
        import omikuji
        from sklearn.datasets import dump_svmlight_file
        from sklearn.decomposition import PCA
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.preprocessing import normalize

        photos, corpus = _training(partitions)
        tfidf = TfidfVectorizer(analyzer=str.split, dtype=np.float32)
        vectors = vectors_of(photos)
        axes = PCA(min(PICTURE_AXES, *vectors.shape), random_state=0).fit(vectors) if vectors.size else None

        def beside_pictures(words: sparse.csr_matrix, batch: Batch) -> sparse.csr_matrix:
            if axes is None:
                return words
            return sparse.hstack([words, normalize(axes.transform(vectors_of(batch)))], "csr")

        features = beside_pictures(tfidf.fit_transform(_tokens(photos)), photos)
        labels = photos["labels"].explode().to_numpy()
        offsets = np.append(0, photos["labels"].list.len().cum_sum().to_numpy())
        labels = sparse.csr_matrix((np.ones(len(labels)), labels, offsets))
        with TemporaryDirectory() as folder, _muted():
            with Path(folder, "train").open("wb") as file:
                file.write(b"%d %d %d\n" % (*features.shape, labels.shape[1]))
                dump_svmlight_file(features, labels, file, multilabel=True)
            trees = omikuji.Model.train_on_data(file.name, n_threads=self.threads)

        def predict(query: Query, histories: Histories) -> list[Scored]:
            asked = beside_pictures(tfidf.transform(_tokens(query.photos)), query.photos).tolil()
            rows = zip(asked.rows, asked.data, strict=True)
            return [trees.predict(zip(*row, strict=True), top_k=PROPOSED) for row in rows]

        return Model("omikuji", _Rival(corpus, predict, vectors.shape[1]))


@dataclass(frozen=True)
class FastText:
    """With hierarchical softmax."""

    epochs: int = 100
    threads: int | None = None

    def fit(self, partitions: Sequence[Partition]) -> Model:
        import fasttext

        photos, corpus = _training(partitions)
        labels = photos["labels"].list.eval("__label__" + pl.element().cast(pl.String)).list.join(" ")
        lines = (labels + " " + _tokens(photos)).shuffle(seed=0).to_frame()
        with TemporaryDirectory() as folder:
            lines.write_csv(path := Path(folder, "train"), include_header=False, quote_style="never")
            threads = self.threads or os.cpu_count()
            network = fasttext.train_supervised(
                str(path), loss="hs", epoch=self.epochs, thread=threads, verbose=0
            )

        def predict(query: Query, histories: Histories) -> list[Scored]:
            found = zip(*network.predict(_tokens(query.photos).to_list(), PROPOSED), strict=True)
            return [
                [(int(label.removeprefix("__label__")), p) for label, p in zip(*line, strict=True)]
                for line in found
            ]

        return Model("fasttext", _Rival(corpus, predict))


def photo_manager(partitions: Sequence[Partition]) -> Model:
    """Recent keywords, plus those that went with each one on the photo. A past photo weighs days^-0.5."""

    def scored(user: str, day: float, given: np.ndarray, histories: Histories) -> Scored:
        past = histories.of(user).rows()
        tags = past.tags
        shape = len(tags.lengths), len(histories.vocabulary)
        used = sparse.csr_array((np.ones(len(tags.values)), tags.values, tags.offsets), shape)
        recency = (np.abs(day - past.days) + 0.01) ** -0.5
        having = used[:, given]
        alike = having @ (1 / np.maximum(recency @ having, 1e-9))
        recent = recency @ used
        scores = recent / recent.max(initial=1e-9) + COMPANY_WEIGHT * (recency * alike) @ used
        return [(tag, scores[tag]) for tag in np.flatnonzero(scores)]

    def predict(query: Query, histories: Histories) -> list[Scored]:
        rows, users = query.rows, query.photos["user"]
        return [scored(user, rows.days[n], rows.tags[n], histories) for n, user in enumerate(users)]

    return Model("photo manager", _Rival(_training(partitions)[1], predict))


def starter_zero_shot(encoder: Encoder) -> Model:
    """The starter vocabulary's words that are nearest to the picture."""
    words = starter_words()
    meanings = encoder.embed_keywords(words)

    def predict(query: Query, histories: Histories) -> list[Scored]:
        likeness = vectors_of(query.photos) @ meanings.T
        return [[(-1 - word, row[word]) for word in np.argsort(-row)[:PROPOSED]] for row in likeness]

    return Model("starter zero-shot", _Rival(Corpus.build([]), predict, encoder.dimensions, words))


def _training(partitions: Sequence[Partition]) -> tuple[pl.DataFrame, Corpus]:
    """The photos with their tags' ids as `labels`, and no more of a corpus than the privacy rule needs."""
    photos = with_truth(whole(partitions)).filter(SCORED)
    corpus = Corpus.build([conform(photos.select("id", "user", "taken", "tags"))])
    ids = pl.element().replace_strict(dict(corpus.vocabulary.ids), return_dtype=pl.Int32)
    return photos.with_columns(labels=pl.col("truth").list.eval(ids).list.sort()), corpus


def _tokens(photos: pl.DataFrame) -> pl.Series:
    text = pl.concat_str("title", "description", separator=" ", ignore_nulls=True).str.to_lowercase()
    facts = [
        pl.format("user={}", pl.col("user").fill_null("").hash()),
        pl.format("camera={}", pl.when(pl.col("camera") != "").then(pl.col("camera").hash())),
        pl.col("taken").dt.to_string("year=%Y month=%m"),
        *(
            pl.format(f"cell{size}={{}},{{}}", pl.col("lat") // size, pl.col("lon") // size)
            for size in CELL_DEGREES
        ),
    ]
    words = text.str.replace_all(r"[\W_]+", " ")
    return photos.select(pl.concat_str(words, *facts, separator=" ", ignore_nulls=True)).to_series()


@contextmanager
def _muted() -> Iterator[None]:
    """Omikuji's native code logs to both streams, and has no switch for it."""
    sys.stdout.flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    with Path(os.devnull).open("w") as nowhere:
        for stream in kept:
            os.dup2(nowhere.fileno(), stream)
    try:
        yield
    finally:
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)
