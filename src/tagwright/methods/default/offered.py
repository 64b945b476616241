"""Evidence from the words that a photo offers itself, matched to tags or coined anew."""

import numpy as np

from tagwright.methods.default.askers import Askers
from tagwright.methods.default.facts import Fact
from tagwright.methods.default.index import Index
from tagwright.methods.default.mentions import FIELDS, TextMentions
from tagwright.methods.default.table import Table, is_tag
from tagwright.photo import Array
from tagwright.stats.ragged import best_in_rows, find, first_of_runs, look_up, pair, stable_order
from tagwright.stats.text import terms_of

_KNOWN_WORDS, _NEW_WORDS = 30, 14


class Offered:
    def __init__(self, index: Index, text: TextMentions, facts: list[Fact], askers: Askers) -> None:
        self._index, self._text, self._facts = index, text, facts
        self._fact_rows = np.array([fact.row for fact in facts], np.int64)
        self._fact_terms = terms_of([fact.word for fact in facts])
        self._rows = np.append(text.rows, self._fact_rows)
        self._terms = np.append(text.terms, self._fact_terms)
        self._columns = askers.columns(self._rows, self._terms)
        self._known = is_tag(self._columns)
        self._guarded = askers.guarded

    def proposals(self, wanted_kinds: Array) -> list[Array]:
        """`wanted_kinds` says by photo and kind whether a fact may become a new word."""
        text, count = self._text, len(self._text.rows)
        keys, known = pair(self._rows, self._columns), self._known[:count]
        support, as_tag = self._usage(text.terms)
        whole = text.shape["whole_name"] | (text.shape["whole"] & text.shape["in_folder"])
        prior = (0.05 + 0.1 * text.is_name + 0.2 * whole) * (text.shape["letters"] > 1)
        promise = (support * as_tag + prior) / (support + 1) * np.where(text.fields == 2, 0.25, 1)
        promise *= text.shape["early"] ** 0.3
        chosen = [
            at[best_in_rows(text.rows[at], promise[at], most)]
            for at, most in (
                (np.flatnonzero(known), _KNOWN_WORDS),
                (np.flatnonzero(~known & (promise > 0.002)), _NEW_WORDS),
            )
        ]
        may_coin = np.array(
            [not fact.alias and (fact.from_photo or not self._guarded) for fact in self._facts], bool
        )
        may_coin &= wanted_kinds[self._fact_rows, [fact.kind for fact in self._facts]]
        return [*(keys[at] for at in chosen), keys[count:][self._known[count:] | may_coin]]

    def fill(self, table: Table, terms: Array) -> tuple[Array, Array]:
        """`terms` are the pairs'. Returns each pair's first mention in the text and its fact, or -1."""
        text, keys = self._text, pair(table.rows, terms)
        order = stable_order(pair(text.rows, text.terms) << 2 | text.fields)
        mentioned = pair(text.rows, text.terms)[order]
        start, end = np.searchsorted(mentioned, keys), np.searchsorted(mentioned, keys, "right")
        at = np.flatnonzero(end > start)
        first, last = order[start[at]], order[end[at] - 1]
        support, as_tag = self._usage(terms[at])
        ends = [self._usage(end_terms[first]) for end_terms in text.ends]
        table.set(at, {f"text.{name}": values[first] for name, values in text.shape.items()})
        table.set(
            at,
            {
                "text.title": text.fields[first] < FIELDS.index("description"),
                "text.description": text.fields[last] == FIELDS.index("description"),
                "text.times": np.log1p(end[at] - start[at]),
                "text.seen": np.log1p(support),
                "text.as_tag": np.sqrt(as_tag * support / (support + 0.5)),
                "text.ignored": np.log1p(support * (1 - as_tag).clip(0)),
                "text.weakest_end": np.minimum(*((s * share + 0.3) / (s + 1) for s, share in ends)) ** 0.5,
            },
        )
        mentions = np.full(len(table), -1)
        mentions[at] = first
        return mentions, self._fill_facts(table, keys)

    def _fill_facts(self, table: Table, keys: Array) -> Array:
        facts, stated = np.full(len(table), -1), pair(self._fact_rows, self._fact_terms)
        strengths = np.array([fact.strength for fact in self._facts])
        sources = np.array([fact.source for fact in self._facts], str)
        for source in ("text", "date", "camera", "gps"):
            these = np.flatnonzero(sources == source)
            these = these[np.lexsort((-strengths[these], stated[these]))]
            these = these[first_of_runs(stated[these])]
            found = find(stated[these], keys)
            at = np.flatnonzero(found >= 0)
            facts[at] = these[found[at]]
            table.set(at, {f"fact.{source}": strengths[facts[at]]})
            table.of_photos[f"fact.{source}.any"] = (
                np.bincount(self._fact_rows[these], minlength=table.photo_count) > 0
            )
        return facts

    def _usage(self, terms: Array) -> tuple[Array, Array]:
        """How many voices mention each term, and the share of them that use it as a tag."""
        at = find(self._index.terms, terms.astype(np.uint32))  # or all of the index would be converted
        return look_up(self._index.support, at), look_up(self._index.as_tag, at)
