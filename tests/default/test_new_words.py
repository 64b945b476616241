"""Words that their owner has never used: only of the kinds they use, and written and filed their way."""

from dataclasses import replace

import pytest

from tests.default.world import SUBJECTS, asked, fit, library, photo, suggested

CITIES = {
    ("France", "Paris"): (48.8566, 2.3522),
    ("Germany", "Berlin"): (52.5200, 13.4050),
    ("Spain", "Madrid"): (40.4168, -3.7038),
    ("Austria", "Vienna"): (48.2082, 16.3738),
    ("United States", "Los Angeles"): (34.0522, -118.2437),
    ("Argentina", "Buenos Aires"): (-34.6037, -58.3816),
}
CAPE_TOWN = {"lat": -33.9249, "lon": 18.4241}
STARS = ("Aldebaran", "Betelgeuse", "Capella", "Deneb", "Fomalhaut", "Procyon", "Rigel", "Vega")


def travels(tags_for):
    return [
        photo(subject, 30 * trip + hour / 24, tags=(subject, *tags_for(*names)), lat=lat, lon=lon)
        for trip, (names, (lat, lon)) in enumerate(CITIES.items())
        for hour, subject in enumerate([*SUBJECTS] * 2)
    ]


def squashed(name):
    return name.lower().replace(" ", "")


@pytest.mark.parametrize(
    ("tags_for", "expected"),
    [
        (lambda country, city: (country, city), {"South Africa", "Cape Town"}),
        (lambda country, city: (squashed(country), squashed(city)), {"southafrica", "capetown"}),
        (lambda country, city: (f"Places|{country}|{city}",), {"Places|South Africa|Cape Town"}),
    ],
    ids=["flat", "squashed", "nested"],
)
def test_a_new_place_is_written_like_the_old_ones(tags_for, expected):
    found = suggested(fit(travels(tags_for)), asked("coffee", 400, **CAPE_TOWN), len(expected) + 1)
    assert found.keys() == expected | {"coffee"}
    assert all(found[tag].new and found[tag].why == "from where it was taken" for tag in expected)


def test_no_place_date_or_camera_is_coined_for_someone_who_tags_none():
    one = asked("coffee", 400, camera="Canon EOS R5", **CAPE_TOWN)
    found = suggested(fit(travels(lambda *names: ())), one, 30)
    assert "coffee" in found
    assert not [each for each in found.values() if each.why.startswith("from ")]


def test_someone_who_tags_years_gets_the_new_year():
    photos = [photo(subject, 130 * n) for n, subject in enumerate([*SUBJECTS] * 4)]
    model = fit([replace(one, tags=(one.tags[0], f"Years|{one.taken.year}")) for one in photos])
    assert suggested(model, asked("cat", 2_000), 2).keys() == {"cat", "Years|2025"}


def test_a_camera_is_named_as_its_owner_names_it():
    model = fit([replace(one, tags=(one.tags[0], "nikon"), camera="NIKON D750") for one in library()])
    found = suggested(model, asked("cat", camera="NIKON D750"), 3)
    assert {tag for tag, each in found.items() if each.score > 0.5} == {"cat", "nikon"}


def test_a_titles_name_is_offered_to_someone_who_tags_their_titles():
    model = fit(
        [photo("rocket", 9 * n, title=f"Off to {s}", tags=(s, "rocket")) for n, s in enumerate(STARS)]
    )
    found = suggested(model, asked("rocket", title="Off to Sirius"), 2)
    assert found["Sirius"].new and found["Sirius"].why == "in its title"


def test_a_folder_that_only_files_photos_is_no_keyword():
    folder = "Pictures/New Orleans/DCIM/100CANON/03 Exports"
    found = suggested(fit([]), asked("cat", groups=(folder,)), 100)
    from_folder = {tag.lower() for tag, each in found.items() if "folder" in each.why}
    assert "new orleans" in from_folder
    assert not any(word in tag for tag in from_folder for word in ("pictures", "dcim", "canon", "exports"))


def test_a_folders_name_is_offered_to_someone_who_tags_their_folders():
    photos = [
        photo(
            subject,
            9 * n + hour / 24,
            groups=(f"2020-0{n + 1} {star} party",),
            tags=(subject, f"{star} party"),
        )
        for n, star in enumerate(STARS)
        for hour, subject in enumerate(SUBJECTS)
    ]
    found = suggested(fit(photos), asked("cat", groups=("2020-09 Sirius wedding",)), 2)
    assert {tag.lower() for tag in found} == {"cat", "sirius wedding"}


def test_a_strangers_own_text_is_theirs_to_see():
    model = fit([one for user in "abcd" for one in library(user)])
    assert "zanzibar" in map(str.lower, suggested(model, asked("cat", user="new", title="Zanzibar"), 10))


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_library_with_no_keywords_gets_what_the_picture_shows(subject):
    assert suggested(fit([]), asked(subject))[subject].new


def test_a_new_subject_joins_the_branch_of_its_like():
    model = fit([photo("rocket", 0, tags=("Animals|Dog",)), photo("coffee", 9, tags=("Drinks|Coffee",))])
    assert "Animals|Cat" in suggested(model, asked("cat"))


def test_a_new_subject_like_none_of_the_old_ones_stays_flat():
    model = fit([photo("rocket", 0, tags=("Space|Rocket",)), photo("coffee", 9, tags=("Drinks|Coffee",))])
    assert "Cat" in suggested(model, asked("cat"))


def test_the_owners_list_takes_the_place_of_the_starter_words():
    listed = {"Fauna|Felis catus": ["cat"], "Fauna|Equus": ["horse"], "Things|Cup": []}
    found = suggested(fit([], vocabulary=listed), asked("cat"))
    assert next(iter(found)) == "Fauna|Felis catus" and found.keys() <= listed.keys()
