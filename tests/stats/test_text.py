import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright.stats.text import phrases, terms_of, written


@pytest.mark.parametrize(
    "spellings",
    [("New York", "newyork", "NEW-YORK"), ("Zürich", "zurich", "Zu\u0308rich"), ("Straße", "strasse")],
)
def test_spellings_of_a_word_are_one_term(spellings):
    assert len(set(terms_of(spellings))) == 1


def test_other_words_are_other_terms():
    words = ["ab", "ba", "abb", "a", "東京", "京東", "1990", "1909"]
    assert len(set(terms_of(words))) == len(words)


def test_markup_and_links_are_not_words():
    text = written(['A <a href="x">heron</a> &amp; https://example.org/page'])
    assert set(phrases(text, 1).terms) == set(terms_of(["a", "heron"]))


@given(st.lists(st.lists(st.text("abÉß東1", min_size=1, max_size=4), max_size=5), min_size=1, max_size=3))
def test_a_texts_phrases_are_the_terms_of_its_runs_of_words(texts):
    found = phrases(written(map(" ".join, texts)), 3).by_row(len(texts))
    for row, words in enumerate(texts):
        runs = [" ".join(words[start : start + n]) for start in range(len(words)) for n in (1, 2, 3)]
        assert set(found[row]) == set(terms_of(runs))
