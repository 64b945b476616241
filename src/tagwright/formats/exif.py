"""What EXIF says about a photo."""

import re

from tagwright.formats.containers.base import Exif
from tagwright.formats.metadata import Metadata
from tagwright.formats.values import camera_name, degrees, parse_time, place, tidy_all

_DESCRIPTION, _MAKE, _MODEL, _ORIENTATION = 0x010E, 0x010F, 0x0110, 0x0112
_TAKEN, _DIGITIZED = 0x9003, 0x9004
_WINDOWS_TITLE, _WINDOWS_KEYWORDS = 0x9C9B, 0x9C9E
_LAT_HEMISPHERE, _LAT, _LON_HEMISPHERE, _LON = 1, 2, 3, 4
_CAMERA_CAPTION = re.compile(
    r"[A-Z ]*DIGITAL CAMERA|SONY DSC|SAMSUNG( CSC| CAMERA PICTURES)?|DCIM\W.*|Exif_JPEG\w*|default"
)


def read_exif(exif: Exif) -> Metadata:
    main, photo, gps = exif.main, exif.photo, exif.gps
    description, make = main.text(_DESCRIPTION), main.text(_MAKE)
    is_mode = make.upper() in ("HUAWEI", "HONOR") and len(description) == 3  # such as `sdr` or `cof`
    if is_mode or _CAMERA_CAPTION.fullmatch(description):
        description = ""
    return Metadata.of_keywords(
        tidy_all(_windows_text(main.raw(_WINDOWS_KEYWORDS)).split(";")),
        title=_windows_text(main.raw(_WINDOWS_TITLE)) or None,
        description=description or None,
        taken=parse_time(photo.text(_TAKEN), main.text(_TAKEN)),
        camera=camera_name(make, main.text(_MODEL)),
        **place(
            degrees(gps.fractions(_LAT), gps.text(_LAT_HEMISPHERE)),
            degrees(gps.fractions(_LON), gps.text(_LON_HEMISPHERE)),
        ),
    )


def read_digitized(exif: Exif) -> Metadata:
    """When the picture was made digital: for a scan, long after it was taken, so this is the last resort."""
    return Metadata(taken=parse_time(exif.photo.text(_DIGITIZED)))


def read_orientation(exif: Exif) -> int | None:
    return exif.main.number(_ORIENTATION)


def _windows_text(data: bytes) -> str:
    return data.decode("utf-16-le", "ignore").partition("\0")[0].strip()
