"""A library: the one object through which front ends read a folder, record decisions and write."""

import hashlib
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from tagwright.formats.metadata import Metadata
from tagwright.library import journal, undoing
from tagwright.library.applications import Destination
from tagwright.library.catalog import Catalog
from tagwright.library.changes import Addition, Outcome, UndoPlan, WritePlan
from tagwright.library.decisions import Decision
from tagwright.library.ledger import open_ledger
from tagwright.library.planning import plan_write
from tagwright.library.rules import RuleBook, Rules
from tagwright.library.vectors import VectorStore
from tagwright.library.view import View, place
from tagwright.library.walking import check_root, walk
from tagwright.partitions import LOCAL, Runner
from tagwright.photo import Array, Batch, with_vectors
from tagwright.progress import SILENT, Progress

if TYPE_CHECKING:
    from tagwright.vision import Encoder


class Library:
    """Safe from several threads and processes. Only `write` and `undo` change anything among the photos."""

    def __init__(
        self,
        root: Path,
        home: Path,
        lightroom_catalog: Path | None = None,
        runner: Runner = LOCAL,
        progress: Progress = SILENT,
    ) -> None:
        self.root = check_root(root)
        self._home = home
        self._lightroom_catalog = lightroom_catalog
        self._runner = runner
        self._progress = progress
        self._catalog = Catalog(home)
        self._ledger = open_ledger(home)
        self._rule_book = RuleBook(self._ledger, self.root)
        self._stores: dict[str, VectorStore] = {}
        self._folders: dict[str, str] | None = None
        self._leftovers: list[Path] = []
        self._view: View | None = None
        self._writes = self._writes_scanned = 0
        self._scanning, self._viewing = threading.RLock(), threading.RLock()

    @cached_property
    def rules(self) -> Rules:
        return self._rule_book.in_force()

    def own_rules(self) -> Rules:
        """Without those of the libraries that this one is a folder of."""
        return self._rule_book.own()

    def set_rules(self, rules: Rules) -> None:
        self._rule_book.save(rules)
        self.rules = self._rule_book.in_force()

    def scan(self) -> bool:
        """Catch up with the files, and with other processes' decisions. Returns whether any file changed."""
        with self._scanning:
            writes = self._writes
            listings = list(walk(self.root, self.rules.skips, self._progress))
            self._leftovers = [path for listing in listings for path in listing.leftovers]
            folders = self._catalog.update(self.root, listings, self._progress)
            changed = folders != self._folders
            shots = self._view.shots if self._view and not changed else self._shots(folders)
            with self._viewing:
                self._folders, self._view = folders, View(self.root, shots, self._ledger)
            self._writes_scanned = writes
            return changed

    def photos(self, ids: Iterable[str] | None = None) -> Batch:
        """One row a shot, without vectors: all in time order, or these. Before a scan, as they last were."""
        with self._viewed() as view:
            return view.photos(ids)

    def fingerprint(self, photo: str) -> str:
        """Names the photo's picture, whatever its place and its metadata."""
        return self._current().whereabouts.fingerprints[photo]

    def decide(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Store all or none of them, durably. Returns the decisions that would take these back."""
        with self._viewed() as view:
            return view.decide(decisions)

    def pending(self, ids: Iterable[str] | None = None) -> list[Addition]:
        """The keywords that were accepted and are not yet in the files."""
        with self._viewed() as view:
            return view.pending(ids)

    def vectors(self, photos: Batch, encoder: "Encoder") -> Array:
        """The stored ones, with a row of zeros for each photo that has none."""
        return self._store(encoder).get(self._fingerprints(photos))

    def with_vectors(self, photos: Batch, encoder: "Encoder") -> Batch:
        return with_vectors(photos, self.vectors(photos, encoder))

    def digest(self, photos: Batch, encoder: "Encoder") -> str:
        """Changes whenever `with_vectors` would give something else, and is far quicker."""
        fingerprints = self._fingerprints(photos)
        digest = hashlib.sha256(photos.hash_rows().to_numpy().tobytes())
        digest.update(
            repr((encoder.id, fingerprints, self._store(encoder).without_vector(fingerprints))).encode()
        )
        return digest.hexdigest()

    def missing(self, photos: Batch, encoder: "Encoder") -> Batch:
        """Those that are still to embed."""
        return photos[pl.Series(self._store(encoder).absent(self._fingerprints(photos)), dtype=pl.UInt32)]

    def embed(self, photos: Batch, encoder: "Encoder") -> Generator[list[str], None, None]:
        """Embed those that are missing, in order. Yields the ids done at each commit."""
        ids, fingerprints = photos["id"].to_list(), self._fingerprints(photos)
        with closing(self._store(encoder).embed(fingerprints, photos["image"].to_list())) as commits:
            for positions in commits:
                yield [ids[position] for position in positions]

    def embed_all(self, photos: Batch, encoder: "Encoder", retry: bool = False) -> int:
        """Returns how many got a vector. `retry` includes the pictures that could not be decoded before."""
        if retry:
            self._store(encoder).retry_undecodable()
        return sum(map(len, self.embed(photos, encoder)))

    def plan(
        self, additions: Iterable[Addition], application: str | None = None, embed: bool = False
    ) -> WritePlan:
        shots = self._current().shots
        has_catalog = self._lightroom_catalog is not None
        destination = Destination.choose(application, embed, shots["sidecar"].drop_nulls(), has_catalog)
        return plan_write(self.root, set(shots["id"]), additions, destination, self._progress)

    def write(self, plan: WritePlan) -> Outcome:
        write = journal.Write(self._ledger, self.root, self._current().whereabouts)
        try:
            with self._sole_writer():
                outcome = write.run(plan.changes, self._progress)
        finally:
            self._writes += 1
        return Outcome(outcome.files, plan.failed + outcome.failed)

    def plan_undo(self, skip_missing: bool = False) -> UndoPlan | None:
        whereabouts = self._current().whereabouts
        with self._sole_writer():
            return undoing.plan_undo(self._ledger, self.root, whereabouts, skip_missing)

    def undo(self, plan: UndoPlan) -> Outcome:
        """The keywords among these that were accepted in review become pending again."""
        try:
            with self._sole_writer():
                return undoing.undo(self._ledger, plan, self._progress)
        finally:
            self._writes += 1

    def _sole_writer(self) -> AbstractContextManager[None]:
        return journal.sole_writer(self._ledger, self._leftovers, self._progress)

    @contextmanager
    def _viewed(self) -> Iterator[View]:
        """No scan replaces the view meanwhile, so none loses sight of a decision."""
        if self._writes_scanned != self._writes:
            self.scan()
        with self._viewing:
            if self._view is None:
                self._folders = self._catalog.folders(self.root)
                self._view = View(self.root, self._shots(self._folders), self._ledger)
            yield self._view

    def _current(self) -> View:
        with self._viewed() as view:
            return view

    def _shots(self, folders: Iterable[str]) -> pl.DataFrame:
        return place(self._catalog.shots(folders), self.root, self._in_lightroom)

    @cached_property
    def _in_lightroom(self) -> dict[str, Metadata]:
        if self._lightroom_catalog is None:
            return {}
        from tagwright.formats.lightroom_catalog import read_catalog

        return read_catalog(Path(self._lightroom_catalog), self.root, self._progress)

    def _fingerprints(self, photos: Batch) -> list[str | None]:
        """None for a photo that has left the library."""
        return list(map(self._current().whereabouts.fingerprints.get, photos["id"].to_list()))

    def _store(self, encoder: "Encoder") -> VectorStore:
        return self._stores.setdefault(
            encoder.id, VectorStore(self._home, encoder, self._runner, self._progress)
        )
