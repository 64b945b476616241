"""Where each photo application looks for keywords, and so which files get them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tagwright.errors import UsageError
from tagwright.formats.suffixes import EMBEDDABLE_SUFFIXES, PROPRIETARY_RAW_SUFFIXES
from tagwright.library.shots import Kind, Shot, kind_of, split
from tagwright.library.walking import SIDECAR_SUFFIX


class Application(NamedTuple):
    title: str
    reads_short: bool
    """Whether it reads `IMG.xmp`."""
    reads_long: bool
    """Whether it reads `IMG.ext.xmp`."""
    steps: str
    caution: str = ""


APPLICATIONS = {
    "lightroom": Application(
        "Lightroom",
        reads_short=True,
        reads_long=False,
        steps="select the photos and choose Metadata > Read Metadata from Files",
        caution="Lightroom replaces its edits with what it reads from a file. If you have edited these photos"
        " since it last saved them, first choose Metadata > Save Metadata to File there.",
    ),
    "captureone": Application(
        "Capture One",
        reads_short=True,
        reads_long=False,
        steps="set Preferences > Image > Metadata > Auto Sync Sidecar XMP to Load",
    ),
    "digikam": Application(
        "digiKam",
        reads_short=False,
        reads_long=True,
        steps="turn on Settings > Configure digiKam > Metadata > Sidecars > Read from sidecar files,"
        " then choose Album > Reread Metadata From Files",
    ),
    "darktable": Application(
        "darktable",
        reads_short=False,
        reads_long=True,
        steps="turn on preferences > storage > look for updated XMP files on startup,"
        " restart, and keep the XMP edit",
        caution="darktable replaces its edits with a sidecar that it reloads. Have it write its sidecar"
        " files first, and quit it. It cuts keywords at commas.",
    ),
    "immich": Application(
        "Immich",
        reads_short=True,
        reads_long=True,
        steps="open Administration > Jobs > Sidecar metadata, and run Discover, then Sync",
    ),
}
LIGHTROOM = APPLICATIONS["lightroom"]

_SAVE_FIRST = (
    "Lightroom has not saved its metadata; there, choose Metadata > Save Metadata to File, then apply"
)
_EMBED = "Lightroom reads no sidecar for this kind of file; add --embed"
_NO_WAY = "Lightroom reads no sidecar for this kind of file, and tagwright does not write into it"


class NotWritableError(Exception):
    """A photo is left out for the reason given."""


@dataclass(frozen=True)
class Destination:
    """Where one write's keywords go."""

    application: Application | None
    is_guess: bool
    """The application was not named, but is plain from the library."""
    short_names: bool
    embed: bool

    @classmethod
    def choose(
        cls, name: str | None, embed: bool, sidecars: Iterable[str], has_catalog: bool
    ) -> "Destination":
        """`sidecars` has the style of each in the library: "long", "short" or "lightroom"."""
        if name is not None:
            if (application := APPLICATIONS.get(name.lower())) is None:
                raise UsageError(f"there is no application {name!r}; choose from {', '.join(APPLICATIONS)}")
            return cls(application, False, not application.reads_long, embed)
        styles = Counter(sidecars)
        short_names = styles["short"] + styles["lightroom"] > styles["long"]
        is_lightrooms = has_catalog or (short_names and styles["lightroom"] > 0)
        return cls(LIGHTROOM if is_lightrooms else None, True, short_names, embed)

    @property
    def advice(self) -> str:
        if self.application:
            return f"To see the keywords in {self.application.title}, {self.application.steps}."
        return (
            "To see the keywords, have your photo application read metadata from the files."
            " Name it with --for next time, to be told how."
        )

    def files(self, shot: Shot) -> list[str]:
        """Every sidecar that the shot has, and whatever else its application needs."""
        pictures = [name for name in shot.files if kind_of(name) is not Kind.VIDEO] or [shot.name]
        embedded = [name for name in pictures if self.embed and split(name)[1] in EMBEDDABLE_SUFFIXES]
        existing = [sidecar.name for sidecar in shot.sidecars]
        if self.application is LIGHTROOM and (not self.is_guess or embedded or _is_proprietary(shot.name)):
            return _saved_by_lightroom(shot, embedded) + existing
        wanting = [name for name in pictures if name not in embedded and not self._is_served(shot, name)]
        if self.short_names and shot.free_short_name and wanting:
            return [*embedded, *existing, shot.free_short_name]
        return [*embedded, *existing, *(name + SIDECAR_SUFFIX for name in wanting)]

    def is_unseen(self, shot: Shot) -> bool:
        """Whether the application would see this shot's keywords only if they were embedded."""
        return self.application is LIGHTROOM and not self.embed and split(shot.name)[1] in EMBEDDABLE_SUFFIXES

    def _is_served(self, shot: Shot, name: str) -> bool:
        if self.application is None or self.is_guess:
            return bool(shot.sidecars)
        if self.application.reads_short and any(sidecar.is_short for sidecar in shot.sidecars):
            return True
        reads_long = self.application.reads_long or not shot.free_short_name
        return reads_long and any(each.owner == name and not each.is_short for each in shot.sidecars)


def _is_proprietary(name: str) -> bool:
    return split(name)[1] in PROPRIETARY_RAW_SUFFIXES


def _saved_by_lightroom(shot: Shot, embedded: list[str]) -> list[str]:
    """The files to embed in. The XMP that Lightroom reads replaces all it knows, so it must be its own."""
    saved = [name for name in embedded if shot.files[name].saved_by_lightroom]
    if split(shot.name)[1] in EMBEDDABLE_SUFFIXES:
        if shot.name not in saved:
            raise NotWritableError(_SAVE_FIRST if embedded else _EMBED)
    elif not any(
        sidecar.is_short and sidecar.owner == shot.name and sidecar.metadata.saved_by_lightroom
        for sidecar in shot.sidecars
    ):
        raise NotWritableError(_SAVE_FIRST if _is_proprietary(shot.name) else _NO_WAY)
    return saved
