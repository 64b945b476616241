import io
import json
import sys
from typing import NamedTuple

import pytest

from tagwright.cli import main
from tests.folders import picture

COLORS = {"red": ["fire", "People|Ann"], "blue": ["Places|Sea", "Bob"], "green": ["grass"]}


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return {line["id"]: line for line in map(json.loads, self.out.splitlines())}

    def suggested(self, photo):
        return [each["tag"] for each in self.lines[photo]["suggestions"]]


@pytest.fixture
def run(capsys, monkeypatch):
    """The command line, in this process."""

    def run(*arguments, typed="", code=0):
        monkeypatch.setattr(sys, "argv", ["tagwright", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as exit:
            main()
        result = Result(exit.value.code, *capsys.readouterr())
        assert result.code == code, result.err
        return result

    return run


@pytest.fixture
def colors(tmp_path):
    """Three keyworded photos of each color, each from a day of its own, and one new photo of each."""
    root = tmp_path / "photos"
    for number, (color, keywords) in enumerate([*COLORS.items()] * 3, 1):
        picture(
            root / f"old/{number}.jpg", taken=f"2024:05:0{number} 12:00:00", keywords=keywords, color=color
        )
    for color in COLORS:
        picture(root / f"new/{color}.jpg", taken="2024:06:01 12:00:00", color=color)
    return root
