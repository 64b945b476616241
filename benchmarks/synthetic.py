"""Synthetic photo tables of any size, to measure time and memory. They say nothing about accuracy.

    python -m benchmarks.synthetic OUT --photos 28000000

Tags, titles, text lengths, cameras and places are drawn from samples of Flickr. Rows are shuffled, as in a
real dump. A shoot's or a user's traits are hashes of its number, so each part is made on its own.
"""

import argparse
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.flickr_samples import Samples, read_samples
from tagwright.partitions import LOCAL, PARTITION_ROWS

FLICKR_PHOTOS, FLICKR_USERS = 28_000_000, 259_149
TEST_PHOTOS, TEST_USERS = 46_700, 7083
YEAR = 365 * 86_400
FIRST_SECOND = 34 * YEAR  # 2004
TOPICS = 4096


@dataclass(frozen=True)
class Shape:
    photos: int
    users: int | None = None
    """Flickr's 108 photos a user if not given."""
    tags: int = 1540
    dimensions: int = 0
    test_photos: int = TEST_PHOTOS

    @property
    def name(self) -> str:
        return "-".join(f"{value}-{name}" for name, value in asdict(self).items() if value)


@dataclass(frozen=True)
class Shoots:
    """Photos numbered from `starts[0]`, a shoot after another."""

    starts: np.ndarray
    users: np.ndarray
    seconds: np.ndarray


