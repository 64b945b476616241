"""What synthetic tables draw on, read from the public Flickr samples beside the checkout."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_plus

import numpy as np
import polars as pl

FLICKR = Path(__file__).parents[2] / "shared" / "data" / "flickr"
WORDS = 2_000_000
"""A large collection's text has a long tail of rare words that no small sample holds."""

_CAMERA, _TITLE, _DESCRIPTION, _TAGS, _LON, _LAT = 7, 8, 9, 10, 12, 13  # columns of YFCC100M
_FILE_NAME = re.compile(r"[A-Za-z_ -]{0,5}\d{3,}")


@dataclass(frozen=True)
class Samples:
    tags: pl.Series
    tag_counts: np.ndarray
    titles: pl.Series
    """One a subject: a real photo, whose tags are its slice of `subject_tags`."""
    subject_starts: np.ndarray
    subject_tags: np.ndarray
    words: pl.Series
    """Most frequent first."""
    description_lengths: np.ndarray
    file_name_share: float
    cameras: pl.Series
    places: np.ndarray
    """Latitude and longitude, NaN for a photo without them."""


def read_samples(tag_count: int) -> Samples:
    explore = pl.read_ndjson(FLICKR / "explore.jsonl.gz")
    challenge = pl.read_csv(FLICKR / "challenge-2016-tags.tsv.gz", separator="\t", has_header=False)
    rows = [line.split("\t") for line in (FLICKR / "yfcc100m-25-columns.tsv").read_text("utf-8").splitlines()]
    rows = [row for row in rows if row[_TAGS]]
    descriptions = [unquote_plus(row[_DESCRIPTION]) for row in rows]

    explore_tags = explore["tags"].explode().drop_nulls()
    explore_tags = explore_tags.filter(~explore_tags.str.contains("[:|]"))
    tags = _ranked(
        challenge[:, 1].str.replace_all(r"\+", "").str.split(",").explode(), explore_tags, size=tag_count
    )
    index = pl.element().replace_strict(tags, range(tag_count), default=None).drop_nulls()
    subjects = explore.select(pl.col("title").fill_null(""), pl.col("tags").list.eval(index))
    subjects = subjects.filter(pl.col("tags").list.len() > 0)
    subject_tags = subjects["tags"].explode().to_numpy()
    texts = pl.concat([explore["title"], pl.Series(descriptions)])
    return Samples(
        tags=tags,
        tag_counts=np.array([row[_TAGS].count(",") + 1 for row in rows]),
        titles=subjects["title"],
        subject_starts=np.r_[0, subjects["tags"].list.len().cum_sum().to_numpy()].astype(np.int64),
        subject_tags=subject_tags,
        words=_ranked(texts.str.to_lowercase().str.extract_all(r"\w+").explode(), size=WORDS),
        description_lengths=np.array([len(text.split()) for text in descriptions]),
        file_name_share=np.mean([bool(_FILE_NAME.match(unquote_plus(row[_TITLE]))) for row in rows]),
        cameras=pl.Series([unquote_plus(row[_CAMERA]) or None for row in rows]),
        places=np.array([(float(row[_LAT] or "nan"), float(row[_LON] or "nan")) for row in rows]),
    )


def _ranked(*sources: pl.Series, size: int) -> pl.Series:
    """Each source's values by frequency, then halves of them run together until there are enough."""
    counted = (source.drop_nulls().rename("value").value_counts() for source in sources)
    real = pl.concat(counts.sort("count", "value", descending=True)["value"] for counts in counted)
    first, second = np.random.default_rng(0).integers(len(real), size=(2, 2 * size))
    invented = real.gather(first).str.head(4) + real.gather(second).str.tail(4)
    return pl.concat([real, invented]).unique(maintain_order=True).head(size)
