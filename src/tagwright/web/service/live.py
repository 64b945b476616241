"""The model that a worker serves, kept in step with the feedback log and with the other workers."""

import logging
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from threading import Lock, Thread

from tagwright.api.feedback import Event, FeedbackLog
from tagwright.api.workspace import Workspace
from tagwright.errors import TagwrightError
from tagwright.keywords import Keyword
from tagwright.methods import store
from tagwright.photo import Photo, to_batch

_REPLAY_ROWS = 5000
_SWITCH_WAIT_SECONDS = 2.0

_log = logging.getLogger("uvicorn.error")


class Served:
    """One revision of the model, and how much of the log it has seen."""

    def __init__(self, folder: Path, workspace: Workspace) -> None:
        self.revision: str = store.read_manifest(folder)["revision"]
        self.model, self.encoder = workspace.load_model(folder)
        self.encoder_id = self.encoder.id if self.encoder else None
        self._position = 0
        self._rejected: dict[str, dict[str, tuple[Keyword, ...]]] = {}
        self._replaying = Lock()

    def catch_up(self, log: FeedbackLog) -> None:
        with self._replaying:
            while events := log.after(self._position, _REPLAY_ROWS):
                for deleted, run in groupby(events, lambda event: event.photo is None):
                    (self._forget if deleted else self._observe)(run)
                self._position = events[-1].position

    def rejected(self, user: str | None, photo_id: str) -> tuple[Keyword, ...]:
        """What the user's feedback turned down for this very photo."""
        return self._rejected.get(user or "", {}).get(photo_id, ())

    def _forget(self, events: Iterable[Event]) -> None:
        for event in events:
            self.model.forget(event.user)
            self._rejected.pop(event.user, None)

    def _observe(self, events: Iterable[Event]) -> None:
        photos = [self._usable(event) for event in events]
        self.model.observe(to_batch(photos))
        for photo in photos:
            if photo.rejected or self.rejected(photo.user, photo.id):
                self._rejected.setdefault(photo.user or "", {})[photo.id] = photo.rejected

    def _usable(self, event: Event) -> Photo:
        """Feedback outlives a change of encoder; its vector does not."""
        photo = event.photo
        assert photo is not None
        fits = photo.vector is not None and len(photo.vector) == self.model.dimensions
        return photo if fits and event.encoder == self.encoder_id else replace(photo, vector=None)


class LiveModel:
    def __init__(self, folder: Path, log: FeedbackLog, workspace: Workspace) -> None:
        self.log = log
        self._folder = folder
        self._workspace = workspace
        self._loading, self._noticing = Lock(), Lock()
        self._follower: Thread | None = None
        self._heard: str | None = None
        self._wait_until = 0.0
        self.reload()

    def current(self) -> Served:
        """The model, with everything that any worker has acknowledged so far."""
        with self._noticing:
            announced = self.log.announced()
            if announced != self._heard:
                self._heard = announced
                self._follower = Thread(target=self._follow, daemon=True)
                self._follower.start()
                self._wait_until = time.monotonic() + _SWITCH_WAIT_SECONDS
        if self._follower:  # if the switch is slow, the old model answers meanwhile
            self._follower.join(max(0, self._wait_until - time.monotonic()))
        served = self.served
        served.catch_up(self.log)
        return served

    def reload(self) -> Served:
        """Serve what the folder holds now, here and in the other workers. On failure nothing changes."""
        with self._loading:
            served = self.served = self._load()
            self.log.announce(served.revision)
        return served

    def _follow(self) -> None:
        with self._loading:
            try:
                if self.log.announced() != self.served.revision:
                    self.served = self._load()
            except TagwrightError as error:
                _log.error("Still serving the previous model: %s", error)

    def _load(self) -> Served:
        served = Served(self._folder, self._workspace)
        served.model.preload()
        served.catch_up(self.log)
        # Loads whatever the method defers, so that no request waits for it.
        served.model.suggest(to_batch([Photo("warm-up", title="Paris", lat=48.9, lon=2.3)]))
        return served
