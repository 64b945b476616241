"""PROMPT's equations, against cases worked by hand or by the paper's own loops."""

from itertools import product
from math import dist, exp, log, sqrt
from statistics import mean, median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tagwright.methods.base import Query
from tagwright.methods.prompt.graph import settle
from tagwright.methods.prompt.methods import Evidence, Learned
from tagwright.photo import Photo, to_batch
from tagwright.stats.arrays import unflatten


def photos(*lines, user="ann"):
    """From lines of `title / tags`."""
    parts = [line.split("/") for line in lines]
    return [
        Photo(f"{user}{n}", user, tuple(tags.split()), title=title) for n, (title, tags) in enumerate(parts)
    ]


def learned(model):
    return unflatten(Learned, model.method.learned)


def evidence(model, **fields):
    batch = to_batch([Photo("new", **{"user": "ann"} | fields)])
    return Evidence(learned(model), model.method.options, *Query.of(batch, model.histories, 5, private=False))


def by_name(model, scores):
    names = model.method.corpus.vocabulary.names
    return {names[tag]: score for tag, score in zip(scores.indices, scores.data, strict=True)}


def suggested(model, k=20, **fields):
    [line] = model.suggest(to_batch([Photo("new", **{"user": "ann"} | fields)]), k, private=False)
    return {one.tag: one for one in line}


SEASIDE = photos(
    "sea / sea sand",
    "sea sand / sea sand sun",
    "sea sun / sea boat",
    "boat / sea boat",
    "snow sun / snow sun",
    "snow / snow",
)
# Cats mean sofas to three users, and zoos to three others.
INDOORS = [one for user in "abc" for one in photos(*["cat / cat sofa"] * 2, "/ sofa tea", user=user)]
OUTDOORS = [one for user in "xyz" for one in photos("cat / cat zoo", *["/ zoo lion"] * 3, user=user)]


def test_seeds_are_visual_tags_and_the_texts_words_and_phrases(fit):
    model = fit("prompt", photos("/ newyork dog rain Places|Paris sun"))
    visual = (("rain", 0.7), ("dog", 0.6), ("unknown", 0.9))
    found = evidence(model, title="New York, DOG", description="To Paris", visual_tags=visual, tags=("sun",))
    assert by_name(model, found.seeds) == approx({"newyork": 1, "dog": 1, "Places|Paris": 1, "rain": 0.7})


def test_cooccurrence_sums_confidence_times_conditional_share(fit):
    """Eq. 1, 2. Of 4 with sea, 2 have sand, 2 boat and 1 sun. Of 2 with sun, 1 each has sea, sand, snow."""
    model = fit("cooccurrence", SEASIDE)
    found = evidence(model, title="sea", visual_tags=(("sun", 0.8),)).cooccurrence
    expected = {"sea": 1 + 0.4, "sand": 0.5 + 0.4, "boat": 0.5, "sun": 0.25 + 0.8, "snow": 0.4}
    assert by_name(model, found) == approx(expected)


def test_a_seed_has_only_its_five_strongest_partners(fit):
    model = fit("cooccurrence", photos("/ seed a b c d e", "/ seed f a b c d e", "/ seed g"))
    assert set(by_name(model, evidence(model, title="seed").cooccurrence)) == {"seed", *"abcde"}


def test_votes_are_counted_less_the_prior(fit):
    """Eq. 3, 4. N is ceil(1 x root 6) = 3: the photos titled with sea. The set has 6 photos."""
    model = fit("voting", SEASIDE, neighbours=1)
    expected = {"sea": 3 - 3 * 4 / 6, "sand": 2 - 3 * 2 / 6, "sun": 1 - 3 * 2 / 6, "boat": 1 - 3 * 2 / 6}
    assert by_name(model, evidence(model, title="sea").votes) == approx(expected)


def test_neighbours_are_the_nearest_by_description_never_by_tags(fit):
    model = fit("voting", SEASIDE, neighbours=0.1)
    assert set(by_name(model, evidence(model, title="sun and sea").votes)) == {"sea", "boat"}
    assert not evidence(model, tags=("sea", "sun")).votes.nnz


