"""Install the last commit from a built wheel and from its git URL, and use each outside the checkout.

python scripts/check_install.py
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).resolve().parents[1]
UV = (sys.executable, "-m", "uv", "--quiet")


def run(*command: object, **options: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def files(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def use(requirement: object, work: Path) -> str:
    """Install into a bare environment, and suggest, apply and undo. Returns the suggestions."""
    run(*UV, "venv", "--python", sys.executable, work / "venv")
    run(*UV, "pip", "install", "--python", work / "venv", requirement)
    run(sys.executable, PROJECT / "examples" / "sample_library.py", work / "photos")
    program = shutil.which("tagwright", path=work / "venv" / ("Scripts" if os.name == "nt" else "bin"))
    environment = os.environ | {"TAGWRIGHT_HOME": str(work / "home"), "PYTHONPATH": ""}

    def tagwright(command: str, *options: str) -> str:
        return run(program, command, "photos", *options, cwd=work, env=environment)

    before = files(work / "photos")
    suggestions = tagwright("suggest", "--format", "jsonl")
    assert "Animals|Cat" in suggestions.splitlines()[0], suggestions
    tagwright("apply", "--min-score", "0.3", "--yes")
    assert files(work / "photos").items() > before.items(), "apply added no sidecar, or changed a file"
    tagwright("undo", "--yes")
    assert files(work / "photos") == before, "undo left a change"
    tagwright("evaluate", "--report", "report.html")
    return suggestions


def main() -> None:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        run("git", "clone", "--quiet", PROJECT, work / "clone")
        run(*UV, "build", "--out-dir", work / "dist", work / "clone")
        [wheel] = (work / "dist").glob("*.whl")
        from_wheel = use(wheel, work / "wheel")
        from_git = use(f"tagwright @ git+{(work / 'clone').as_uri()}", work / "git")
        assert from_wheel == from_git, "the two installs suggest differently"
    print("The wheel and the git URL install, and do the same.")


if __name__ == "__main__":
    main()
