"""What an owner sets once for a library: keywords never to suggest, and folders to skip."""

import fnmatch
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tagwright.errors import FileError
from tagwright.formats.fingerprint import fingerprint
from tagwright.keywords import SEPARATOR, Keyword, fold
from tagwright.library.database import Database
from tagwright.library.shots import is_sidecar
from tagwright.library.walking import walk

_LANDMARKS = 16


@dataclass(frozen=True)
class Rules:
    """A pattern matches the last levels of a keyword or folder, in any letter case; `*` is any text."""

    never: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()

    def forbids(self, keyword: Keyword) -> bool:
        return self._never.match(SEPARATOR + fold(keyword)) is not None

    def skips(self, folder: str) -> bool:
        return self._skip.match("/" + fold(folder)) is not None

    @cached_property
    def _never(self) -> re.Pattern[str]:
        return _any_ending(self.never, SEPARATOR)

    @cached_property
    def _skip(self) -> re.Pattern[str]:
        return _any_ending(self.skip, "/")


def _any_ending(patterns: Iterable[str], separator: str) -> re.Pattern[str]:
    tidied = (
        fold(pattern).replace("\\", separator).strip().removeprefix("./").strip(separator)
        for pattern in patterns
    )
    plain = (re.sub(r"[\[?]", r"[\g<0>]", pattern) for pattern in tidied)
    return re.compile("|".join(fnmatch.translate(f"*{separator}{text}") for text in plain) or "(?!)")


class RuleBook:
    """The rules of one root. They are stored with a few of its photos, by which it is known after a move."""

    def __init__(self, ledger: Database, root: Path) -> None:
        self._ledger = ledger
        self._root = root

    def in_force(self) -> Rules:
        """Its own, and those of the libraries that it is a folder of."""
        found = [self._of(folder) for folder in (*reversed(self._root.parents), self._root)]
        return Rules(
            tuple(dict.fromkeys(pattern for rules in found for pattern in rules.never)),
            tuple(dict.fromkeys(pattern for rules in found for pattern in rules.skip)),
        )

    def own(self) -> Rules:
        return self._of(self._root)

    def save(self, rules: Rules) -> None:
        listings = walk(self._root, rules.skips)
        files = [Path(each.folder, name) for each in listings for name in each.stamps if not is_sidecar(name)]
        spread = files[:: max(1, len(files) // _LANDMARKS)]
        found = {file.relative_to(self._root).as_posix(): _fingerprint(file) for file in spread}
        landmarks = {name: picture for name, picture in found.items() if picture}
        row = [str(self._root), *map(json.dumps, (rules.never, rules.skip, landmarks))]
        with self._ledger.transaction(write=True) as db:
            db.execute(
                """INSERT INTO rules VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
                   SET never = excluded.never, skip = excluded.skip,
                       landmarks = iif(excluded.landmarks = '{}', landmarks, excluded.landmarks)""",
                row,
            )

    def _of(self, root: Path) -> Rules:
        with self._ledger.transaction() as db:
            rows = db.execute(
                "SELECT * FROM rules ORDER BY root = ? DESC, rowid DESC", [str(root)]
            ).fetchall()
        for stored, never, skip, landmarks in rows:
            if stored == str(root) or _has_moved(json.loads(landmarks), root):
                return Rules(tuple(json.loads(never)), tuple(json.loads(skip)))
        return Rules()


def _has_moved(landmarks: dict[str, str], new: Path) -> bool:
    """Whether the library is now here too. A copy counts: rules only ever hold tagwright back."""
    return any(_fingerprint(new / name) == picture for name, picture in landmarks.items())


def _fingerprint(file: Path) -> str | None:
    try:
        return fingerprint(file)
    except FileError:
        return None
