"""A folder of photos over time: its catalog, its vectors, its owner's decisions, and journalled writes."""

from tagwright.library.applications import APPLICATIONS
from tagwright.library.changes import Addition, Change, Entry, Outcome, UndoPlan, WritePlan
from tagwright.library.decisions import Decision
from tagwright.library.folder import Library
from tagwright.library.rules import Rules
from tagwright.library.shoots import shoot_numbers

__all__ = [
    "APPLICATIONS",
    "Addition",
    "Change",
    "Decision",
    "Entry",
    "Library",
    "Outcome",
    "Rules",
    "UndoPlan",
    "WritePlan",
    "shoot_numbers",
]
