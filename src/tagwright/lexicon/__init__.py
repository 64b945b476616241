"""Words that come from no one's keywords: a general vocabulary, and place names."""

from tagwright.lexicon.gazetteer import Gazetteer, Nearby, Place
from tagwright.lexicon.starter import starter_tiers, starter_words

__all__ = ["Gazetteer", "Nearby", "Place", "starter_tiers", "starter_words"]
