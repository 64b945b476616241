"""Simple rules that a method should beat."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from tagwright.errors import UsageError
from tagwright.keywords import Keyword, fold
from tagwright.lexicon.starter import starter_words
from tagwright.methods import scoring
from tagwright.methods.base import Arrays, Candidates, Method, Query, Setting
from tagwright.methods.privacy import Audience
from tagwright.methods.visual_tags import Labeller, closest_words
from tagwright.photo import Array
from tagwright.stats.arrays import flatten, unflatten
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories, History
from tagwright.stats.ragged import Ragged
from tagwright.stats.rows import factorize
from tagwright.stats.sparse import keep, scaled, strongest, with_values

_SHARPNESS = 20.0
_YOUNGEST_DAYS = 0.01
_LOOKS_LIKE = "the picture matches this word"


class Popular(Method):
    """The tags on the most photos."""

    def score(self, query: Query, histories: Histories) -> Candidates:
        return scoring.explained(scaled(self._most_used(query, histories)), [], scoring.MOST_USED)

    def _most_used(self, query: Query, histories: Histories) -> csr_array:
        """Training's counts, with the asking user's own brought up to date."""
        vocabulary, room = histories.vocabulary, scoring.room(query)
        top = scoring.most_used(csr_array(vocabulary.photos[None]), vocabulary.users, room)
        own = scoring.tags_used(query, histories)
        counts = top[np.zeros(len(query.users), int)].maximum(
            with_values(own, vocabulary.photos[own.indices])
        )
        counts += own - scoring.tags_used(query, Histories(self.corpus, vocabulary))
        counts = strongest(keep(counts, counts.data > 0), 3 * room)
        return scoring.showable(counts[query.askers], query, histories)


class Recent(Popular):
    """The user's own tags, each use weighted by its age in days to the power of -0.5; then the popular."""

    observes = True

    def score(self, query: Query, histories: Histories) -> Candidates:
        room, parts = scoring.room(query), []
        for user, rows in query.users.items():
            history = histories.of(user)
            for row, weights in zip(rows, _recency(history, query.rows.days[rows]), strict=True):
                best = np.argsort(-weights, kind="stable")[:room]
                parts.append((np.full(len(best), row), history.tags[best], weights[best]))
        rows, tags, weights = map(np.concatenate, zip(*parts, strict=True))
        own = csr_array((weights, (rows, tags)), (len(query.photos), len(histories.vocabulary)))
        scores = scoring.filled(own, self._most_used(query, histories))
        return scoring.explained(
            scores, [(own, "ranked by how often and how lately you used it")], scoring.MOST_USED
        )


class Visual(Method):
    """A photo's most confident visual tags: its own, or else the encoder's choice among the training tags."""

    needs_pixels = True

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Arrays:
        return flatten(Labeller.learn(corpus, setting))

    def score(self, query: Query, histories: Histories) -> Candidates:
        labeller, photos = unflatten(Labeller, self.learned), query.rows
        if not len(photos.visual_tags.values):
            if len(labeller.tags):
                _require_vectors(query, self.corpus)
            elif photos.dimensions:
                raise UsageError("This method needs a visual_tags column, or tagged pictures and siglip2.")
            elif not len(self.corpus.rows.visual_tags.values):
                raise scoring.needs_pixels("a folder of photos, or a table with images or visual_tags")
        width, count = len(histories.vocabulary), 3 * scoring.room(query)
        seen = scoring.showable(labeller.label(photos, width, count, _SHARPNESS, 1), query, histories)
        found = scoring.explained(seen, [], _LOOKS_LIKE)

        labels = query.photos["visual_tags"].explode(empty_as_null=False, keep_nulls=False)
        words, positions = factorize(labels.struct.field("tag").to_list())
        once = Ragged(photos.visual_tags.offsets, positions).distinct()
        tags = np.append(found.tags, -1 - positions[once])
        return Candidates(
            np.append(found.rows, photos.visual_tags.rows[once]),
            tags,
            np.append(found.scores, photos.confidences.values[once]),
            lambda index: _LOOKS_LIKE if tags[index] >= 0 else "one of the photo's visual tags",
            words.__getitem__,
            from_photo=tags < 0,
        )


class ZeroShot(Method):
    """The user's own keywords that best match the picture; general words for a user who has none."""

    needs_pixels = True
    observes = True

    def score(self, query: Query, histories: Histories) -> Candidates:
        encoder = self.setting.encoder
        _require_vectors(query, self.corpus)
        if encoder is None:
            raise scoring.needs_pixels("a folder of photos or a table with images (vectors will not do)")
        pictures, pictured = query.rows.matrix(self.dimensions), query.rows.vectors.lengths > 0
        general, room = list(self.setting.vocabulary or starter_words()), scoring.room(query)
        parts = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for user, rows in query.users.items():
            rows = rows[pictured[rows]]
            tags, words = _words_for(user, general, query, histories)
            if len(rows) and words:
                best, scores = closest_words(pictures[rows], encoder.embed_keywords(words), room, _SHARPNESS)
                parts.append((np.repeat(rows, best.shape[1]), tags[best].ravel(), scores.ravel()))
        rows, tags, scores = map(np.concatenate, zip(*parts, strict=True))
        return Candidates(rows, tags, scores, lambda index: _LOOKS_LIKE, general.__getitem__)


def _recency(history: History, times: Array) -> Iterator[Array]:
    """For each time, the weight of each of the history's tags. Where a time is missing, a photo is a day."""
    stored = history.corpus.rows
    tags, days = stored.tags.take(history.stored), stored.days[history.stored]
    if history.observed:
        tags, days = Ragged.concatenate([tags, history.observed.tags]), np.append(days, history.observed.days)
    photos, columns = tags.rows, np.searchsorted(history.tags, tags.values)
    for time in times:
        ages = np.where(np.isnan(time - days), np.arange(len(days), 0, -1), np.abs(time - days))
        yield np.bincount(columns, ((ages + _YOUNGEST_DAYS) ** -0.5)[photos], len(history.tags))


def _words_for(
    user: str, general: Sequence[Keyword], query: Query, histories: Histories
) -> tuple[Array, list[Keyword]]:
    """Candidates' tag numbers, and their text."""
    history, vocabulary = histories.of(user), histories.vocabulary
    if len(history.tags):
        return history.tags, vocabulary.spellings.take(history.spellings).texts()
    audience = Audience(user, histories, query.private)
    shown = [
        n for n, word in enumerate(general) if audience.may_see(vocabulary.ids.get(fold(word), -1), False)
    ]
    return -1 - np.array(shown, int), [general[n] for n in shown]


def _require_vectors(query: Query, corpus: Corpus) -> None:
    given = len(query.rows.vectors.values) + len(query.rows.images.values) > 0
    scoring.require_pixels(corpus, given, "a folder of photos or a table with images")
