"""The formats that Pillow reads, decoded no larger than needed and made upright sRGB."""

from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from typing import BinaryIO

from PIL import ExifTags, Image, ImageCms, PngImagePlugin, UnidentifiedImageError

from tagwright.vision.decoding import UndecodableError, check_size
from tagwright.vision.decoding.jpeg import block_means
from tagwright.vision.decoding.preview import faithful_preview

# Pillow knows more, but some of those run other programs.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "PSD", "JPEG2000")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Image.MAX_IMAGE_PIXELS = None  # `check_size` has the limit
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # Photoshop's XMP can be many megabytes


def identify(file: BinaryIO) -> Image.Image | None:
    """The picture, not yet decoded, if it is in one of the common formats."""
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        return None


def open_heif(file: BinaryIO) -> Image.Image:
    import pillow_heif

    pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
    try:
        return Image.open(file, formats=("AVIF", "HEIF"))
    except UnidentifiedImageError:
        raise UndecodableError("is a damaged HEIF or AVIF file") from None


def read(image: Image.Image, side: int) -> Image.Image:
    check_size(*image.size)
    pixels = faithful_preview(image, side) or block_means(image, side) or image
    pixels.draft(None, (side, side))
    pixels.load()
    small = _to_srgb(_reduce(_to_8_bits(pixels), side), image.info.get("icc_profile"))
    # Read after loading: the TIFF and HEIF decoders turn the picture themselves, and clear the tag.
    return turn(small, _orientation(image))


def turn(image: Image.Image, orientation: int) -> Image.Image:
    """Apply an EXIF orientation."""
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged EXIF is no reason to lose the picture
        return 1


def _to_8_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        import numpy as np

        values = np.asarray(image)
        white = 65535 if image.mode.startswith("I;16") else max(1, float(np.nanmax(values)))
        return Image.fromarray((values * np.float32(255 / white) + 0.5).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        return image if image.mode in {"RGBA", "LA"} else image.convert("RGBA")
    if image.mode == "1":
        return image.convert("L")
    return image if image.mode in {"RGB", "L", "CMYK"} else image.convert("RGB")


def _reduce(image: Image.Image, side: int) -> Image.Image:
    """Average whole blocks of pixels, leaving enough for a good final resize."""
    factor = min(image.size) // (2 * side)
    return image.reduce(factor) if factor > 1 else image


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode in {"RGBA", "LA"}:
        paper = Image.new(image.mode[:-1], image.size, "white")
        paper.paste(image, mask=image)
        image = paper
    if profile and image.mode != "L":
        with suppress(ImageCms.PyCMSError, OSError):  # a damaged profile, or one for another kind of picture
            if transform := _transform(profile, image.mode):
                return transform.apply(image)
    return image.convert("RGB")


@lru_cache(8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the picture is sRGB already."""
    source = ImageCms.ImageCmsProfile(BytesIO(profile))
    if ImageCms.getProfileDescription(source).startswith("sRGB IEC"):
        return None
    return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
