"""The phrases in a photo's own text."""

import re

import numpy as np

from tagwright.methods.default.table import Signals
from tagwright.photo import Batch
from tagwright.stats.ragged import offsets_of, ranks_in_runs
from tagwright.stats.rows import TITLE_CHARACTERS, joined_groups
from tagwright.stats.text import Words, phrases, written

FIELDS = ("title", "folder", "description")
_DESCRIPTION_CHARACTERS = 1_500
_LONGEST_PHRASE = 4
_CAMERAS_FOLDER = r"(?-i:[1-9]\d\d[A-Z_][A-Z\d_]{4})"
_FILING_WORD = (
    r"dcim|camera( roll| uploads)?|new( folder)?|misc|unsorted"
    r"|(image|photo|picture|raw|jpe?g|original|export|edit|select|import)s?"
)
_FILING_NAME = re.compile(
    rf"(?i)(?<![^/,])({_CAMERAS_FOLDER}|[\d ._-]*+({_FILING_WORD})[\d ()_-]*+)(?![^/,])"
)
"""A folder such as `DCIM`, `100CANON` or `03 Exports`, which does not say what its photos show."""
_STOPS = np.array([chr(code) in ',.;:!?()[]{}|/\\"\n' for code in range(256)])


class TextMentions:
    """Every phrase in the photos' titles, folder names and descriptions, with how it is written there."""

    def __init__(self, photos: Batch) -> None:
        folders = [_FILING_NAME.sub("", names) for names in joined_groups(photos["groups"].to_list())]
        if any(visual_tags := photos["visual_tags"].to_list()):
            labels = (", ".join(label["tag"] for label in each) for each in visual_tags)
            folders = [f"{folder}, {label}" for folder, label in zip(folders, labels, strict=True)]
        texts = [
            *written([*photos["title"].to_list(), *folders], 2 * TITLE_CHARACTERS),
            *written(photos["description"].to_list(), _DESCRIPTION_CHARACTERS),
        ]
        found, words = phrases(texts, _LONGEST_PHRASE), Words.of(texts)
        self._words = words

        # An initial beyond ASCII counts as a capital, as many scripts have none.
        initials = words.data[words.starts]
        capital, digit = (initials > 127) | ((initials >= 65) & (initials <= 90)), initials <= 57
        position = ranks_in_runs(words.rows)
        stops = offsets_of(_STOPS[words.data])
        opens = (position == 0) | (stops[words.starts] > stops[np.roll(words.ends, 1)])
        closes = np.roll(opens, -1)
        unbroken = np.cumsum(opens)[found.first] == np.cumsum(opens)[found.last]
        first, last = self._first, self._last = found.first[unbroken], found.last[unbroken]
        self.fields, self.rows = np.divmod(found.rows[unbroken], len(photos))
        self.terms = found.terms[unbroken]
        self.words = last - first + 1
        self.is_name = capital[first] & capital[last]
        letters = words.ends - words.starts
        self.shape: Signals = {
            "phrase": self.words > 1,
            "long_phrase": np.maximum(self.words - 2, 0),
            "capitals": self.is_name,
            "whole_name": self.is_name
            & (opens[first] | ~np.roll(capital, 1)[first])
            & (closes[last] | ~np.roll(capital, -1)[last]),
            "whole": (opens | np.roll(digit, 1))[first]
            & (closes | np.roll(digit, -1))[last]
            & ~(digit[first] | digit[last]),
            "in_folder": self.fields == FIELDS.index("folder"),
            "opens": opens[first],
            "closes": closes[last],
            "digits": digit[first] | digit[last],
            "letters": np.log(np.minimum(letters[first], letters[last])),
            "early": 1 / np.sqrt(1 + position[first]),
            "of_text": self.words / np.bincount(words.rows)[words.rows[first]],
        }
        self.ends = found.terms[first], found.terms[last]

    def text(self, index: int) -> str:
        return self._words.text(self._first[index], self._last[index])
