"""The equations of the weighted walk and of WTR, against cases worked by hand or by the paper's own loops."""

from math import log2, sqrt
from statistics import correlation as pearson

import numpy as np
import pytest
from pytest import approx
from scipy.sparse import csr_array

from tagwright.methods.wtr import clustering
from tagwright.methods.wtr.coding import Projection, k_means, vlad
from tagwright.methods.wtr.walk import correlation, jaccard, page_rank
from tagwright.photo import Photo, to_batch
from tagwright.stats.ragged import Ragged


def lists(*rows):
    return Ragged(np.cumsum([0, *map(len, rows)]), np.array([value for row in rows for value in row], int))


def at_angle(degrees, tags="", **fields):
    vector = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], np.float32)
    return Photo(str(degrees), tags=tuple(tags.split()), vector=vector, **fields)


def scores(model, photo):
    return {one.tag: one.score for one in model.suggest(to_batch([photo]), 9)[0]}


# Opposite pairs, so that PCA only turns the circle.
COMPASS = [
    at_angle(0, "east"),
    at_angle(60, "east north"),
    at_angle(180, "west", groups=("trip",)),
    at_angle(240, "south"),
]


def test_vlad_sums_residuals_by_nearest_centre():
    """The residuals are (1, 0) + (3, -1) and (0, 4): signed roots 2, -1, 0, 2, of length 3."""
    found = vlad(np.array([[1, 0], [3, -1], [10, 14]]), np.array([[0, 0], [10, 10]], np.float32))
    assert found == approx(np.array([2, -1, 0, 2]) / 3)


def test_pca_keeps_the_directions_of_most_spread():
    points = np.array([[3, 3, 0], [-3, -3, 0], [0, 0, 1], [0, 0, -1]], np.float32) + 5
    axes = Projection.learn(points, 9).axes
    assert np.abs(axes.T) == approx(np.array([[sqrt(0.5), sqrt(0.5), 0], [0, 0, 1]]), abs=1e-6)
    assert Projection.learn(points, 1).axes.shape == (3, 1)


def test_similarity_is_min_max_scaled_and_mixed_with_group_overlap():
    """Eq. 4, 5."""
    overlap = jaccard(np.array([1, 2]), lists([], [2, 3], [1, 2]))
    assert overlap == approx([0, 1 / 3, 1])
    assert correlation(np.array([2.0, 3, 6]), overlap, 0.7) == approx([0.7, 0.7 * 0.75 + 0.1, 0.3])


def test_page_rank_with_one_neighbour():
    """The photo has p = 0.85 (0.15 + t) and its tag t = 0.85 x 0.5 p."""
    tags, ranks = page_rank(lists([7]), np.array([0.5]), np.array([], int))
    assert (tags, ranks) == ([7], approx([0.425 * 0.1275 / (1 - 0.85 * 0.425)]))


@pytest.mark.parametrize("own", [[], [2], [0, 3], [9]])
def test_page_rank_is_where_eq_6_converges(own):
    neighbours, weights = {"a": [0, 1], "b": [1, 2, 3], "c": [3]}, {"a": 0.9, "b": 0.6, "c": 0.2}
    out = neighbours | {"target": [tag for tag in own if tag < 4]}
    out |= {tag: [photo for photo in out if tag in out[photo]] for tag in range(4)}
    ranks = dict.fromkeys(out, 0)
    for _ in range(300):
        flow = {i: sum(weights.get(j, 1) * ranks[j] / len(out[j]) for j in out if i in out[j]) for i in out}
        if not out["target"]:
            flow |= {i: flow[i] + ranks["target"] * weights[i] / 1.7 for i in neighbours}
        ranks = {i: 0.15 * (i == "target") + 0.85 * flow[i] for i in out}
    _, found = page_rank(lists(*neighbours.values()), np.array([*weights.values()]), np.array(own, int))
    assert found == approx([ranks[tag] for tag in range(4)])


