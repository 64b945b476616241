"""Training a model and saving it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tagwright.api.feedback import default_feedback, without_deleted_users
from tagwright.api.sources import open_source
from tagwright.api.workspace import StrPath, Workspace
from tagwright.errors import FileError
from tagwright.keywords import Keyword
from tagwright.methods import Model, store
from tagwright.methods.model import method_named


@dataclass(frozen=True)
class Trained:
    photos: int
    users: int
    tags: int


def train(
    source: StrPath,
    output: StrPath,
    *,
    method: str = "default",
    only: Sequence[Keyword] | int | None = None,
    feedback: StrPath | None = None,
    workspace: Workspace | None = None,
) -> Trained:
    """Learn from the tagged photos. `only` closes the vocabulary: some tags, or a number of the most used.

    Users deleted through the server are left out. `feedback` names its store, if it is not the default one.
    """
    workspace = workspace or Workspace()
    method_named(method)
    store.check_target(Path(output))
    if feedback and not Path(feedback).is_file():
        raise FileError(feedback, "no such file")
    opened = open_source(source, workspace)
    encoder = opened.encoder()
    setting = workspace.setting(encoder)
    partitions = opened.embedded(encoder, only_tagged=True)
    served = Path(feedback) if feedback else default_feedback(Path(workspace.home), Path(output))
    partitions = without_deleted_users(partitions, served, workspace.progress)
    with TemporaryDirectory(prefix="tagwright-", ignore_cleanup_errors=True) as scratch:
        model = Model.fit(partitions, method, setting=setting, only=only, scratch=Path(scratch))
        corpus = model.method.corpus
        if not len(corpus):
            raise FileError(
                source, "no photo has tags to learn from" + (" in that vocabulary" if only else "")
            )
        model.save(Path(output))
    return Trained(len(corpus), len(corpus.users), len(corpus.vocabulary))
