"""The program as a whole: what it loads, what it opens, and how it is installed."""

import os
import re
import shlex
import socket
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from typer.main import get_command

import tagwright
from examples.sample_library import make_library
from scripts.write_reference import REFERENCE, with_current_help
from tagwright.cli.app import app

PROJECT = Path(__file__).parents[2]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True, **options)


def test_help_loads_no_heavy_module():
    loaded = set(
        re.findall(r"\| +(\w+)$", python("-X", "importtime", "-m", "tagwright", "--help").stderr, re.M)
    )
    assert "typer" in loaded and not loaded & {"numpy", "polars", "PIL", "fastapi", "scipy"}


def test_an_option_means_the_same_in_every_command():
    spellings = defaultdict(set)
    for command in get_command(app).commands.values():
        for parameter in command.params:
            spellings[parameter.name].add(tuple(parameter.opts))
    assert not {name: each for name, each in spellings.items() if len(each) > 1}


def test_the_shell_completes_commands_and_options():
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split()) - 1)}
        return python(
            "-m", "tagwright", env=os.environ | words | {"_TAGWRIGHT_COMPLETE": "complete_bash"}
        ).stdout

    assert complete("tagwright ap").split() == ["apply"]
    assert complete("tagwright apply --for d").split() == ["digikam", "darktable"]
    assert complete("tagwright suggest --method pop").split() == ["popular"]
    assert complete("tagwright evaluate --protocol ne").split() == ["new-shoot", "next-photo"]
    assert complete("tagwright index --encoder r").split() == ["resnet18"]


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(tagwright, name)) for name in tagwright.__all__)


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
def test_a_run_with_cached_models_opens_no_connection(colors, tmp_path):
    def connections(*arguments):
        """Seen from outside, so that native libraries and child processes count."""
        calls = [
            "--seccomp-bpf",
            "-f",
            "-e",
            "trace=connect,sendto,sendmsg,sendmmsg",
            "-o",
            tmp_path / "calls",
        ]
        subprocess.run(["strace", *calls, sys.executable, *arguments], check=True, capture_output=True)
        return re.findall(r".*AF_INET.*", (tmp_path / "calls").read_text())

    with socket.create_server(("127.0.0.1", 0)) as server:
        assert connections("-c", f"import socket; socket.create_connection({server.getsockname()})")
    encoder = tagwright.Workspace().open_encoder()
    next(encoder.embed_files([colors / "old/1.jpg"]))
    encoder.embed_texts([str(tmp_path)])
    assert connections("-m", "tagwright", "apply", colors, "--yes") == []


def test_the_reference_has_todays_help():
    text = REFERENCE.read_text(encoding="utf-8")
    assert text == with_current_help(text), "run python scripts/write_reference.py"


def test_the_readmes_example_runs_and_ci_uses_its_test_command(run, tmp_path, monkeypatch):
    _, testing, example = re.findall(r"```sh\n(.*?)```", (PROJECT / "README.md").read_text("utf-8"), re.S)
    assert testing in (PROJECT / ".ci/run").read_text()
    monkeypatch.chdir(tmp_path)
    python(PROJECT / "examples/sample_library.py", "Photos")
    commands = re.findall(r"^tagwright (?!review)(.*)", example, re.M)
    suggested, applied, _ = (run(*shlex.split(line, comments=True), typed="y\n").out for line in commands)
    assert "Animals|Cat" in suggested and ".xmp" in applied
    assert not list(tmp_path.glob("Photos/*New/*.xmp"))


def test_the_examples_in_the_docs_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_library(tmp_path / "Photos")
    (tmp_path / "keywords.txt").write_text("Animals\n\tCat\n\t\t{kitten}\n")
    text = (PROJECT / "docs/photographers.md").read_text(encoding="utf-8")
    commands = re.findall(
        r"^tagwright (?!review)(.*)", "".join(re.findall(r"```sh\n(.*?)```", text, re.S)), re.M
    )
    assert len(commands) > 10
    for command in commands:
        arguments, _, output = command.partition(" > ")
        result = run(*shlex.split(arguments, comments=True), typed="y\n")
        if output:
            Path(output.split()[0]).write_text(result.out, encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", REFERENCE.read_text(encoding="utf-8"), re.S)
    make_library(tmp_path / "fresh/Photos")
    monkeypatch.chdir(tmp_path / "fresh")
    exec(example, {})
