"""What every method promises."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.errors import UsageError
from tagwright.methods import METHODS, Model, Setting, method_named
from tagwright.photo import Photo, to_batch
from tests.methods.toy import SUBJECTS, ToyEncoder, asked, library, photo

USERS = ("annika", "bertil", "cecilia", "dagmar")
COMMUNITY = [one for user in USERS for one in library(user)]
BLIND = ("popular", "recent")
SEEING = [name for name in METHODS if name not in BLIND]
NEED_PIXELS = [name for name in METHODS if method_named(name).needs_pixels]
OBSERVING = [name for name in METHODS if method_named(name).observes]

every_method = pytest.mark.parametrize("name", METHODS)


@pytest.fixture(scope="module")
def setting(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return Setting(cache, ToyEncoder(cache))


def fit(name, photos, setting, **options):
    return Model.fit([to_batch(photos)], name, setting=setting, **options)


def tags(model, one, k=3, **options):
    [line] = model.suggest(to_batch([one]), k, **options)
    return [suggestion.tag for suggestion in line]


def with_secret(users):
    """The community, where these users also put one more tag on their beach photos."""
    return [
        replace(one, tags=(*one.tags, "secret")) if one.user in users and "beach" in one.tags else one
        for one in COMMUNITY
    ]


@every_method
@pytest.mark.parametrize("photos", [COMMUNITY, library("annika")], ids=["community", "library"])
def test_the_usual_subject_gets_its_tags(name, photos, setting):
    assert set(tags(fit(name, photos, setting), asked("beach", "annika"))) == set(SUBJECTS["beach"])


@pytest.mark.parametrize("name", SEEING)
def test_each_photo_of_a_batch_gets_its_own_subjects_tags(name, setting):
    photos = [asked(subject, USERS[n], 100 + 50 * n) for n, subject in enumerate(SUBJECTS)]
    lines = fit(name, COMMUNITY, setting).suggest(to_batch(photos), 3)
    assert [{one.tag for one in line} for line in lines] == list(map(set, SUBJECTS.values()))


@every_method
def test_tags_on_the_photo_rejected_or_forbidden_are_not_suggested(name, setting):
    model = fit(name, COMMUNITY, setting)
    found = tags(model, asked("beach", "annika", tags=("SAND",), rejected=("sea",)), 9)
    assert "beach" in found
    assert not {"sand", "sea"} & set(found)
    assert "beach" not in tags(model, asked("beach", "annika"), never=lambda tag: tag == "beach")


@every_method
def test_users_get_their_own_spelling(name, setting):
    shouted = [replace(one, tags=tuple(map(str.upper, one.tags))) for one in library("erik")]
    assert "SAND" in tags(fit(name, COMMUNITY + shouted, setting), asked("beach", "erik"))


@every_method
def test_a_saved_model_and_one_trained_in_parts_answer_alike(name, setting, tmp_path):
    photos = to_batch([asked(subject, user) for subject, user in zip(SUBJECTS, USERS, strict=False)])
    model = fit(name, COMMUNITY, setting)
    model.save(tmp_path / "model")
    parts = [to_batch(COMMUNITY[:30]), to_batch([]), to_batch(COMMUNITY[30:])]
    expected = model.suggest(photos)
    assert all(expected)
    assert Model.load(tmp_path / "model", setting).suggest(photos) == expected
    assert Model.fit(parts, name, setting=setting, scratch=tmp_path).suggest(photos) == expected


@every_method
def test_an_observed_user_is_known_until_forgotten(name, setting):
    model = fit(name, COMMUNITY, setting)
    before = model.suggest(to_batch([asked("beach", "erik")]))
    model.observe(to_batch([photo("beach", "erik", day, tags=("sand", "surf")) for day in range(95, 99)]))
    assert len(model.histories.of("erik")) == 4
    assert "sand" in tags(model, asked("beach", "erik"), 5)
    model.forget("erik")
    assert not model.histories.of("erik")
    assert tags(model, asked("beach", "erik"), 3) == [one.tag for one in before[0][:3]]


@pytest.mark.parametrize("name", OBSERVING)
def test_an_observed_tag_is_suggested_to_its_user_alone(name, setting):
    model = fit(name, COMMUNITY, setting)
    model.observe(to_batch([photo("beach", "annika", day, tags=("surf",)) for day in range(95, 99)]))
    assert "surf" in tags(model, asked("beach", "annika"), 10)
    assert "surf" not in tags(model, asked("beach", "bertil"), 50)


@every_method
def test_a_forgotten_users_tags_are_never_served(name, setting):
    model = fit(name, with_secret(["annika"]), setting)
    assert "secret" in tags(model, asked("beach", "annika"), 10)
    model.forget("annika")
    for user in ("annika", "bertil"):
        assert "secret" not in tags(model, asked("beach", user), 50, private=False)
    assert "sand" in tags(model, asked("beach", "bertil"))


@every_method
def test_forgetting_the_only_user_leaves_none_of_their_tags(name, setting):
    model = fit(name, [replace(one, tags=(*one.tags, "secret")) for one in library("annika")], setting)
    model.forget("annika")
    assert "secret" not in tags(model, asked("beach", "annika"), 50)


@every_method
@pytest.mark.parametrize("user", ["cecilia", "stranger"])
def test_a_tag_of_two_users_and_their_names_reach_no_one_else(name, user, setting):
    [line] = fit(name, with_secret(USERS[:2]), setting).suggest(to_batch([asked("beach", user)]), 50)
    assert "sand" in [one.tag for one in line]
    shown = " ".join(f"{one.tag} {one.why}" for one in line)
    assert not [word for word in ("secret", *USERS[:2], "dagmar") if word in shown]


@every_method
def test_a_closed_vocabulary_is_all_that_is_learned(name, setting):
    found = tags(fit(name, COMMUNITY, setting, only=["beach", "sand", "moss"]), asked("beach", "annika"), 2)
    assert set(found) == {"beach", "sand"}


@every_method
def test_photos_with_nothing_but_an_id_do_not_disturb_the_others(name, setting):
    model = fit(name, [*COMMUNITY, Photo("bare"), Photo("only tags", tags=("sand",))], setting)
    lines = model.suggest(to_batch([Photo("bare"), asked("beach", "annika", taken=None, title=None)]), 3)
    assert {one.tag for one in lines[1]} == set(SUBJECTS["beach"])
    assert model.suggest(to_batch([])) == []


@pytest.mark.parametrize("name", [name for name in METHODS if name not in NEED_PIXELS])
def test_tags_alone_are_enough_to_learn_from(name, setting):
    photos = [Photo(one.id, one.user, one.tags) for one in COMMUNITY]
    model = fit(name, photos, Setting(setting.cache))
    assert set(tags(model, Photo("new", "annika"))) == set(SUBJECTS["beach"])


@every_method
def test_with_nothing_to_learn_from_a_method_answers_or_says_why_not(name, setting):
    try:
        assert len(tags(fit(name, [], setting), asked("beach", None))) <= 3
    except UsageError as error:
        assert name in NEED_PIXELS
        assert "tagged" in str(error)


@every_method
def test_one_photo_is_enough_to_learn_from(name, setting):
    model = fit(name, [photo("beach", None, 0)], setting)
    assert set(tags(model, asked("beach", None))) == set(SUBJECTS["beach"])


@pytest.mark.parametrize("name", NEED_PIXELS)
def test_a_method_that_needs_pixels_says_so(name, setting):
    blind = asked("beach", "annika", vector=None)
    with pytest.raises(UsageError, match="needs pixels"):
        tags(fit(name, [replace(one, vector=None) for one in COMMUNITY], Setting(setting.cache)), blind)
    with pytest.raises(UsageError, match="needs pixels"):
        tags(fit(name, COMMUNITY, setting), blind)


def any_photos(**fields):
    words = st.sampled_from(["sand", "Sand", "sea", "A|sea", "東京", "?", "moss"])
    one = st.builds(
        photo,
        st.sampled_from(list(SUBJECTS)),
        st.sampled_from([None, *USERS]),
        st.integers(0, 5),
        tags=st.lists(words, max_size=3).map(tuple),
        rejected=st.lists(words, max_size=1).map(tuple),
        title=st.none() | st.lists(words, max_size=3).map(" ".join),
        groups=st.lists(words, max_size=2).map(tuple),
        visual_tags=st.lists(st.tuples(words, st.sampled_from([0, 0.5, 1])), max_size=2).map(tuple),
    )
    return st.lists(one, **fields)


@every_method
@settings(max_examples=15)
@given(known=any_photos(max_size=8), observed=any_photos(max_size=2), new=any_photos(min_size=1, max_size=3))
def test_lines_are_short_ranked_distinct_and_explained(name, setting, known, observed, new):
    model = fit(name, [photo("city", "erik", 0), *known], setting)
    model.observe(to_batch(observed))
    for one, line in zip(new, model.suggest(to_batch(new), 4), strict=True):
        scores, found = np.array([s.score for s in line]), {s.tag.lower() for s in line}
        assert len(found) == len(line) <= 4
        assert (np.diff(scores) <= 0).all()
        assert ((scores >= 0) & (scores <= 1 + 1e-6)).all()
        assert not found & {tag.lower() for tag in one.tags + one.rejected}
        assert all(suggestion.why for suggestion in line)
