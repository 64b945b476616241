"""Arguments and options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def method_names() -> list[str]:
    from tagwright.methods import METHODS

    return list(METHODS)


def _encoder_names() -> list[str]:
    from tagwright.vision import ENCODERS

    return list(ENCODERS)


Source = Annotated[
    Path, Argument(metavar="SOURCE", help="A folder of photos, a photo table, or a Flickr export.")
]
Folder = Annotated[Path, Argument(metavar="FOLDER", help="A folder of photos.")]

K = Annotated[int, Option("-k", min=1, max=1000, metavar="N", help="Suggestions for each photo.")]
All = Annotated[bool, Option("--all", help="Also complete photos that have keywords.")]
Within = Annotated[
    Path | None,
    Option("--in", metavar="SUBFOLDER", help="Only the photos in this subfolder. The rest still teach."),
]
Model = Annotated[Path | None, Option("--model", metavar="DIR", help="A model saved by `train`.")]
Method = Annotated[
    str, Option("--method", metavar="NAME", help="The method to learn with.", autocompletion=method_names)
]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="NAME",
        help="siglip2 (the default), or resnet18 for weak machines.",
        autocompletion=_encoder_names,
    ),
]
Vocabulary = Annotated[
    Path | None,
    Option("--vocabulary", metavar="FILE", help="A Lightroom keyword list to take new words from."),
]
Catalog = Annotated[
    Path | None,
    Option("--catalog", metavar="FILE", help="A Lightroom catalog to learn from too. It is never written."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]

Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
Embed = Annotated[
    bool, Option("--embed", help="Write into JPEG, TIFF, PNG, WebP and DNG files, not new sidecars.")
]
For = Annotated[
    Literal["lightroom", "captureone", "digikam", "darktable", "immich"] | None,
    Option(
        "--for",
        case_sensitive=False,
        help="The application that will read the keywords. Without it, follow the sidecars in the library.",
    ),
]
