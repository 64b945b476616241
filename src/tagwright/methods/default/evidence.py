"""Gathers a query's candidates, and every signal on them."""

from dataclasses import replace

import numpy as np

from tagwright.methods.base import Query
from tagwright.methods.default.askers import Askers
from tagwright.methods.default.circumstances import Circumstances
from tagwright.methods.default.clues import Clues, headlines
from tagwright.methods.default.company import fill_company
from tagwright.methods.default.crowd import Crowd
from tagwright.methods.default.facts import facts_of
from tagwright.methods.default.habits import Habits
from tagwright.methods.default.kernels import Kernels
from tagwright.methods.default.knowledge import Knowledge
from tagwright.methods.default.looks import Looks
from tagwright.methods.default.mentions import TextMentions
from tagwright.methods.default.offered import Offered
from tagwright.methods.default.overlap import Overlap
from tagwright.methods.default.own import Own
from tagwright.methods.default.past import NARROW, WIDE, Past
from tagwright.methods.default.picture import Picture
from tagwright.methods.default.shoot import fill_shoot
from tagwright.methods.default.table import Table, is_tag
from tagwright.photo import Array
from tagwright.stats.history import Histories
from tagwright.stats.ragged import Ragged, find, look_up, pair, tally, unpair
from tagwright.stats.rows import Rows


class Evidence:
    def __init__(self, known: Knowledge, query: Query, histories: Histories) -> None:
        askers = self.askers = Askers(query, histories)
        asked = self.asked = replace(query.rows, places=askers.places(query.rows.places))
        clues = Clues.of(asked)
        neighbours = known.neighbours(asked, clues)
        reach = WIDE if asked.dimensions or known.is_personal else NARROW
        past = self.past = Past.of(asked, askers, histories, list(neighbours.values()), reach)

        texts = _texts(past.photos)
        overlaps = {
            name: Overlap(past, parts, texts[name])
            for name, parts in _texts(asked).items()
            if any(len(part.values) for part in parts)
        }
        looks, kernels = Looks.of_groups(asked, past), Kernels(asked, past)
        self.kernels = (
            kernels.time() | kernels.place() | kernels.text(overlaps) | kernels.look(looks) | kernels.tags()
        )
        self.gaps = kernels.gaps
        own = self.own = Own(past, self.kernels)
        crowd = Crowd(known.index, histories, asked, clues, askers.taste(), neighbours)
        self.text = TextMentions(query.photos)
        self.facts = facts_of(query.photos, asked.places, self.text, known.gazetteer)
        offered = Offered(known.index, self.text, self.facts, askers)
        words = known.words
        pictures = (
            [Picture(group, past, askers, words, known.public_tags) for group in looks] if words else []
        )

        habits = Habits(askers, past, own.ballots)
        own_kinds = known.kinds.of(unpair(own.ballots.keys)[1], askers.vocabulary)
        circumstances = Circumstances(past, own_kinds, kernels, own.ballots, self.kernels["lately"])

        proposals = [
            own.proposals(),
            *crowd.proposals(),
            *offered.proposals(circumstances.wanted_kinds(askers.history_sizes)),
            *(p.proposals() for p in pictures),
        ]
        table = self.table = _table(np.concatenate(proposals), askers, asked, known.commonest_tags)
        terms = table.terms(askers.vocabulary.terms)
        own.fill(table)
        fill_company(table, asked.tags, past, own.ballots, kernels.balance)
        crowd.fill(table)
        self.mention_of_pair, self.fact_of_pair = offered.fill(table, terms)
        own_facts = np.array([fact.from_photo for fact in self.facts], bool)
        self.from_photo = (self.mention_of_pair >= 0) | look_up(own_facts, self.fact_of_pair)
        for picture in pictures:
            picture.fill(table, asked)
        habits.fill_usage(table)
        habits.fill_text(table, terms, overlaps, texts)
        kinds = known.kinds.of(table.columns, askers.vocabulary)
        if pictures:
            kinds = np.maximum(kinds, known.kinds_of_general(table.columns))
        self.kinds = circumstances.fill(table, kinds, self.facts, self.fact_of_pair)
        fill_shoot(table, askers.shoots)
        table["word.coined"] = ~is_tag(table.columns)
        table.of_photos["word.given"] = np.log1p(asked.tags.lengths)


def _texts(photos: Rows) -> dict[str, list[Ragged]]:
    return {"title": list(headlines(photos)), "folder": [photos.group_words], "text": [photos.description]}


def _table(proposals: Array, askers: Askers, asked: Rows, commonest: Array) -> Table:
    """The proposals and the commonest tags, but for those that a photo has or that its owner may not see."""
    rows = np.arange(len(asked))
    for_all = pair(np.repeat(rows, len(commonest)), np.tile(commonest, len(rows)))
    keys, _ = tally(np.append(proposals, for_all))
    rows, columns = unpair(keys)
    wanted = find(np.sort(pair(asked.tags.rows, asked.tags.values)), keys) < 0
    tags = np.flatnonzero(is_tag(columns))
    wanted[tags] &= askers.may_see(rows[tags], columns[tags])
    return Table(len(asked), rows[wanted], columns[wanted])
