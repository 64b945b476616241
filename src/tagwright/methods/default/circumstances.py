"""Place, date and camera keywords: whether this person uses that kind, and whether the photo agrees."""

import numpy as np

from tagwright.methods.default.facts import Fact
from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.table import Table
from tagwright.photo import Array
from tagwright.stats.ragged import look_up

_PHOTOS_TO_SHOW_A_HABIT = 30


def wanted_kinds(rates: Array, history_sizes: Array) -> Array:
    """By photo and kind, whether to coin such words: if the owner uses them, or for places, may yet."""
    wanted = rates > 0
    places = slice(Kind.CITY, Kind.CONTINENT + 1)
    wanted[:, places] = (wanted[:, places].any(axis=1) | (history_sizes < _PHOTOS_TO_SHOW_A_HABIT))[:, None]
    return wanted


def fill_kinds(table: Table, kinds: Array, facts: list[Fact], fact_of_pair: Array, rates: Array) -> Array:
    """`kinds` are those of the pairs' words, and `rates` by photo and kind. Returns the pairs' kinds."""
    fact_kinds = np.array([fact.kind for fact in facts], np.int8)
    kinds = np.where(fact_of_pair >= 0, look_up(fact_kinds, fact_of_pair), kinds)
    stated = np.zeros(rates.shape, bool)
    firm = [n for n, fact in enumerate(facts) if fact.source != "text"]
    stated[[facts[n].row for n in firm], fact_kinds[firm]] = True
    rate = np.sqrt(rates[table.rows, kinds]) * (kinds != Kind.OTHER)
    table["kind.city"] = kinds == Kind.CITY
    table["kind.area"] = (kinds >= Kind.REGION) & (kinds <= Kind.CONTINENT)
    table["kind.country"] = kinds == Kind.COUNTRY
    table["kind.date"] = (kinds >= Kind.YEAR) & (kinds <= Kind.SEASON)
    table["kind.season"] = kinds == Kind.SEASON
    table["kind.camera"] = kinds == Kind.CAMERA
    table["kind.rate"] = rate
    table["kind.confirmed"] = rate * (fact_of_pair >= 0)
    table["kind.contradicted"] = stated[table.rows, kinds] & (fact_of_pair < 0)
    return kinds