def test_a_short_shortlist_starts_from_the_rarest_seed(fit):
    crowd = photos(*["sea / sea"] * 50, "sea whale / whale fluke", *["sea / sea"] * 50)
    model = fit("voting", crowd, neighbours=0.01, shortlist=3)
    assert set(by_name(model, evidence(model, title="sea whale").votes)) == {"whale", "fluke"}


def test_a_groups_centre_lies_along_its_members_mean(fit):
    model = fit("prompt", photos("/ a", "/ a b") + photos("/ b", user="bob"))
    centre = np.array([2 / sqrt(5), 1 / sqrt(5) + 1]) / 2
    assert learned(model).centres[:, 0] == approx(centre / np.linalg.norm(centre))


@pytest.mark.parametrize("method", ["cooccurrence", "voting", "prompt"])
def test_users_are_served_from_their_group_and_a_new_one_is_placed_by_history(fit, method):
    model = fit(method, INDOORS + OUTDOORS, users_a_group=4, neighbours=3)
    assert set(suggested(model, user="a", title="cat")) == {"cat", "sofa", "tea"}
    assert set(suggested(model, user="x", title="cat")) == {"cat", "zoo", "lion"}
    assert {"sofa", "zoo"} < set(suggested(model, user="new", title="cat"))
    model.observe(to_batch(photos("/ lion unheard", user="new")))
    assert set(suggested(model, user="new", title="cat")) == {"cat", "zoo", "lion"}


def test_with_no_group_all_photos_are_counted(fit):
    model = fit("cooccurrence", INDOORS + OUTDOORS, users_a_group=4)
    found = evidence(model, user="new", title="cat").cooccurrence
    assert by_name(model, found) == approx({"cat": 1, "sofa": 6 / 9, "zoo": 3 / 9})


def test_a_forgotten_users_photos_do_not_vote(fit):
    model = fit(
        "voting",
        photos("cat / cat") + photos("cat / tea", user="bob") + photos("/ tea", user="cy"),
        neighbours=9,
    )
    assert "tea" in by_name(model, evidence(model, title="cat").votes)
    model.forget("bob")
    assert "tea" not in by_name(model, evidence(model, title="cat").votes)


def test_concurrence_similarity(fit):
    """Eq. 6, 7. Sea is on 4 of 6 photos and sun on 2; they meet once. Sea and snow never do."""
    model = fit("prompt", SEASIDE)
    vocabulary = model.method.corpus.vocabulary
    sea, sun, snow = (vocabulary.ids[tag] for tag in ("sea", "sun", "snow"))
    found = learned(model).counts.concurrence(
        np.array([sea, sun, sea]), np.array([sun, sea, snow]), vocabulary.photos, 6
    )
    assert found == approx([exp(-log(4) / log(3))] * 2 + [0])


def iterated(links, start, alpha):
    """Eq. 9 and 10 as printed."""
    nodes, scores = range(len(start)), list(start)
    moves = [[link / (sum(row) or 1) for link in row] for row in links]
    for _ in range(300):
        scores = [alpha * sum(scores[i] * moves[i][j] for i in nodes) + (1 - alpha) * start[j] for j in nodes]
    return scores


def test_the_walk_of_two_linked_tags_and_an_isolated_one():
    """u = v / 2 + 1 / 2 and v = u / 2."""
    links = np.array([[[0, 0.3, 0], [0.3, 0, 0], [0, 0, 0]]])
    assert settle(links, np.array([[1, 0, 0.8]]), 0.5)[0] == approx([2 / 3, 1 / 3, 0.4])


@given(st.integers(0, 99), st.integers(1, 6), st.sampled_from([0.1, 0.5, 0.9]))
def test_solving_gives_what_iterating_converges_to(seed, size, alpha):
    random = np.random.default_rng(seed)
    links, start = random.random((size, size)) * (random.random((size, size)) < 0.6), random.random(size)
    assert settle(links[None], start[None], alpha)[0] == approx(
        iterated(links.tolist(), start, alpha), abs=1e-9
    )


