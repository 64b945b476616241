"""The large preview that many cameras append to a JPEG, where it still shows the main picture.

An editor may change the picture and keep the old preview, so a preview is used only if it has the picture's
shape, starts where the picture's data ends, and matches a strip decoded from the picture itself.
"""

from io import BytesIO

from PIL import Image, ImageChops, ImageStat
from PIL.MpoImagePlugin import MpoImageFile

_ENTRIES = 0xB002
_END = b"\xff\xd9"
_STRIP = 1 / 16
"""The share of the height that is compared."""
_TOLERANCE = 3
"""Root mean square difference, in levels of 255."""


def faithful_preview(image: Image.Image, side: int) -> Image.Image | None:
    if (
        not isinstance(image, MpoImageFile)
        or image.info.get("progressive")
        or not image.fp
        or not image.mpinfo
    ):
        return None
    file = image.fp
    try:
        for frame, entry in enumerate(image.mpinfo[_ENTRIES]):
            if not entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
                continue
            container = Image.open(file, formats=["JPEG"])
            container.seek(frame)
            start = container.tile[0].offset
            file.seek(max(0, start - 4096))
            follows = file.read(min(start, 4096)).rstrip(b"\0\xff").endswith(_END)
            preview = Image.open(BytesIO(file.read(entry["Size"])), formats=["JPEG"])
            same_shape = abs(preview.width * image.height / (preview.height * image.width) - 1) < 0.01
            if follows and same_shape and min(preview.size) >= side:
                file.seek(0)
                beginning = Image.open(BytesIO(file.read(start // 6) + _END), formats=["JPEG"])
                beginning.draft(None, (side, side))
                preview.draft(None, (side, side))
                if _match(_strip(beginning), _strip(preview)):
                    return preview
    except (OSError, ValueError, SyntaxError, EOFError):  # a stale index points anywhere
        pass
    return None


def _match(strip: Image.Image, other: Image.Image) -> bool:
    """A blank strip, such as a burnt-out sky or a border, could belong to any picture."""
    telling = max(ImageStat.Stat(strip).stddev) > _TOLERANCE
    return telling and max(ImageStat.Stat(ImageChops.difference(strip, other)).rms) <= _TOLERANCE


def _strip(image: Image.Image) -> Image.Image:
    box = (0, 0, image.width, image.height * _STRIP)
    return image.resize((48, 3), Image.Resampling.BILINEAR, box).convert("RGB")
