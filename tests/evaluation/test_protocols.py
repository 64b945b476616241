from dataclasses import replace
from itertools import accumulate

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tagwright.errors import UsageError
from tagwright.evaluation import protocols, run, score
from tagwright.photo import to_batch
from tests.evaluation.conftest import Witness, photo

PAUSES = st.lists(st.sampled_from([1, 8, 9, 100]), min_size=4, max_size=25)


def timeline(pauses):
    """Newest first, so that nothing can rest on the order given."""
    return to_batch(reversed([photo(n, hours, "x") for n, hours in enumerate(accumulate(pauses))]))


@given(PAUSES, st.booleans(), st.sampled_from(["new-shoot", "next-photo"]))
def test_a_replay_knows_exactly_what_came_before(pauses, observes, protocol):
    starts = list(accumulate((n if pause > 8 else 0 for n, pause in enumerate(pauses)), max))
    tested = [n for n, start in enumerate(starts) if start >= len(pauses) / 4]
    assume(tested)
    run(protocols.REPLAYS[protocol](timeline(pauses)), (witness := Witness()).contender(observes))

    before = {n: starts[n] if protocol == "new-shoot" else n for n in tested}
    assert witness.known_by_id == {str(n): set(map(str, range(end))) for n, end in before.items()}
    assert len(witness.questions) == len(set(before.values()))
    assert not any(each.tags or each.title for asked, _ in witness.questions for each in asked)


def test_a_long_history_is_sampled_and_seldom_refitted_yet_all_known(witness):
    split = protocols.new_shoot(timeline([9, 1, 1, 1] * 1000), sample=400)
    answers = run(split, witness.contender())
    assert (len(answers), split.eligible) == (400, 3000)
    assert witness.fits <= 16
    for id, known in witness.known_by_id.items():
        assert known == set(map(str, range(int(id) // 4 * 4)))


def test_assisted_accepts_the_highest_true_tag_or_types_the_first_missing():
    def answer(asked):
        shown = [f"wrong {n}" for n in range(7)] + ["Dog", "beach", "zebra"]  # zebra is tenth
        return [(tag, 0.5) for tag in (["sea"] if "ant" in asked.tags else shown)]

    split = protocols.assisted(
        to_batch([photo(0, 0, "x"), photo(1, 9, "zebra", "sea", "beach", "dog", "ant")])
    )
    answers = run(split, (witness := Witness(answer)).contender())
    assert witness.questions[-1][0][0].tags == ("dog", "beach", "ant", "sea")
    assert score(answers, split)["never_typed"].value == 3 / 5


def test_a_test_photo_is_never_trained_on_but_one_that_shares_its_id_is(witness):
    train = to_batch([photo("both", 0, "x"), photo("same id", None, "x")])
    test = to_batch([photo("both", 0, "x"), photo("same id", None, "y"), photo("untagged", 1)])
    answers = run(protocols.held_out([train], test), witness.contender())
    assert witness.known == {"same id"}
    assert sorted(answers["id"]) == ["both", "same id"]
    assert all(each.title and not each.tags for each in witness.questions[0][0])


def test_time_tests_the_latest_fifth(witness):
    run(protocols.by_time([timeline([1] * 10)]), witness.contender())
    assert witness.known_by_id == {"8": set("01234567"), "9": set("01234567")}


@given(PAUSES, st.integers(2, 4))
def test_folds_test_each_photo_once_and_never_from_its_own_shoot(pauses, count):
    shoots = list(accumulate(pause > 8 for pause in pauses))
    assume(len(set(shoots)) >= count)
    answers = run(protocols.folds(timeline(pauses), count), (witness := Witness()).contender())
    assert sorted(map(int, answers["id"])) == list(range(len(pauses))) and witness.fits == count
    for id, known in witness.known_by_id.items():
        assert known and shoots[int(id)] not in {shoots[int(other)] for other in known}


def test_photos_with_no_time_are_folded_by_album(witness):
    photos = [replace(photo(n, None, "x"), groups=("ab"[n % 2],)) for n in range(4)]
    run(protocols.folds(to_batch(photos), 2), witness.contender())
    assert witness.known_by_id == {"0": {"1", "3"}, "2": {"1", "3"}, "1": {"0", "2"}, "3": {"0", "2"}}
    assert len(run(protocols.folds(to_batch(photos[::2]), 2), witness.contender())) == 2


def test_test_users_bring_only_their_strictly_earlier_photos(witness):
    new = [("few", 0, "a"), ("first", 1, "abcde"), ("tie", 1, "a"), ("second", 2, "abcde"), ("late", 3, "a")]
    photos = [photo(id, hours, *tags, user="10@N01") for id, hours, tags in new]
    batch = to_batch([*photos, photo("train", 9, *"abcde", user="101@N00")])
    answers = run(protocols.by_user([batch]), witness.contender())
    assert witness.known_by_id == {"first": {"train", "few"}, "second": {"train", "few", "first", "tie"}}
    assert answers["history"].to_list() == [1, 3]
    for wanted in ("first", "second"):
        assert (
            run(protocols.by_user([batch], 1, preferred=[wanted]), witness.contender())["id"].item() == wanted
        )


@pytest.mark.parametrize(
    ("photos", "expected"),
    [
        ([photo(n, n, "x") for n in range(20)], "new-shoot"),
        ([photo(n, n, "x", user=str(n)) for n in range(20)], "time"),
        ([photo(n, None, "x") for n in range(20)], "folds"),
    ],
)
def test_the_protocol_suits_the_photos(photos, expected):
    assert protocols.fitting([to_batch(photos)]) == expected


@pytest.mark.parametrize("protocol", [protocols.new_shoot, protocols.folds])
def test_one_shoot_is_too_few(protocol):
    with pytest.raises(UsageError, match="shoot"):
        protocol(timeline([1] * 9))
