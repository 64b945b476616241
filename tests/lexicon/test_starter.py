from collections import Counter

from tagwright.lexicon import starter_tiers, starter_words


def test_words_are_many_distinct_and_plain():
    words = starter_words()
    assert len(set(words)) == len(words) >= 1600
    assert all(word == word.lower().strip() and word[0].isalpha() and "|" not in word for word in words)


def test_common_words_come_first():
    tiers = starter_tiers()
    assert list(tiers.values()) == sorted(tiers.values())
    assert [tiers[word] for word in ("sky", "lighthouse", "kingfisher", "peru")] == [0, 1, 2, 3]
    sizes = Counter(tiers.values())
    assert sizes[0] < sizes[1] < sizes[2]
