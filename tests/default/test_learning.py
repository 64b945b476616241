"""What the default method makes of a person's tags, rejections and company."""

from dataclasses import replace

import pytest

from tagwright.photo import to_batch
from tests.default.world import SUBJECTS, asked, fit, library, photo, suggested


def test_a_tag_on_the_photo_brings_its_usual_partner():
    pairs = [("Miso", "kitchen"), ("Tofu", "garden")] * 10
    model = fit([photo("cat", 3 * day, tags=tags) for day, tags in enumerate(pairs)])
    for had, partner in pairs[:2]:
        assert next(iter(suggested(model, asked("cat", tags=(had,))))) == partner


def just_accepted(word):
    """A model that has seen the word put on the first three photos of a shoot on day 100."""
    model = fit(library())
    done = [photo(subject, 100 + n / 500) for n, subject in enumerate(SUBJECTS)]
    model.observe(to_batch([replace(one, tags=(*one.tags, word)) for one in done]))
    return model


def test_an_occasion_just_accepted_counts_most_in_its_own_shoot():
    model = just_accepted("Smith wedding")
    same, later = (suggested(model, asked("cat", day), 30)["Smith wedding"].score for day in (100.01, 400))
    assert same > 0.5 and same > later + 0.2


def test_a_word_just_accepted_is_offered_in_its_shoot_even_against_the_picture():
    model = just_accepted("regatta")
    assert suggested(model, asked("cat", 100.01), 4).keys() == {*SUBJECTS["cat"], "regatta"}
    assert "regatta" not in suggested(model, asked("cat", 400), 4)


def test_one_title_speaks_for_its_shoot_and_no_other():
    trips = [("Vienna", "Austria"), ("Rome", "Italy"), ("Oslo", "Norway")] * 5
    photos = [
        photo("coffee", 20 * trip + n / 99, title="" if n % 3 else town, tags=(country,), vector=None)
        for trip, (town, country) in enumerate(trips)
        for n in range(6)
    ]
    model = fit(photos)

    def italy(title_day):
        batch = [asked("coffee", 400, vector=None), asked("coffee", title_day, title="Rome", vector=None)]
        return next(each.score for each in model.suggest(to_batch(batch), 9)[0] if each.tag == "Italy")

    assert italy(400.01) > italy(405) + 0.1


def test_rejections_count_against_and_most_in_their_own_shoot():
    model = fit(library())

    def odds():
        scores = (suggested(model, asked("cat", day), 30)["fur"].score for day in (100.01, 400))
        return [score / (1 - score) for score in scores]

    before = odds()
    model.observe(to_batch([asked("cat", 100, rejected=("fur",))]))
    same, later = (after / was for after, was in zip(odds(), before, strict=True))
    assert same < later < 1


def test_no_ancestor_of_a_photos_tag_is_suggested():
    tags = ("Animals|Cat", "Animals|Cat|Tabby")
    model = fit([photo("cat", day, tags=(tags[day % 2], "fur")) for day in range(10)])
    assert tags[0] in suggested(model, asked("cat"))
    found = suggested(model, asked("cat", tags=tags[1:]), 30)
    assert "fur" in found and tags[0] not in found


def test_a_users_own_word_beats_the_crowds():
    crowd = [one for user in "abcd" for one in library(user)]
    own = [replace(one, tags=("Katze",)) if "cat" in one.tags else one for one in library("e")]
    model = fit(crowd + own)
    assert next(iter(suggested(model, asked("cat", user="e")))) == "Katze"
    assert suggested(model, asked("cat", user="newcomer"), 3).keys() == set(SUBJECTS["cat"])


def test_a_reasons_count_is_true():
    cats = [photo("cat", day, tags=("Miso", "indoors")[: 1 + (day < 7)]) for day in range(9)]
    found = suggested(fit(cats + [photo("coffee", day) for day in range(20, 40)]), asked("cat"))
    assert found["Miso"].why == "on 9 of your 9 most similar photos"
    assert found["indoors"].why == "on 7 of your 9 most similar photos"


def test_a_tree_of_keywords_scores_as_the_same_keywords_flat():
    flat = library()
    nested = [replace(one, tags=tuple(f"Subjects|{one.tags[0]}s|{tag}" for tag in one.tags)) for one in flat]
    first, second = (suggested(fit(photos), asked("cat"), 3) for photos in (flat, nested))
    leaves = {tag.rpartition("|")[2]: each.score for tag, each in second.items()}
    assert leaves == pytest.approx({tag: each.score for tag, each in first.items()})


def test_another_users_photo_in_the_batch_changes_nothing():
    model = fit([replace(one, title=one.tags[0]) for user in "abc" for one in library(user)])
    bare, full = asked("cat", user="a"), asked("coffee", user="b", title="cup", tags=("cafe",), lat=1, lon=2)
    alone, together = (model.suggest(to_batch(photos))[0] for photos in ([bare], [bare, full]))
    assert [each.score for each in together] == pytest.approx([each.score for each in alone], abs=1e-4)
