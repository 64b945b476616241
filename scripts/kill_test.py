"""Kill commands at random moments, and check that no file is harmed and that the next run recovers.

    python scripts/kill_test.py [--kills 200] [--seed 0]

It ends with a full disk and a read-only folder, for which it needs Linux's `unshare`.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import tagwright
from tagwright.cli import main as tagwright_main
from tagwright.formats.xmp.editing import add_keywords
from tagwright.library.staging import SPARE_BYTES, is_staged

PHOTOS = 48
ENCODER = "resnet18"
COMMANDS = ("apply", "apply --embed", "undo", "undo --embed", "index")
"""`undo --embed` stands for the undoing of `apply --embed`."""


class Scene:
    """A fresh small library with its own data directory, and a file of keywords to write."""

    def __init__(self, folder: Path, photos: Path | None = None) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.photos, self.lines = photos or folder / "photos", folder / "lines.jsonl"
        self.workspace = tagwright.Workspace(home=folder / "home", encoder=ENCODER)
        folder.mkdir()
        self.ids = [f"{n % 3}/{n}.{('jpg', 'png', 'tif', 'webp')[n % 4]}" for n in range(PHOTOS)]
        for number, photo in enumerate(self.ids):
            (path := self.photos / photo).parent.mkdir(parents=True, exist_ok=True)
            Image.frombytes("RGB", (32, 24), random.Random(number).randbytes(32 * 24 * 3)).save(path)
            if number % 5 == 0:
                Path(f"{path}.xmp").write_bytes(add_keywords(None, ["old"]).data)
        lines = ({"id": photo, "suggestions": ["Places|Zürich", photo]} for photo in self.ids)
        self.lines.write_text("\n".join(map(json.dumps, lines)))

    def files(self) -> dict[str, str]:
        paths = filter(Path.is_file, self.photos.rglob("*"))
        return {str(p.relative_to(self.photos)): hashlib.sha256(p.read_bytes()).hexdigest() for p in paths}

    def arguments(self, command: str) -> list[str]:
        name, *options = command.split()
        more = {
            "index": ["--encoder", ENCODER],
            "undo": ["-y"],
            "apply": ["-y", "--from", self.lines, *options],
        }
        return [name, str(self.photos), *map(str, more[name])]

    def apply(self, command: str) -> None:
        embed = "--embed" in command
        outcome = tagwright.apply(self.photos, from_file=self.lines, embed=embed, workspace=self.workspace)
        assert not outcome.failed, outcome.failed

    def undo_all(self) -> None:
        while outcome := tagwright.undo(self.photos, workspace=self.workspace):
            assert not outcome.failed, outcome.failed


def run_quietly(arguments: list[str], home: Path) -> None:
    os.environ["TAGWRIGHT_HOME"] = str(home)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.argv = ["tagwright", *arguments]
    tagwright_main()


def run(scene: Scene, command: str, seconds: float | None) -> tuple[float, bool]:
    """The real command, forked with its modules loaded. Returns how long it ran, and if it was killed."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["tagwright.api.write", "tagwright.api.index", "tagwright.cli.bars", "PIL.Image"]
    )
    process = context.Process(target=run_quietly, args=(scene.arguments(command), scene.workspace.home))
    process.start()
    start = time.monotonic()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -9), f"{command} failed with {process.exitcode}"
    return time.monotonic() - start, process.exitcode != 0


def assert_old_or_new(now: dict[str, str], old: dict[str, str], new: dict[str, str]) -> None:
    for name in {*now, *old, *new}:
        assert now.get(name) in (old.get(name), new.get(name)) or is_staged(Path(name).name), (
            f"{name} is torn"
        )


def trial(work: Path, command: str, written: dict[str, str], seconds: float | None) -> tuple[float, str]:
    """Returns how long the command ran, and what it had done by then."""
    scene = Scene(work / "scene")
    original = scene.files()
    if command.startswith("undo"):
        scene.apply(command)
    before = scene.files()
    ran, was_killed = run(scene, command, seconds)
    left = scene.files()
    assert_old_or_new(left, original, written)
    if command == "index":
        tagwright.index(scene.photos, workspace=scene.workspace)
        library = scene.workspace.library(scene.photos)
        vectors = library.vectors(library.photos(), scene.workspace.open_encoder())
        assert len(vectors) == PHOTOS and abs((vectors**2).sum(axis=1) - 1).max() < 0.01
    elif command.startswith("apply") and random.random() < 0.5:  # else straight to undo
        scene.apply(command)
        assert scene.files() == written, "applying again did not finish the write"
    scene.undo_all()
    assert scene.files() == original, "undo did not restore every byte"
    return (
        ran,
        "finished" if not was_killed else "killed" if left == before else "killed after changing files",
    )


def kill_at_random(work: Path, kills: int) -> None:
    for number, command in enumerate(COMMANDS):
        reference = Scene(work / "scene")
        if command != "index":
            reference.apply(command)
        written = reference.files()
        seconds, _ = trial(work, command, written, None)
        results: Counter[str] = Counter()
        while results.total() - results["finished"] < len(range(number, kills, len(COMMANDS))):
            moment = random.triangular(0, seconds, seconds)  # files change late in a run
            ran, result = trial(work, command, written, moment)
            results[result] += 1
            seconds = ran if result == "finished" else seconds * 1.02  # keep up with the machine's pace
        print(f"{command}: {dict(results)}", flush=True)


def fail_cleanly(scene: Scene, command: str, reason: str, *wrapper: str) -> None:
    environment = os.environ | {"TAGWRIGHT_HOME": str(scene.workspace.home)}
    arguments = [*wrapper, sys.executable, "-m", "tagwright", *scene.arguments(command)]
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True)
    named = [
        line for line in result.stderr.splitlines() if str(scene.photos) in line and reason in line.lower()
    ]
    assert result.returncode == 1 and named and "Traceback" not in result.stderr, result.stderr
    print(f"{command}: {len(named)} files named, with “{reason}”", flush=True)


def obstacles(work: Path) -> None:
    """Runs in a private namespace, which can mount a small disk."""
    disk = work / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
    for command in COMMANDS[:2]:
        scene = Scene(work / "scene", disk / "photos")
        original = scene.files()
        scene.apply(command)
        written = scene.files()
        scene.undo_all()
        for free in (SPARE_BYTES + 40_000, 0):  # full midway, and from the start
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - free))
            fail_cleanly(scene, command, "no space left")
            assert_old_or_new(left := scene.files(), original, written)
            assert left.keys() <= written.keys(), "a copy was left behind"
            (disk / "filler").unlink()
        (scene.photos / "1").chmod(0o555)
        # In a user namespace of its own, a process has no privilege to ignore permissions.
        fail_cleanly(scene, command, "permission denied", "unshare", "--user")
        assert_old_or_new(scene.files(), original, written)
        (scene.photos / "1").chmod(0o755)
        scene.apply(command)
        assert scene.files() == written
        scene.undo_all()
        assert scene.files() == original


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--obstacles-in", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.obstacles_in:
        obstacles(arguments.obstacles_in)
        return
    random.seed(arguments.seed)
    with TemporaryDirectory() as work:
        kill_at_random(Path(work), arguments.kills)
        private = ["unshare", "--map-root-user", "--mount"]
        subprocess.run([*private, sys.executable, __file__, "--obstacles-in", work], check=True)
    print(f"No file was harmed by {arguments.kills} kills, a full disk or a read-only folder.")


if __name__ == "__main__":
    main()