class ByLoops:
    """Eq. 5 to 10 on SEASIDE for a photo titled "sea sun" that looks a little like snow."""

    asked = {"title": "sea sun", "visual_tags": (("snow", 0.5),)}  # noqa: RUF012
    options = {"rarity": 0, "exemplars": 3, "alpha": 0.5, "neighbours": 1, "votes": 0.7, "nodes": 9}  # noqa: RUF012

    def __init__(self):
        self.query = self.vector({"sea": 1, "sun": 1, "snow": 0.5})
        self.photos = [(self.vector(dict.fromkeys(one.title.split(), 1)), set(one.tags)) for one in SEASIDE]
        self.sigma = median(dist(x, y) for n, (x, _) in enumerate(self.photos) for y, _ in self.photos[:n])

    def vector(self, words):
        length = sqrt(sum(weight**2 for weight in words.values()))
        return [words.get(tag, 0) / length for tag in ("sea", "sand", "sun", "boat", "snow")]

    def having(self, *wanted):
        return sorted(
            (x for x, tags in self.photos if tags >= set(wanted)), key=lambda x: dist(x, self.query)
        )

    def density(self, tag):
        return mean(exp(-(dist(x, self.query) ** 2) / self.sigma**2) for x in self.having(tag))

    def similarity(self, a, b):
        pairs = product(self.having(a)[:3], self.having(b)[:3])
        exemplar = exp(-mean(dist(x, y) ** 2 / self.sigma**2 for x, y in pairs))
        logs, both = [log(len(self.having(tag))) for tag in (a, b)], len(self.having(a, b))
        concurrence = both and exp(-(max(logs) - log(both)) / (log(6) - min(logs)))
        return 0.5 * exemplar + 0.5 * concurrence

    def walk(self, start):
        links = [[self.similarity(a, b) if a != b else 0 for b in start] for a in start]
        scores = iterated(links, list(start.values()), 0.5)
        return {tag: 0.01 + 0.99 * score / max(scores) for tag, score in zip(start, scores, strict=True)}


def test_random_walk_starts_from_the_seeds_kernel_densities(fit):
    loops = ByLoops()
    expected = loops.walk({tag: loops.density(tag) for tag in ("sea", "sun", "snow")})
    found = suggested(fit("random-walk", SEASIDE, **loops.options), 3, **loops.asked)
    assert {tag: one.score for tag, one in found.items()} == approx(expected, rel=1e-5)


def test_prompt_walks_from_the_fused_scores(fit):
    """The two neighbours are those titled "sea sun" and "snow sun"."""
    loops = ByLoops()
    cooccurrence = {"sea": 1.5, "sand": 1, "boat": 0.5, "sun": 1.5, "snow": 1}
    votes = {"sea": 1 - 2 * 4 / 6, "boat": 1 - 2 * 2 / 6, "snow": 1 - 2 * 2 / 6, "sun": 1 - 2 * 2 / 6}
    low, high = min(votes.values()), max(votes.values())
    fused = {
        tag: 0.7 * (votes.get(tag, low) - low) / (high - low) + 0.3 * c / 1.5
        for tag, c in cooccurrence.items()
    }
    found = suggested(fit("prompt", SEASIDE, **loops.options | {"neighbours": 0.6}), **loops.asked)
    assert {tag: one.score for tag, one in found.items()} == approx(loops.walk(fused), rel=1e-5)


def test_reasons_name_the_evidence(fit):
    model = fit("prompt", [*SEASIDE, *photos("/ cake", "/ sea gull", user="bob")], neighbours=0.1)
    reasons = {
        tag: one.why for tag, one in suggested(model, title="sea", visual_tags=(("snow", 0.1),)).items()
    }
    assert "title" in reasons["sea"]
    assert "picture" in reasons["snow"]
    assert "described like" in reasons["sand"]
    assert "goes with" in reasons["gull"]
    assert "most used" in reasons["cake"]
