"""The background thread: scans, embeds what matters most first, and refits as pictures come in."""

import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import closing

import polars as pl

from tagwright.api.asking import FIRST_EXAMPLES
from tagwright.errors import TagwrightError
from tagwright.library.teaching import most_instructive
from tagwright.photo import TAGGED, TEACHES, Batch
from tagwright.progress import Progress
from tagwright.web.review.learner import Learner
from tagwright.web.review.sheet import Sheet

_AHEAD = 40
"""Photos embedded out of turn, from the one being looked at."""
_SMALL_LIBRARY, _LARGE_LIBRARY = 2_000, 50_000
_FEWEST_FOR_REFIT = 20


class Indexer:
    def __init__(self, sheet: Sheet, learner: Learner, progress: Progress) -> None:
        self.catalog = 0
        """Counts the times that photos came, went or changed; 0 until there are any to show."""
        self.busy = True
        self.problem: str | None = None
        self._sheet, self._learner, self._progress = sheet, learner, progress
        self._library = sheet.library
        self._published = pl.Series(dtype=pl.String)
        self._looked_at: int | None = None
        self._asked = threading.Event()
        self._learned = self._stopping = False
        self._thread = threading.Thread(target=self._run, name="indexer", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Embedding ends at its next commit. Anything longer is abandoned, which loses nothing."""
        self._stopping = True
        self._asked.set()
        self._thread.join(3)

    def look_again(self) -> None:
        """Pick up what other programs changed, or try again after a problem."""
        self._asked.set()

    def hurry(self, number: int) -> None:
        self._looked_at = number

    def _run(self) -> None:
        while not self._stopping:
            self.busy, self.problem = True, None
            try:
                self._catch_up()
            except (TagwrightError, OSError) as error:
                self.problem = str(error)
            except Exception as error:
                self.problem = f"Indexing stopped: {error!r}. The terminal has the details."
                if not self._stopping:  # or it is the interpreter's exit that broke the work off
                    traceback.print_exc()
            self.busy = self._asked.is_set()
            self._asked.wait()
            self._asked.clear()

    def _catch_up(self) -> None:
        if not self.catalog and len(stored := self._sheet.photos()):
            self.catalog, self._published = 1, stored["id"]
            time.sleep(min(1, len(stored) / _LARGE_LIBRARY))  # the first screen has the cores to itself
            if len(stored) > _SMALL_LIBRARY:
                self._learner.fit()  # without pictures: it answers while vectors load and words are embedded
            self._learn()
        changed = self._library.scan()
        ids = self._sheet.photos()["id"]  # the scan that follows a write may have found new ones already
        if changed or not self.catalog or not ids.equals(self._published):
            self._published = ids
            self.catalog += 1
            self._learned = False
        if not self._learned:
            self._learn()
        self._embed()
        if not self._asked.is_set():
            self._learner.warm_up()

    def _learn(self) -> None:
        if len(self._sheet) and not self._stopping:
            with self._progress.task("Learning your keywords"):
                self._learner.load(self._sheet.photos())
                self._learner.fit()
            self._learned = True

    def _embed(self) -> None:
        """The model takes its examples' vectors only when fitted, so it is refitted as they multiply."""
        photos, learner = self._sheet.shoots(), self._learner
        queue = _most_useful_first(self._library.missing(photos, learner.encoder))
        learned, unlearned = len(photos.filter(TEACHES)) - len(queue.filter(TEACHES)), 0
        with self._progress.task("Looking at photos", len(queue)) as advance:
            for done in self._commits(queue):
                learner.load(done)
                advance(len(done))
                unlearned += len(done.filter(TEACHES))
                if unlearned >= max(_FEWEST_FOR_REFIT, learned // 2) or (learner.seen and not learner.sees):
                    learner.fit()
                    learned, unlearned = learned + unlearned, 0
        if unlearned and not self._stopping:
            with self._progress.task("Learning your keywords"):
                learner.fit()

    def _commits(self, queue: Batch) -> Iterator[Batch]:
        """Embed the queue, starting over whenever the photo being looked at is far down it."""
        while len(queue) and not self._asked.is_set():
            queue = _starting_at(queue, self._looked_at)
            with closing(self._library.embed(queue, self._learner.encoder)) as commits:
                for ids in commits:
                    yield self._sheet.rows(self._sheet.numbers[photo] for photo in ids)
                    queue = queue.filter(~pl.col("id").is_in(ids))
                    if self._asked.is_set() or self._looked_at in queue["number"][_AHEAD:]:
                        break
                else:
                    return


def _most_useful_first(photos: Batch) -> Batch:
    """The start of the newest shoot, the examples that teach most, the untagged, and then the rest."""
    photos = photos.sort(pl.col("taken").is_null(), -pl.col("shoot").cast(pl.Int64), maintain_order=True)
    untagged, tagged = photos.filter(~TEACHES), photos.filter(TAGGED)
    parts = [untagged.head(_AHEAD), most_instructive(tagged, FIRST_EXAMPLES), untagged, photos]
    return pl.concat(parts).unique("id", keep="first", maintain_order=True)


def _starting_at(queue: Batch, number: int | None) -> Batch:
    """With this photo and the next few of its shoot moved to the front."""
    at = queue.filter(pl.col("number").is_in([] if number is None else [number]))
    if at.is_empty():
        return queue
    shoot = queue.filter(pl.col("shoot") == at["shoot"][0]).sort("taken", "id")
    ahead = shoot.slice(shoot["number"].index_of(number) or 0, _AHEAD)
    return pl.concat([ahead, queue]).unique("id", keep="first", maintain_order=True)
