import pickle

import numpy as np
import pytest

from tagwright.lexicon import Gazetteer, geonames


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    return Gazetteer(tmp_path_factory.mktemp("cache") / "new")


@pytest.mark.parametrize(
    ("lat", "lon", "expected"),
    [
        (48.8584, 2.2945, ("Paris", "Île-de-France", "France", "Europe")),
        (40.7061, -73.9969, ("New York City", "New York", "United States", "North America")),
        (52.5208, 13.2957, ("Berlin", "Berlin", "Germany", "Europe")),
        (52.4040, 13.0385, ("Potsdam", "Brandenburg", "Germany", "Europe")),
        (-33.8568, 151.2153, ("Sydney", "New South Wales", "Australia", "Oceania")),
        (37.5796, 126.9770, ("Seoul", "Seoul", "South Korea", "Asia")),
    ],
)
def test_a_district_resolves_to_its_city(gazetteer, lat, lon, expected):
    (near,) = gazetteer.near([lat], [lon])
    assert (near.city, near.region, near.country, near.continent) == expected
    assert near.town_km < 15


def test_missing_and_impossible_points_have_no_answer(gazetteer):
    found = gazetteer.near([None, 91, 10, 51.05], [0, 0, np.nan, 13.74])
    assert [near and near.city for near in found] == [None, None, None, "Dresden"]
    assert gazetteer.near([], []) == []


def test_the_nearest_town_agrees_with_brute_force(gazetteer):
    random = np.random.default_rng(0)
    lats = np.r_[random.uniform(-90, 90, 40), random.uniform(45, 50, 40), 90, -90, -16.8, -16.8]
    lons = np.r_[random.uniform(-180, 180, 40), random.uniform(0, 20, 40), 0, 0, 180, -180]
    found = gazetteer.near(lats, lons)
    with np.load(next(gazetteer.cache.iterdir())) as stored:
        towns = stored["points"]
    nearest = [
        np.arccos((towns @ point).max()) * geonames.EARTH_KM for point in geonames.on_sphere(lats, lons)
    ]
    assert [near.town_km for near in found] == pytest.approx(nearest, abs=0.01)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("PARIS", ("Paris", "town", "France")),
        ("saopaulo", ("São Paulo", "town", "Brazil")),
        ("Hamburg", ("Hamburg", "town", "Germany")),
        ("München", ("Munich", "town", "Germany")),
        ("tuscany", ("Tuscany", "region", "Italy")),
        ("usa", ("United States", "country", "United States")),
        ("Africa", ("Africa", "continent", "")),
    ],
)
def test_places_by_name(gazetteer, name, expected):
    place = gazetteer.named(name)
    assert (place.name, place.kind, place.country) == expected


def test_a_named_place_is_where_it_is_found(gazetteer):
    place = pickle.loads(pickle.dumps(gazetteer)).named("Kyoto")
    (near,) = gazetteer.near([35.02], [135.75])
    assert (near.town, near.city_population) == ("Kyoto", place.population)
    assert [gazetteer.named(name) for name in ("", "?!", "bokeh")] == [None] * 3
