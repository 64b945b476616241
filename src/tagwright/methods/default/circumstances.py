"""Place, date and camera keywords: whether this person uses that kind, and whether the photo agrees."""

import numpy as np

from tagwright.methods.default.facts import Fact
from tagwright.methods.default.kernels import Kernels
from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.own import Ballots
from tagwright.methods.default.past import Past
from tagwright.methods.default.table import Table
from tagwright.photo import Array
from tagwright.stats.ragged import look_up

_PHOTOS_TO_SHOW_A_HABIT = 30


class Circumstances:
    """Rates are by asked photo and kind: the share of the window that has a tag of that kind."""

    def __init__(self, past: Past, kinds: Array, kernels: Kernels, ballots: Ballots, lately: Array) -> None:
        """`kinds` are those of the ballots' columns, and `lately` weighs each link by its recency."""
        self._links, self._kernels, self._ballots = past.links, kernels, ballots
        has = np.zeros((len(past.photos), len(Kind)), np.float32)
        has[past.photos.tags.rows, kinds[ballots.columns]] = 1
        has[:, Kind.OTHER] = 1
        has = has.take(past.links.values, axis=0)
        sums = [past.links.sums(has * weights[:, None]) for weights in (kernels.balance, lately)]
        self._rates, self._recent_rates = (each / (each[:, :1] + 1e-9) for each in sums)

    def wanted_kinds(self, history_sizes: Array) -> Array:
        """By photo and kind, whether to coin such words: if the owner uses them, or for places, may yet."""
        wanted: Array = self._rates > 0
        places = wanted[:, Kind.CITY : Kind.CONTINENT + 1]
        places[:] = (places.any(axis=1) | (history_sizes < _PHOTOS_TO_SHOW_A_HABIT))[:, None]
        return wanted

    def fill(self, table: Table, kinds: Array, facts: list[Fact], fact_of_pair: Array) -> Array:
        """`kinds` are those of the pairs' words. Returns the pairs' kinds, which facts settle."""
        fact_kinds = np.array([fact.kind for fact in facts], np.int8)
        firm = np.array([fact.source != "text" for fact in facts], bool)
        confirmed = fact_of_pair >= 0
        kinds = np.where(confirmed, look_up(fact_kinds, fact_of_pair), kinds)
        stated = np.zeros(self._rates.shape, bool)
        stated[np.array([fact.row for fact in facts], np.int64)[firm], fact_kinds[firm]] = True
        rate = np.sqrt(self._rates[table.rows, kinds]) * (kinds != Kind.OTHER)
        table["kind.city"] = kinds == Kind.CITY
        table["kind.area"] = (kinds >= Kind.REGION) & (kinds <= Kind.CONTINENT)
        table["kind.country"] = kinds == Kind.COUNTRY
        table["kind.date"] = (kinds >= Kind.YEAR) & (kinds <= Kind.SEASON)
        table["kind.season"] = kinds == Kind.SEASON
        table["kind.camera"] = kinds == Kind.CAMERA
        table["kind.rate"] = rate
        table["kind.confirmed"] = rate * confirmed
        table["kind.lately"] = self._recent_rates[table.rows, kinds] * confirmed
        table["kind.contradicted"] = stated[table.rows, kinds] & ~confirmed
        at = np.flatnonzero(look_up(firm, fact_of_pair))
        if len(at) and len(self._links.values):
            self._fill_record(table, at, kinds[at])
        return kinds

    def _fill_record(self, table: Table, at: Array, kinds: Array) -> None:
        """Of the past photos to which the very word applied, those that got it and those that did not."""
        alike = self._kernels.same_circumstances()
        votes = look_up(self._ballots.count(alike), self._ballots.cells_of(table)[at])
        obeyed = votes[np.arange(len(at)), kinds]
        declined = (self._links.sums(alike)[table.rows[at], kinds] - obeyed).clip(0)
        table.set(
            at,
            {
                "kind.obeyed": np.log1p(2 * obeyed),
                "kind.declined": np.log1p(2 * declined),
                "kind.refused": declined / (declined + obeyed + 0.5),
            },
        )
