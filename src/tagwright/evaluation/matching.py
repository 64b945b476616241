"""Whether a suggestion is right: the same tag, or one that WordNet gives as a synonym."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import TypeAlias

from tagwright.errors import FileError

Synonyms: TypeAlias = Mapping[str, Set[str]]
"""Each word's meanings. Two words are synonyms if they share one."""


def read_wordnet(folder: Path) -> Synonyms:
    """From the `index.*` files of WordNet 3, whose lines end with the word's synsets."""
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for kind in ("noun", "verb", "adj", "adv"):
        path = folder / f"index.{kind}"
        try:
            for line in path.read_text("utf-8").splitlines():
                if not line.startswith(" "):  # the licence is indented
                    word, _, count, *rest = line.split()
                    meanings[word.replace("_", " ")].update(kind + synset for synset in rest[-int(count) :])
        except (OSError, ValueError) as error:
            advice = "install WordNet (wordnet-base on Debian), or name its folder with --wordnet"
            raise FileError(path, f"is not a WordNet index; {advice}") from error
    return dict(meanings)


def hits(suggested: Sequence[str], truth: Sequence[str], synonyms: Synonyms | None = None) -> list[bool]:
    """For each folded suggestion in turn, whether it adds a match. A true tag is matched at most once."""
    meanings = synonyms or {}
    taken: dict[str, str] = {}

    def place(word: str, tried: set[str]) -> bool:
        """Give the word a true tag, moving an earlier suggestion to another if that makes room."""
        own = meanings.get(word, frozenset())
        for tag in truth:
            if tag not in tried and (tag == word or not own.isdisjoint(meanings.get(tag, ()))):
                tried.add(tag)
                if tag not in taken or place(taken[tag], tried):
                    taken[tag] = word
                    return True
        return False

    return [place(word, set()) for word in suggested]
