"""Camera RAW files, from the preview inside them where there is a usable one."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from tagwright.vision.decoding import UndecodableError, check_size, still

_SMALLEST_PREVIEW = 200
_ORIENTATION_OF_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def read(source: Path | bytes, side: int) -> Image.Image | None:
    """None if the file is no RAW that LibRaw knows."""
    rawpy: Any = __import__("rawpy")
    try:
        raw = rawpy.imread(BytesIO(source) if isinstance(source, bytes) else str(source))
    except rawpy.LibRawError:
        return None
    with raw:
        with suppress(rawpy.LibRawError, OSError):
            data = raw.extract_thumb().data
            is_jpeg = isinstance(data, bytes)
            preview = Image.open(BytesIO(data), formats=["JPEG"]) if is_jpeg else Image.fromarray(data)
            if min(preview.size) >= _SMALLEST_PREVIEW:
                # LibRaw gives a JPEG that has no EXIF of its own the camera's orientation.
                picture = still.read(preview, side)
                return picture if is_jpeg else still.turn(picture, _ORIENTATION_OF_FLIP[raw.sizes.flip])
        try:
            check_size(raw.sizes.raw_width, raw.sizes.raw_height)
            return still.read(Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True)), side)
        except rawpy.LibRawError:
            raise UndecodableError("is a RAW file with no preview and no readable sensor data") from None
