"""Working out what a write would change, from the files as they are now. It writes nothing."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from tagwright.errors import FileError
from tagwright.formats.problems import naming
from tagwright.formats.xmp.editing import add_keywords
from tagwright.keywords import Keyword, distinct, fold, implied
from tagwright.library.applications import Destination, NotWritableError
from tagwright.library.changes import Addition, Change, WritePlan
from tagwright.library.packets import read_packet
from tagwright.library.shots import Shot, families, is_sidecar, read_family, split
from tagwright.library.walking import list_folder
from tagwright.progress import Progress


def plan_write(
    root: Path,
    known: Collection[str],
    additions: Iterable[Addition],
    destination: Destination,
    progress: Progress,
) -> WritePlan:
    plan = WritePlan(advice=destination.advice)
    finder = _ShotFinder(root, known)
    wanted: dict[str, tuple[Shot, list[Addition]]] = {}
    additions = [addition for addition in additions if addition.keywords]
    with progress.task("Checking files", len(additions)) as advance:
        for addition in additions:
            try:
                photo, shot = finder.find(addition.id)
                wanted.setdefault(photo, (shot, []))[1].append(addition)
            except FileError as error:
                plan.failed.append(error)
            advance(1)
    unseen = 0
    for photo, (shot, theirs) in sorted(wanted.items()):
        keywords = distinct(keyword for addition in theirs for keyword in addition.keywords)
        reviewed = {
            fold(keyword) for addition in theirs if addition.reviewed for keyword in addition.keywords
        }
        try:
            changes = list(_changes(root, photo, shot, keywords, reviewed, destination))
            plan.changes += changes
            unseen += bool(changes) and destination.is_unseen(shot)
        except NotWritableError as reason:
            if _lacking(keywords, shot.files[shot.name].stated):
                plan.skipped.append(FileError(root / photo, str(reason)))
                unseen += destination.is_unseen(shot)
        except FileError as error:
            plan.failed.append(error)
    plan.warnings += _warnings(plan, destination, unseen)
    return plan


def _warnings(plan: WritePlan, destination: Destination, unseen: int) -> Iterator[str]:
    if unseen:
        yield (
            "Lightroom ignores sidecars of JPEG, TIFF, PNG and DNG files, so it will not see the keywords of"
            f" {unseen:,} of these photos. To write into the files themselves, add --embed."
        )
    if plan.skipped and destination.is_guess:
        yield "This looks like a Lightroom library. If it is not, name its application with --for."
    if plan.changes and destination.application and destination.application.caution:
        yield destination.application.caution


def _changes(
    root: Path,
    photo: str,
    shot: Shot,
    keywords: tuple[Keyword, ...],
    reviewed: set[str],
    destination: Destination,
) -> Iterator[Change]:
    inherited = shot.metadata.stated
    held = {sidecar.name: sidecar.metadata for sidecar in shot.sidecars} | shot.files
    for name in destination.files(shot):
        # A sidecar is started only for what the photo itself lacks.
        has = held[name] if name in held else shot.files.get(split(name)[0], shot.files[shot.name])
        path = (root / photo).with_name(name)
        if new := _lacking(keywords, has.stated):
            with naming(path):
                edit = add_keywords(read_packet(path), new, inherited)
            if edit:
                unreviewed = tuple(keyword for keyword in new if fold(keyword) not in reviewed)
                yield Change(photo, path, new, unreviewed, inherited)


def _lacking(keywords: Iterable[Keyword], stated: Iterable[Keyword]) -> tuple[Keyword, ...]:
    there = implied(stated)
    return tuple(keyword for keyword in keywords if fold(keyword) not in there)


class _ShotFinder:
    """Reads the shot that a file belongs to. Only shots that the scan found count, so no id leads outside."""

    def __init__(self, root: Path, known: Collection[str]) -> None:
        self._root = root
        self._known = known
        self._folders = {photo.rpartition("/")[0] for photo in known}
        self._families = cache(lambda folder: families(list_folder(str(root / folder)).stamps))

    def find(self, given: str) -> tuple[str, Shot]:
        """The shot's id, and the shot."""
        typed = PurePosixPath(given.replace("\\", "/")).as_posix()
        folder, _, name = (given if given in self._known else typed).rpartition("/")
        if folder in self._folders and not given.startswith("/") and not is_sidecar(name):
            with naming(self._root / given):
                names = self._families(folder).get(fold(split(name)[0]))
            for shot in read_family(self._root / folder, names)[0] if names else ():
                photo = PurePosixPath(folder, shot.name).as_posix()
                if name in shot.files and photo in self._known:
                    return photo, shot
        raise FileError(given, f"there is no such photo in {self._root}")
