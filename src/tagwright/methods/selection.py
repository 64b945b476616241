"""From a method's candidates to what each photo's owner is shown."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import numpy as np

from tagwright.keywords import Keyword, fold, implied, is_machine_made
from tagwright.methods.base import Candidates, Query
from tagwright.methods.privacy import Audience
from tagwright.photo import Suggestion
from tagwright.stats.history import Histories
from tagwright.stats.ragged import Ragged


def select(
    query: Query, candidates: Candidates, histories: Histories, never: Callable[[Keyword], bool] | None
) -> list[list[Suggestion]]:
    vocabulary = histories.vocabulary
    order = np.lexsort((-candidates.scores, candidates.rows))
    ranked = Ragged.from_rows(candidates.rows[order], order, len(query.photos))
    from_photo = np.zeros(len(order), bool) if candidates.from_photo is None else candidates.from_photo
    tags_of, scores = candidates.tags.tolist(), candidates.scores.tolist()
    spelled, written = cache(vocabulary.spellings.text), cache(vocabulary.name)

    @cache
    def admitted(word: Keyword) -> str | None:
        """Its folded form, unless the word is never to be shown."""
        return None if is_machine_made(word) or (never and never(word)) else fold(word)

    had = [*zip(*(query.photos[name].to_list() for name in ("tags", "applied", "rejected")), strict=True)]

    def showable(row: int, audience: Audience) -> Iterator[Suggestion]:
        tags, applied, rejected = had[row]
        settled = implied(tags + applied) | set(map(fold, rejected))
        for index in ranked[row].tolist():
            tag, word = tags_of[index], None
            if tag < 0:
                word = candidates.coined(-1 - tag)
                tag = vocabulary.ids.get(fold(word), -1)
            if not audience.may_see(tag, from_photo=word is not None and bool(from_photo[index])):
                continue
            own = audience.spellings.get(tag)
            word = spelled(own) if own is not None else word or written(tag)
            if (folded := admitted(word)) and folded not in settled:
                settled.add(folded)
                yield Suggestion(word, scores[index], candidates.why(index), new=own is None)

    suggestions: list[list[Suggestion]] = [[] for _ in had]
    for user, rows in query.users.items():
        audience = Audience(user, histories, query.private)
        for row in rows.tolist():
            suggestions[row] = list(islice(showable(row, audience), query.k))
    return suggestions