def test_a_shared_group_can_outweigh_looks(fit):
    asked = at_angle(10, groups=("trip",))
    assert set(scores(fit("walk", COMPASS, neighbours=1, delta=0.6), asked)) == {"east"}
    assert set(scores(fit("walk", COMPASS, neighbours=1, delta=0.4), asked)) == {"west"}


def test_knn_votes_by_euclidean_distance(fit):
    """Eq. 2, 3. The two nearest are 0 and 1 away, so they vote with 1 and 1/2."""
    found = scores(fit("knn", COMPASS, neighbours=2), at_angle(0))
    assert found == approx({"east": 1, "north": 0.5 / 1.5}, abs=1e-3)


def test_k_means_centres_are_their_members_means():
    """Eq. 8 to 10."""
    centres = k_means(np.array([[0, 0], [0, 2], [9, 0], [11, 0]], np.float32), 2)
    assert sorted(centres.tolist()) == [[0, 1], [10, 0]]


def test_gain_ratio():
    """Eq. 11, 12: dimensions that tell all, nothing, all but too finely, and a part; then a constant."""
    bins = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 2, 3], [0, 0, 0, 1], [5, 5, 5, 5]]).T
    left = 3 / 4 * (log2(3) - 2 / 3)
    expected = [1, 0, 1 / 2, (1 - left) / (2 - 3 / 4 * log2(3)), 0]
    assert clustering.gain_ratios(bins, np.array([0, 0, 1, 1])) == approx(expected)


def test_weights_decide_the_nearest_centre():
    """Eq. 13: 1 against 4, then 9 against 4."""
    point, centres = np.zeros((1, 2)), np.array([[1.0, 0], [0, 2]])
    assert clustering.assign(point, centres, np.array([1, 1])) == [0]
    assert clustering.assign(point, centres, np.array([9, 1])) == [1]


def test_feedback_is_the_agreement_of_a_dimension_with_tag_distance():
    """Eq. 15. The three pairs' tags are 1/2, 1 and 2/3 apart."""
    tags = csr_array(np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1]]))
    features = np.array([[0.0, 0], [1, 5], [4, 1]])
    found = clustering.feedback(features, tags, np.array([0, 0, 1]), np.array([1, 2, 2]))
    assert found == approx([pearson([1, 4, 3], [1 / 2, 1, 2 / 3]), 0])


def test_weights_are_gain_plus_feedback():
    """Eq. 14, 15. Only the first dimension parts the two tags; its 8 bins hold the labels' 1 bit."""
    side = np.repeat([0, 1], 200)
    features = np.random.default_rng(0).normal(0, 0.01, (400, 2)).astype(np.float32)
    features[:, 0] += side
    centres, weights = clustering.cluster(features, csr_array(np.eye(2)[side]), 2)
    assert sorted(centres[:, 0]) == approx([0, 1], abs=0.01)
    assert weights == approx([1 / 3 + 1, 0], abs=0.02)


@pytest.mark.parametrize("angles", [(0, 180), (0, 120, 240)])
def test_wtr_searches_only_the_cluster_that_the_svm_picks(fit, angles):
    photos = [at_angle(angle + turn, f"near{angle}") for angle in angles for turn in range(-6, 6)]
    wtr = fit("wtr", photos, neighbours=99, clusters=len(angles) / sqrt(len(photos)))
    for angle in angles:
        assert set(scores(wtr, at_angle(angle + 20))) == {f"near{angle}"}
    assert len(scores(fit("knn", photos, neighbours=99), at_angle(20))) == len(angles)


@pytest.mark.parametrize("method", ["knn", "wtr", "walk"])
def test_a_forgotten_users_photos_are_no_neighbours(fit, method):
    theirs = [at_angle(degrees, "theirs", user="bob") for degrees in (0, 1)]
    model = fit(
        method, [*theirs, at_angle(9, "mine", user="ann"), at_angle(180, "theirs", user="ann")], neighbours=1
    )
    assert set(scores(model, at_angle(0, user="ann"))) == {"theirs"}
    model.forget("bob")
    assert set(scores(model, at_angle(0, user="ann"))) == {"mine"}
