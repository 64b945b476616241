"""Writing to files and undoing it, in two steps: the page shows a plan, then asks for that very plan."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from tagwright.errors import UsageError
from tagwright.keywords import Keyword
from tagwright.library import UndoPlan, WritePlan
from tagwright.web.review.sheet import Sheet

MOST_LISTED = 200
_CONTROLS = {"add --embed": "tick “Embed”", "--for": "the “For” menu"}
_AFTER_UNDO = "Keywords that you had accepted are waiting to be written again."


class _Change(Protocol):
    @property
    def photo(self) -> str | None: ...
    @property
    def path(self) -> Path: ...
    @property
    def keywords(self) -> Sequence[Keyword]: ...


class Writer:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._library = sheet.library
        self._plans = 0
        self._plan: WritePlan | UndoPlan | None = None
        self._lock = threading.Lock()

    def plan_write(self, application: str | None = None, embed: bool = False) -> dict[str, object]:
        plan = self._library.plan(self._library.pending(), application, embed)
        left_out = [f"Left out: {error}" for error in (*plan.failed, *plan.skipped)[:MOST_LISTED]]
        return self._offer(plan, plan.changes) | {
            "warnings": [*map(_in_page_terms, (*plan.warnings, *left_out))],
            "advice": _in_page_terms(plan.advice),
            "can_undo": self._library.plan_undo() is not None,
        }

    def plan_undo(self) -> dict[str, object] | None:
        plan = self._library.plan_undo()
        if plan is None:
            return None
        return self._offer(plan, plan.changes) | {"when": plan.when, "advice": _AFTER_UNDO}

    def carry_out(self, number: int) -> dict[str, object]:
        with self._lock:
            plan = self._plan
            if plan is None or number != self._plans:
                raise UsageError(
                    "That list of changes is out of date, so nothing was changed. Open it again."
                )
            self._plan = None
            outcome = self._library.write(plan) if isinstance(plan, WritePlan) else self._library.undo(plan)
        return {"files": len(outcome.files), "failed": list(map(str, outcome.failed[:MOST_LISTED]))}

    def _offer(self, plan: WritePlan | UndoPlan, changes: Sequence[_Change]) -> dict[str, object]:
        listed = [
            {
                "photo": self._sheet.numbers.get(change.photo or ""),
                "file": os.path.relpath(change.path, self._library.root),
                "keywords": change.keywords,
            }
            for change in changes[:MOST_LISTED]
        ]
        keywords = sum(len(change.keywords) for change in changes)
        with self._lock:
            self._plan, self._plans = plan, self._plans + 1
            return {"number": self._plans, "files": len(changes), "keywords": keywords, "changes": listed}


def _in_page_terms(message: str) -> str:
    """The library's advice names the command line's options."""
    return re.sub(r"(?<= )(add --embed|--for)\b", lambda match: _CONTROLS[match[0]], message)
