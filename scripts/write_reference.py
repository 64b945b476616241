"""Bring the help texts in docs/reference.md up to date: python scripts/write_reference.py"""

import re
from pathlib import Path

from typer.main import get_command

from tagwright.cli.app import app

REFERENCE = Path(__file__).parents[1] / "docs" / "reference.md"


def with_current_help(text: str) -> str:
    program = get_command(app)
    top = program.context_class(
        program, info_name="tagwright", terminal_width=100, **program.context_settings
    )
    sections = []
    for name, command in program.commands.items():
        help_text = command.get_help(command.context_class(command, info_name=name, parent=top))
        sections.append(f"### {name}\n\n```text\n{help_text}\n```\n")
    return re.sub(r"(?<=\n## Commands\n).*", lambda _: "\n" + "\n".join(sections), text, flags=re.DOTALL)


if __name__ == "__main__":
    REFERENCE.write_text(with_current_help(REFERENCE.read_text(encoding="utf-8")), encoding="utf-8")
