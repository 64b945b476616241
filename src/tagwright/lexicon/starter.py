"""The general vocabulary that new words come from when the user brings none."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

PLACES = 3


@cache
def starter_tiers() -> Mapping[str, int]:
    """How commonly photographers use each word as a keyword: 0 very commonly, 1 commonly, 2 less so.

    Tier 3, `PLACES`, holds places that a picture may give away.
    """
    tiers: dict[str, int] = {}
    tier = -1
    for line in files(__package__).joinpath("starter.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            tier += 1
        elif not line.startswith("#"):
            tiers.update((word.strip(), tier) for word in line.split(",") if word)
    return tiers


def starter_words() -> list[str]:
    """The words in lower case, the most commonly used tier first."""
    return list(starter_tiers())
