from datetime import datetime

import pytest
from pytest import approx

from tagwright.errors import UsageError
from tagwright.lexicon.starter import starter_words
from tagwright.methods import Model, Setting
from tagwright.photo import Photo, to_batch
from tagwright.vision import open_encoder
from tests.methods.toy import ToyEncoder, asked, library

NEW = Photo("new")


def scores(model, photo=NEW, k=9):
    return {one.tag: one.score for one in model.suggest(to_batch([photo]), k)[0]}


def in_year(year, tags):
    return Photo(str(year), tags=tuple(tags.split()), taken=datetime(year, 1, 1))


def test_popular_counts_photos_and_follows_the_users_changes(fit):
    model = fit("popular", [in_year(2001, "a b"), in_year(2002, "a"), in_year(2003, "a c")])
    assert scores(model) == approx({"a": 1, "b": 1 / 3, "c": 1 / 3})
    model.observe(to_batch([in_year(2001, "c d")]))
    assert scores(model) == approx({"a": 1, "c": 1, "d": 1 / 2})


@pytest.mark.parametrize(
    ("taken", "ages"), [(datetime(2004, 1, 2), (1096, 731, 1, 366)), (None, (4, 3, 2, 1))]
)
def test_recent_weights_each_use_by_its_age_in_days_or_else_in_photos(fit, taken, ages):
    model = fit("recent", [in_year(2004, "new"), in_year(2001, "old"), in_year(2002, "old")])
    model.observe(to_batch([in_year(2003, "seen")]))
    first, second, new, seen = ((age + 0.01) ** -0.5 for age in ages)
    sums = {"old": first + second, "new": new, "seen": seen}
    expected = {tag: 0.01 + 0.99 * total / max(sums.values()) for tag, total in sums.items()}
    assert scores(model, Photo("new", taken=taken)) == approx(expected)


def test_visual_gives_a_photos_own_labels_by_confidence(fit):
    labelled = Photo("new", visual_tags=(("fog", 0.6), ("dune", 0.9), ("fog", 0.6)))
    found = scores(fit("visual", [in_year(2001, "a")]), labelled)
    assert list(found.items()) == [("dune", approx(0.9)), ("fog", approx(0.6))]


def test_zero_shot_offers_general_words_only_until_the_user_has_their_own(tmp_path):
    model = Model.fit([], "zero-shot", setting=Setting(tmp_path, ToyEncoder(tmp_path)))
    general = scores(model, asked("beach", None), 5)
    assert {"beach", "sea"} < set(general) < set(starter_words())
    model.observe(to_batch([in_year(2001, "sand moss")]))
    assert list(scores(model, asked("beach", None))) == ["sand", "moss"]


def test_zero_shot_takes_a_given_vocabulary(tmp_path):
    setting = Setting(tmp_path, ToyEncoder(tmp_path), {"moss": (), "sand": ()})
    assert list(scores(Model.fit([], "zero-shot", setting=setting), asked("beach", None))) == ["sand", "moss"]


@pytest.mark.parametrize("method", ["visual", "zero-shot"])
@pytest.mark.parametrize("encoder", [None, "resnet18"])
def test_matching_words_to_pictures_needs_an_encoder_that_reads(method, encoder, tmp_path):
    setting = Setting(tmp_path, encoder and open_encoder(encoder, tmp_path))
    with pytest.raises(UsageError, match=r"siglip2|images"):
        scores(Model.fit([to_batch(library(None))], method, setting=setting), asked("beach", None))
