"""A real library as another person might have tagged it. These tags are synthetic, and only ever train.

The public libraries mostly name what is in the picture. Many people also tag the year, the place, the
occasion or who was there, and a ranker that never met such a word would hold the picture against it.
"""

from collections.abc import Collection
from functools import cache

import numpy as np
import polars as pl

from tagwright.lexicon import Gazetteer, geonames, starter_words
from tagwright.methods.default.kinds import SEASONS, Kind, Kinds
from tagwright.photo import Batch, conform

_SYLLABLES = [
    consonant + vowel for consonant in "bdfhjklmnrstv" for vowel in ("a", "e", "i", "o", "an", "el")
]
_FOLDERS = ["Inbox", "new", "images", "photos", "export", "Camera Roll", "DCIM/100CANON", "to sort", "shoot"]
_FOLDERS += ["RAW", "Selects", "misc", "Imports", "edited", "untagged", "Pictures/Phone", "backup", "album"]


class Tagger:
    """Each habit changes `photos`, which are in time order. `shoots` numbers them."""

    def __init__(
        self, photos: Batch, shoots: np.ndarray, gazetteer: Gazetteer, random: np.random.Generator
    ) -> None:
        self.photos, self._shoots, self._gazetteer, self._random = photos, shoots, gazetteer, random
        self._count = shoots.max() + 1

    def retagged(self) -> Batch:
        chances = {
            self.spares_words: 0.6,
            self.has_private_words: 0.5,
            self.tags_dates: 0.3,
            self.tags_cameras: 0.15,
            self.tags_places: 0.3,
            self.keeps_folders: 0.55,
            self.tags_occasions: 0.3,
            self.tags_people: 0.25,
        }
        for habit, chance in chances.items():
            if self._random.random() < chance:
                habit()
        return conform(self.photos)

    def spares_words(self) -> None:
        """Has no use for some: any, the rare, or the constant ones."""
        words, uses = self._words()
        bias = (1, 2 / uses, uses / 10)[self._random.integers(3)]
        chances = np.minimum(self._random.uniform(0.2, 0.6) * bias, 0.9)
        self._drop(words[self._random.random(len(words)) < chances].tolist())

    def has_private_words(self) -> None:
        """Follows a few subjects with a word of their own, as `dog` with Rex or Pepper."""
        words, uses = self._words()
        for word in self._random.choice(words, 4, p=uses / uses.sum()).tolist():
            name = self._names(1) if self._random.random() < 0.3 else self._random.choice(starter_words())
            self._add(np.where(self.photos["tags"].list.contains(word), name, ""))

    def tags_dates(self) -> None:
        years = np.cumsum(self._random.random(self._count) < 0.2)[self._shoots]  # whole ones keep the season
        pauses = pl.duration(days=pl.Series(365 * years))
        self.photos = self.photos.with_columns(pl.col("taken") + pauses).drop("lat", "lon")
        self._drop_kinds(Kind.YEAR, Kind.MONTH, Kind.SEASON)
        taken = self.photos["taken"].dt
        seasons = np.array(SEASONS)[taken.month() // 3 % 4]
        for words, chance in ((taken.strftime("%Y"), 0.75), (taken.strftime("%B"), 0.2), (seasons, 0.35)):
            if self._random.random() < chance:
                self._add(np.asarray(words))

    def tags_cameras(self) -> None:
        cameras = np.array(["Canon EOS 6D", "Nikon D750", "Fujifilm X100F", "Sony A7", "Olympus E-M5"])
        used = cameras[self._in_runs(self._random.integers(len(cameras), size=self._count))]
        self.photos = self.photos.with_columns(camera=used)
        self._drop_kinds(Kind.CAMERA)
        make, _, model = np.char.partition(used, " ").T
        for words in ([used], [make], [make, model])[self._random.integers(3)]:
            self._add(words)

    def tags_places(self) -> None:
        """Is at home or on a trip. Always with GPS: without, only real tags can say what a picture tells."""
        lats, lons, shares = _towns()
        towns = self._random.choice(len(lats), self._count, p=shares)
        towns[self._random.random(self._count) < self._random.uniform(0, 0.6)] = towns[0]
        towns = self._in_runs(towns)
        lat, lon = self._random.normal([lats[towns], lons[towns]], 0.003)
        self.photos = self.photos.with_columns(lat=lat, lon=lon)
        self._drop_kinds(Kind.CITY, Kind.REGION, Kind.COUNTRY, Kind.CONTINENT)
        places = self._gazetteer.near(lats[towns], lons[towns])
        for level, chance in (("city", 0.8), ("region", 0.3), ("country", 0.65), ("continent", 0.1)):
            if self._random.random() < chance:
                self._add(np.array([getattr(place, level) for place in places]))

    def keeps_folders(self) -> None:
        """Their names are no keywords: a date, a label for each shoot, or one folder and a few strays."""
        labels = self._random.choice(_FOLDERS, self._count)
        numbered = labels[0] + "-" + np.arange(self._count).astype(str)
        usual = self._random.choice([labels[0], ""])
        strays = np.where(self._random.random(self._count) < 0.3, labels, usual)
        forms = (np.full(self._count, ""), numbered, self._occasions(), strays, strays)
        names = forms[self._random.integers(len(forms))]
        self._file(names, dated=self._random.random() < (0.4 if any(names) else 1))

    def tags_occasions(self) -> None:
        """Names each shoot in its tags, and perhaps in its folder."""
        names = self._occasions()
        self._add(names[self._shoots])
        if self._random.random() < 0.6:
            self._file(names, dated=self._random.random() < 0.7)

    def tags_people(self) -> None:
        """Each comes to some shoots, and is then in some of the photos."""
        for name in self._names(3) + " " + self._names(3):
            came = self._random.random(self._count) < self._random.uniform(0.05, 0.4)
            shares = (came * self._random.uniform(0.3, 1.3, self._count))[self._shoots]
            self._add(np.where(self._random.random(len(shares)) < shares, name, ""))

    def _add(self, words: np.ndarray) -> None:
        """A word for each photo, or an empty one. People slip, skip whole shoots, start and stop."""
        done = self._random.random(self._count) < self._random.uniform(0.3, 1.9)
        if self._random.random() < 0.25:
            done &= (np.arange(self._count) < self._random.integers(self._count)) == self._random.integers(2)
        done = done[self._shoots] & (self._random.random(len(words)) < 0.97) & (words != "")
        tags = pl.concat_list("tags", pl.when(pl.Series(done)).then(pl.Series(words.tolist())))
        self.photos = self.photos.with_columns(tags.list.drop_nulls().list.unique(maintain_order=True))

    def _file(self, names: np.ndarray, dated: bool) -> None:
        """Puts each shoot in the folder of that name."""
        folders = pl.Series(names[self._shoots])
        if dated:
            folders = (
                self.photos["taken"].dt.strftime(self._random.choice(["%Y/%F ", "%F ", "%Y/"])) + folders
            )
        self.photos = self.photos.with_columns(groups=pl.concat_list(folders))

    def _occasions(self) -> np.ndarray:
        words, names = self._random.choice(starter_words(), self._count), self._names(self._count)
        return np.choose(self._random.integers(3, size=self._count), [names, words, names + " " + words])

    def _drop(self, words: Collection[str]) -> None:
        self.photos = self.photos.with_columns(pl.col("tags").list.filter(~pl.element().is_in(words)))

    def _drop_kinds(self, *kinds: Kind) -> None:
        kind_of = Kinds(self._gazetteer, 0).of_word
        self._drop([word for word in self._words()[0].tolist() if kind_of(word) in kinds])

    def _words(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique([tag for tags in self.photos["tags"].to_list() for tag in tags], return_counts=True)

    def _in_runs(self, by_shoot: np.ndarray) -> np.ndarray:
        """By photo, with half of the shoots going on as the one before."""
        changes = self._random.random(self._count) < 0.5
        return by_shoot[np.maximum.accumulate(changes * np.arange(self._count))][self._shoots]

    def _names(self, count: int) -> np.ndarray:
        """From a small stock, since every new word must be embedded."""
        stock = np.random.default_rng(0).choice(_SYLLABLES, (60, 3))
        return self._random.choice(["".join(syllables).title() for syllables in stock], count)


@cache
def _towns() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Latitudes, longitudes, and each one's share of the people."""
    places = geonames.derive()
    lats = places["town_lats"]
    (x, y, _), people = places["points"][: len(lats)].T, places["population"][: len(lats)].astype(float)
    return lats, np.degrees(np.arctan2(y, x)), people / people.sum()
