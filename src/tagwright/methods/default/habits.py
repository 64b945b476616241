"""How a person tags: how much, how loyally to their own words, and how far from their own text."""

import numpy as np

from tagwright.methods.default.askers import Askers
from tagwright.methods.default.overlap import Overlap
from tagwright.methods.default.own import Ballots
from tagwright.methods.default.past import Past
from tagwright.methods.default.table import Table
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, find, look_up, pair, tally, unpair


class Habits:
    """A use is one tag on one past photo."""

    def __init__(self, askers: Askers, past: Past, ballots: Ballots) -> None:
        self._askers, self._past, self._ballots = askers, past, ballots
        self._uses = past.photos.tags.rows
        self._terms = askers.vocabulary.terms[past.photos.tags.values]
        self._photos = past.by_group(np.ones(len(past.photos)))
        self._literal = np.sort(pair(self._uses, self._terms))

    def fill_usage(self, table: Table) -> None:
        """Whether a tag goes on whole shoots or single photos, and on runs of shoots or now and then."""
        past, columns, size = self._past, self._ballots.columns, len(self._ballots.keys)
        keys, photos = tally(pair(columns, past.shoots[self._uses]))
        column, shoot = unpair(keys)
        others = np.bincount(past.shoots)[shoot] - 1
        shoots = np.bincount(column, minlength=size)
        coverage = (np.bincount(column, (photos - 1) / np.sqrt(others + 1), size) + 0.4) / (
            np.bincount(column, others / np.sqrt(others + 1), size) + 1
        )
        persistence = (np.bincount(column[1:], np.diff(keys) == 1, size) + 0.3) / (shoots + 0.5)
        at, uses = self._ballots.columns_of(table), self._askers.uses(table.rows, table.columns)
        table["habit.used"], table["habit.uses"] = uses > 0, np.log1p(np.minimum(uses, 300))
        table["habit.shoots"] = look_up(np.log1p(shoots), at)
        table["habit.coverage"], table["habit.persistence"] = look_up(coverage, at), look_up(persistence, at)

        tags = past.by_group(past.photos.tags.lengths)
        history = self._askers.history_sizes
        table.of_photos.update(
            {
                "habit.any": history > 0,
                "habit.photos": np.log1p(np.minimum(history, 100)),
                "habit.tags": np.log1p(tags / (self._photos + 1e-6)),
                "habit.usual_coverage": past.by_group(coverage[columns], self._uses) / (tags + 1e-6),
                "habit.usual_persistence": past.by_group(persistence[columns], self._uses) / (tags + 1e-6),
                "habit.novelty": past.by_group(shoots[columns] == 1, self._uses) / (tags + 1e-6),
            }
        )

    def fill_text(
        self, table: Table, terms: Array, overlaps: dict[str, Overlap], texts: dict[str, list[Ragged]]
    ) -> None:
        """Whether this person turns words of their text into tags: in general, and this very word."""
        past = self._past
        for name, overlap in overlaps.items():
            lengths = np.sum([text.lengths for text in texts[name]], axis=0)
            copied = np.zeros(len(self._uses), bool)
            for text in texts[name]:
                copied |= find(pair(text.rows, text.values), pair(self._uses, self._terms)) >= 0
            with_text, tags = (
                sums * overlap.has_terms
                for sums in (past.by_group(lengths > 0), past.by_group(copied, self._uses))
            )
            table.of_photos[f"habit.{name}.seen"] = with_text / (with_text + 2)
            table.of_photos[f"habit.{name}.tags"] = np.log1p(tags / (with_text + 0.5))
            table.of_photos[f"habit.{name}.rate"] = np.sqrt(tags / (past.by_group(lengths) + 2))

            obeyed = find(self._literal, pair(overlap.photos, unpair(overlap.keys[overlap.shared])[1])) >= 0
            at = find(overlap.keys, pair(past.group_of_row[table.rows], terms))
            for outcome, these in (("obeyed", obeyed), ("ignored", ~obeyed)):
                times = np.bincount(overlap.shared, these * past.balance[overlap.photos], len(overlap.keys))
                table[f"habit.{name}.{outcome}"] = look_up(np.log1p(2 * times), at)