def write_tables(folder: Path, shape: Shape) -> tuple[Path, Path]:
    """Write the training table as a folder of parts, and a table of later, untagged photos."""
    random = np.random.default_rng(0)
    samples = read_samples(shape.tags)
    users = shape.users or max(1, round(shape.photos * FLICKR_USERS / FLICKR_PHOTOS))
    train, test = folder / "train", folder / "test.parquet"
    train.mkdir(parents=True)

    shoots = _plan(random, np.arange(users), shape.photos, first=0, skew=1.7, years=(0, 10))
    order = random.permutation(np.arange(shape.photos, dtype=np.uint32))

    def write_part(start: int) -> None:
        part = _photos(order[start : start + PARTITION_ROWS], shoots, samples, shape.dimensions)
        part.write_parquet(train / f"part-{start // PARTITION_ROWS:05}.parquet", compression_level=1)

    list(LOCAL.map(write_part, range(0, shape.photos, PARTITION_ROWS)))

    test_users = max(1, shape.test_photos * TEST_USERS // TEST_PHOTOS)
    asking = random.choice(max(users, test_users), test_users, replace=False)
    later = _plan(random, asking, shape.test_photos, first=shape.photos, skew=0.8, years=(10, 11))
    asked = _photos(shape.photos + np.arange(shape.test_photos), later, samples, shape.dimensions)
    asked.drop("tags").write_parquet(test)
    return train, test


def _plan(random, users, photos, *, first, skew, years) -> Shoots:
    """Give each user at least one photo, a few users very many, and cut each one's into shoots."""
    if photos < len(users):
        raise SystemExit(f"{len(users)} users need at least as many photos")
    activity = random.lognormal(0, skew, len(users))
    counts = 1 + random.multinomial(photos - len(users), activity / activity.sum())
    ends = np.cumsum(counts)
    shoot_counts = np.ceil(counts / random.lognormal(2, 0.8, len(users))).astype(int)
    cutter = np.repeat(np.arange(len(users)), shoot_counts - 1)
    starts = np.union1d(ends - counts, ends[cutter] - random.integers(1, counts[cutter] + 1))
    owner = np.searchsorted(ends, starts, side="right")
    joined = random.uniform(*years, len(users))[owner]
    seconds = FIRST_SECOND + YEAR * random.uniform(joined, years[1])
    return Shoots(first + starts, users[owner], seconds.astype(np.int64))


def _photos(numbers, shoots: Shoots, samples: Samples, dimensions: int) -> pl.DataFrame:
    photo = numbers.astype(np.int64)
    index = np.searchsorted(shoots.starts, photo, side="right") - 1
    shoot, user = shoots.starts[index], shoots.users[index]
    subject = _pick(len(samples.titles), shoot, 1)
    seconds = shoots.seconds[index] + 90 * (photo - shoot)
    frame = pl.DataFrame(
        {
            "id": pl.Series(photo).cast(pl.String),
            "user": "user" + pl.Series(user).cast(pl.String),
            "tags": _tags(photo, shoot, user, subject, samples),
            "taken": pl.Series(seconds * 1_000_000).cast(pl.Datetime("us")),
            "title": _titles(photo, shoot, subject, samples),
            "description": _descriptions(shoot, samples),
            **_places(shoot, user, samples),
            "camera": samples.cameras.gather(_pick(len(samples.cameras), user, 2)),
        }
    )
    return frame.with_columns(vector=_vectors(photo, shoot, subject, dimensions)) if dimensions else frame


def _tags(photo, shoot, user, subject, samples: Samples) -> pl.Series:
    """Mostly the shoot's subject, some of the user's habits, and a few from anywhere."""
    counts = samples.tag_counts[_pick(len(samples.tag_counts), shoot, 3)]
    row, slot = _slots(counts)
    source = _uniform(shoot[row] * 256 + slot, 4)
    habit = user[row] * 32 + _zipf(32, shoot[row] * 256 + slot, 5)
    popular = samples.subject_tags[
        _pick(len(samples.subject_tags), np.where(source < 0.2, photo[row] * 256 + slot, ~habit), 6)
    ]
    first, last = samples.subject_starts[subject[row]], samples.subject_starts[subject[row] + 1]
    on_subject = (source > 0.45) & (slot < last - first)
    tags = np.where(on_subject, samples.subject_tags[np.where(on_subject, first + slot, 0)], popular)
    once_each = (slot == 0) & (photo[row] < len(samples.tags))
    tags[once_each] = photo[row][once_each]
    return _lists(samples.tags.gather(tags), row).list.unique(maintain_order=True)


def _titles(photo, shoot, subject, samples: Samples) -> pl.Series:
    typed = samples.titles.gather(subject) + " " + samples.words.gather(_zipf(len(samples.words), photo, 7))
    from_camera = "IMG_" + pl.Series(photo % 10_000).cast(pl.String)
    return from_camera.zip_with(pl.Series(_uniform(shoot, 8) < samples.file_name_share), typed)


def _descriptions(shoot, samples: Samples) -> pl.Series:
    counts = samples.description_lengths[_pick(len(samples.description_lengths), shoot, 9)]
    row, slot = _slots(counts)
    words = samples.words.gather(_zipf(len(samples.words), shoot[row] * 4096 + slot, 10))
    texts = pl.repeat(None, len(shoot), dtype=pl.String, eager=True)
    return texts.scatter(np.flatnonzero(counts), _lists(words, row).list.join(" "))


def _places(shoot, user, samples: Samples) -> dict[str, pl.Series]:
    """Near the user's home or on a trip, and missing as often as on Flickr."""
    visited = np.where(_uniform(shoot, 11) < 0.3, ~shoot, user)
    spread = np.stack(
        [_uniform(visited, 12 + axis) ** 3 + 0.1 * _uniform(shoot, 14 + axis) for axis in (0, 1)]
    )
    lat, lon = samples.places[_pick(len(samples.places), visited, 16)].T + spread
    return {
        "lat": pl.Series(lat.clip(-90, 90), nan_to_null=True),
        "lon": pl.Series(lon.clip(-180, 180), nan_to_null=True),
    }


def _vectors(photo, shoot, subject, dimensions: int) -> pl.Series:
    topics = np.random.default_rng(1).standard_normal((TOPICS, dimensions), np.float32)
    vectors = np.random.default_rng(photo[0]).standard_normal((len(photo), dimensions), np.float32)
    vectors += topics[subject % TOPICS]
    vectors += topics[_pick(TOPICS, shoot, 17)]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return pl.Series(vectors).cast(pl.List(pl.Float32))


def _slots(counts):
    """For lists of these lengths, each item's list and its place in it."""
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) - (np.cumsum(counts) - counts)[row]


def _lists(values: pl.Series, row) -> pl.Series:
    frame = pl.DataFrame({"row": pl.Series(row).set_sorted(), "value": values})
    return frame.group_by("row", maintain_order=True).agg("value")["value"]


def _uniform(keys, trait: int):
    """A number in [0, 1) that depends only on the key and the trait (the SplitMix64 mixer)."""
    bits = (keys * 32 + trait).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return (bits >> 11) / 2.0**53


def _pick(size: int, keys, trait: int):
    return (_uniform(keys, trait) * size).astype(np.int64)


def _zipf(size: int, keys, trait: int):
    return (size ** _uniform(keys, trait)).astype(np.int64) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    for option in fields(Shape):
        default = FLICKR_PHOTOS // 100 if option.name == "photos" else option.default
        parser.add_argument(f"--{option.name.replace('_', '-')}", type=int, default=default)
    options = vars(parser.parse_args())
    print(*write_tables(options.pop("folder"), Shape(**options)), sep="\n")


if __name__ == "__main__":
    main()
