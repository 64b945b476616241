"""The privacy rule, for every method.

Among several users, a tag reaches someone who never used it only if `MIN_USERS` have,
or if it is a word taken from that photo's own text or place.
"""

from tagwright.stats.history import Histories

MIN_USERS = 3


class Audience:
    """One user, and what they may be shown."""

    def __init__(self, user: str, histories: Histories, private: bool) -> None:
        history = histories.of(user)
        self.spellings: dict[int, int] = dict(
            zip(history.tags.tolist(), history.spellings.tolist(), strict=True)
        )
        self._users = histories.vocabulary.users
        self._guarded = private and not histories.is_alone(user)

    def may_see(self, tag: int, from_photo: bool) -> bool:
        """`tag` is -1 for a word that no one has used."""
        if from_photo or not self._guarded or tag in self.spellings:
            return True
        return tag >= 0 and bool(self._users[tag] >= MIN_USERS)
