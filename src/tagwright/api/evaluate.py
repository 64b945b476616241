"""Scoring methods on a source's own held-out photos."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tagwright.api.sources import open_source
from tagwright.api.workspace import StrPath, Workspace
from tagwright.errors import FileError, UsageError
from tagwright.evaluation import Contender, Evaluation, Split, protocols, run
from tagwright.evaluation.matching import read_wordnet
from tagwright.evaluation.split import changed
from tagwright.formats.tables import read_challenge
from tagwright.keywords import Keyword
from tagwright.methods import METHODS, method_named
from tagwright.partitions import Partition, Runner, whole
from tagwright.stats.corpus import allowed_tags, learnable


def evaluate(
    source: StrPath,
    *,
    test: StrPath | None = None,
    protocol: str | None = None,
    methods: Sequence[str] = ("default",),
    folds: int = 4,
    sample: int | None = None,
    only: Sequence[Keyword] | int | None = None,
    challenge: StrPath | None = None,
    wordnet: StrPath | None = None,
    private: bool = True,
    report: StrPath | None = None,
    workspace: Workspace | None = None,
) -> Evaluation:
    """Train on `source` and predict `test`, or split `source` by a protocol: by default, one that suits it.

    `methods` may hold "all", for every method that applies. `sample` is the most photos to test. `only`
    closes the vocabulary, of training and truth alike: some tags, or a number of the most used. `challenge`
    is the truth file of PROMPT's test set, which gives the vocabulary and the photos to test first. `wordnet`
    is WordNet's folder, to count synonyms too. `report` is an HTML file to write.
    """
    workspace = workspace or Workspace()
    named = [name for name in methods if name != "all"]
    _check(named, test, protocol, report)
    synonyms = read_wordnet(Path(wordnet)) if wordnet else None
    preferred: list[str] = []
    if challenge:
        if only or test or protocol not in (None, "users"):
            raise UsageError("--challenge sets the protocol and the vocabulary itself; leave the others out")
        preferred, only = read_challenge(Path(challenge))
        protocol, sample = "users", sample or len(preferred)

    opened, tested = open_source(source, workspace), open_source(test, workspace) if test else None
    encoder, runner = opened.encoder(), workspace.runner
    train = opened.embedded(encoder, only_tagged=True)
    vocabulary = allowed_tags(train, only, runner)
    train = _closed(train, vocabulary)
    if tested:
        split = protocols.held_out(
            train, whole(_closed(tested.embedded(encoder), vocabulary)), sample, runner
        )
    else:
        split = _split(protocol or protocols.fitting(train, runner), train, folds, sample, preferred, runner)

    setting, answers = workspace.setting(encoder), {}
    for name in dict.fromkeys([*named, *METHODS] if "all" in methods else named):
        with TemporaryDirectory(prefix="tagwright-", ignore_cleanup_errors=True) as scratch:
            try:
                contender = Contender.of(name, setting, Path(scratch))
                answers[name] = run(split, contender, private, runner, workspace.progress)
            except UsageError as error:
                if name in named or not answers:
                    raise
                workspace.progress.note(f"Left out {name}: {error}")

    evaluation = Evaluation(Path(source).resolve().name, split, answers, private, synonyms)
    if report:
        from tagwright.evaluation.report import page

        Path(report).write_text(page(evaluation), "utf-8", "replace")
    return evaluation


def _check(methods: list[str], test: StrPath | None, protocol: str | None, report: StrPath | None) -> None:
    """Whatever can be refused before the long work."""
    for name in methods:
        method_named(name)
    if test and protocol:
        raise UsageError("give --test or --protocol, not both")
    if protocol not in (None, *protocols.NAMES):
        raise UsageError(f"there is no protocol {protocol!r}; choose from: {', '.join(protocols.NAMES)}")
    if report and Path(report).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--report {report}: give a name that ends in .html")
    if report and not Path(report).parent.is_dir():
        raise FileError(Path(report).parent, "no such folder")


def _closed(photos: list[Partition], vocabulary: frozenset[str] | None) -> list[Partition]:
    return photos if vocabulary is None else changed(photos, partial(learnable, allowed=vocabulary))


def _split(
    protocol: str,
    photos: list[Partition],
    folds: int,
    sample: int | None,
    preferred: list[str],
    runner: Runner,
) -> Split:
    if protocol == "time":
        return protocols.by_time(photos, sample, runner)
    if protocol == "users":
        return protocols.by_user(photos, sample, runner, preferred)
    if protocol == "folds":
        return protocols.folds(whole(photos), folds, sample)
    return protocols.REPLAYS[protocol](whole(photos), sample)
