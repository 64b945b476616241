"""One library, open for review."""

from dataclasses import replace
from pathlib import Path

from tagwright.api.workspace import StrPath, Workspace
from tagwright.web.review.activity import Activity
from tagwright.web.review.indexer import Indexer
from tagwright.web.review.learner import Learner
from tagwright.web.review.sheet import Sheet
from tagwright.web.review.thumbnails import Thumbnails
from tagwright.web.review.writing import Writer


class Session:
    def __init__(self, folder: StrPath, workspace: Workspace) -> None:
        self.activity = Activity(workspace.progress)
        workspace = replace(workspace, progress=self.activity)
        self.library = workspace.library(folder)
        self.sheet = Sheet(self.library)
        self.learner = Learner(self.sheet, workspace)
        self.indexer = Indexer(self.sheet, self.learner, self.activity)
        self.writer = Writer(self.sheet)
        self.thumbnails = Thumbnails(Path(workspace.home))

    def pending(self) -> int:
        """How many photos have keywords to write."""
        return len(self.library.pending()) if self.indexer.catalog else 0

    def status(self) -> dict[str, object]:
        """The page polls this, and fetches again whatever depends on a counter that has moved."""
        return {
            "indexing": self.indexer.busy,
            "catalog": self.indexer.catalog,
            "model": self.learner.fits,
            "embedded": self.learner.seen,
            "name": self.library.root.name,
            "root": str(self.library.root),
            "photos": len(self.sheet),
            "pending": self.pending(),
            "task": self.activity.current(),
            "skipped": len(self.activity.skipped_files),
            "problem": self.indexer.problem,
        }
