"""What lies behind the page: decisions, learning, indexing in the background, and plans."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.sample_library import NEW_SHOOT
from tagwright import Workspace
from tagwright.library import Rules
from tagwright.methods import Model
from tagwright.web.review import deciding, selection
from tagwright.web.review.deciding import Change
from tagwright.web.review.session import Session
from tagwright.web.review.thumbnails import Thumbnails
from tests.folders import picture, snapshot
from tests.review.driving import ENCODER


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("session")
    for number, keywords in enumerate([[], [], ["dog"], ["Dog", "sea"]]):
        picture(folder / "photos" / f"{number}.jpg", keywords=keywords)
    session = Session(folder / "photos", Workspace(home=folder / "home", encoder=ENCODER))
    session.library.scan()
    session.learner.fit()
    return session


changes = st.builds(
    Change,
    photos=st.lists(st.integers(-1, 4)),
    keyword=st.sampled_from(["dog", "DOG", "sea", "Places|Sea", "new"]),
    verdict=st.sampled_from(["accepted", "rejected", None]),
)


@given(st.lists(st.lists(changes, max_size=3), max_size=4))
def test_undoing_any_decisions_restores_every_photo(session, steps):
    def state():
        rows = session.sheet.photos().select("tags", "rejected").rows()
        return [[{keyword.lower() for keyword in keywords} for keywords in row] for row in rows]

    history = [(state(), deciding.decide(step, False, session.sheet, session.learner)) for step in steps]
    for before, reverse in reversed(history):
        deciding.decide(reverse, True, session.sheet, session.learner)
        assert state() == before


def test_a_decision_made_while_the_model_is_fitted_is_learned(session, monkeypatch):
    fit, undo = Model.fit, []

    def fit_and_decide(*arguments, **options):
        model = fit(*arguments, **options)
        change = Change(photos=[0], keyword="meanwhile", verdict="accepted")
        undo.extend(deciding.decide([change], False, session.sheet, session.learner))
        return model

    monkeypatch.setattr(Model, "fit", fit_and_decide)
    session.learner.fit()
    offered = selection.suggest([1], session.sheet, session.learner)["suggestions"]
    deciding.decide(undo, True, session.sheet, session.learner)
    assert "meanwhile" in [offer["keyword"] for offer in offered]


def test_spellings_of_a_keyword_count_as_one(session):
    assert session.sheet.keywords() == [("Dog", 2), ("sea", 1)]


def test_a_decision_teaches_the_rest_of_the_shoot_and_rules_hold(serve, sample, home):
    Workspace(home=home).library(sample).set_rules(Rules(never=("Cat",)))
    client = serve(sample)
    client.wait_until_indexed()
    cat, *others = (caption["photo"] for caption in client.captions(folder=NEW_SHOOT).values())

    def offered():
        return [offer["keyword"] for offer in client.ask("suggestions", photos=[cat])["suggestions"]]

    assert "Animals|Cat" not in offered()
    assert "open day" not in offered()
    reverse = client.decide(others, "open day", "accepted")["reverse"]
    assert "open day" in offered()[:9]
    client.decide([cat, *others], "open day", "rejected")
    assert "open day" not in offered()
    assert client.status()["pending"] == len(others)  # rejecting took it from none that had it
    client.ask("decisions", changes=reverse, exact=True)
    assert client.status()["pending"] == 0


def test_keywording_a_whole_shoot_does_not_teach_that_it_is_finished(serve, sample):
    for number in range(30):
        shutil.copy(sample / NEW_SHOOT / "IMG_0701.jpg", sample / NEW_SHOOT / f"cat{number}.jpg")
    client = serve(sample)
    client.wait_until_indexed()
    shoot = client.captions(folder=NEW_SHOOT)

    def chance():
        offers = client.ask("suggestions", photos=[shoot["cat5.jpg"]["photo"]])["suggestions"]
        return {offer["keyword"]: offer["score"] for offer in offers}.get("Animals|Cat", 0)

    numbers = [caption["photo"] for caption in shoot.values()]
    client.decide(numbers, "open day", "accepted")
    at_once = chance()
    client.decide(numbers, "open day", None)
    for number in numbers:
        client.decide([number], "open day", "accepted")
    assert at_once > chance()


def test_a_selections_score_is_for_the_photos_that_would_get_the_keyword(serve, sample):
    shutil.copy(sample / NEW_SHOOT / "IMG_0701.jpg", sample / NEW_SHOOT / "twin.jpg")
    client = serve(sample)
    client.wait_until_indexed()
    shoot = {name: caption["photo"] for name, caption in client.captions(folder=NEW_SHOOT).items()}
    cats, rocket = [shoot["IMG_0701.jpg"], shoot["twin.jpg"]], shoot["IMG_0703.jpg"]

    def cat(photos):
        offers = client.ask("suggestions", photos=photos)["suggestions"]
        return {offer["keyword"]: offer["score"] for offer in offers}.get("Animals|Cat", 0)

    before = cat(cats)
    client.decide(cats, "Space|Rocket", "rejected")
    client.decide(cats, "Places|Home", "accepted")
    assert cat(cats) > 0.8 * before, "the selected photos are no evidence against each other"
    client.decide(cats, "Animals|Cat", "accepted")
    assert cat([*cats, rocket]) < 0.5


def test_indexing_is_finished_in_the_background_and_follows_the_folder(serve, tmp_path, home):
    for number in range(60):
        picture(tmp_path / f"{number:02}.jpg", keywords=["noise"] if number % 2 else [])
    client = serve(tmp_path)
    client.wait_until(lambda status: status["catalog"])
    number = client.captions()["58.jpg"]["photo"]
    assert client.decide([number], "early", "accepted")["pending"] == 1
    status = client.wait_until_indexed()
    assert status["problem"] is None
    workspace = Workspace(home=home, encoder=ENCODER)
    library = workspace.library(tmp_path)
    assert library.vectors(library.photos(), workspace.open_encoder()).any(axis=1).sum() == 60

    (tmp_path / "00.jpg").unlink()
    picture(tmp_path / "added.jpg", taken="2020:01:01 00:00:00")
    client.ask("look-again")
    client.wait_until(lambda now: now["catalog"] > status["catalog"] and not now["indexing"])
    captions = client.captions()
    assert "00.jpg" not in captions
    assert (captions["58.jpg"]["photo"], captions["58.jpg"]["keywords"]) == (number, ["early"])
    assert client.ask("suggestions", photos=[captions["added.jpg"]["photo"]])["seen"]


def test_only_the_plan_last_shown_is_carried_out_and_only_once(serve, sample):
    client, before = serve(sample), snapshot(sample)
    client.wait_until_indexed()
    client.decide([0], "first", "accepted")
    old, new = client.ask("plan/write"), client.ask("plan/write", embed=True)
    assert client.post("api/carry-out", json={"number": old["number"]}).status_code == 409
    assert snapshot(sample) == before
    assert client.ask("carry-out", number=new["number"])["files"] == new["files"] > 0
    assert client.post("api/carry-out", json={"number": new["number"]}).status_code == 409


def test_thumbnails_follow_their_files(tmp_path, home):
    path = picture(tmp_path / "a.jpg", seed=1)
    first = Thumbnails(home).small(path)
    assert Thumbnails(home).small(path) == first
    assert Thumbnails(home).small(picture(path, seed=2)) != first
