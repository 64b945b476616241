"""Synthetic files of the size and kind that cameras write, made from small real photos."""

import struct
import subprocess
from io import BytesIO

import av
import numpy as np
from PIL import Image, ImageChops

_LARGE_THUMBNAIL = 0x010002  # the type of a full-HD preview in CIPA's Multi-Picture Format


def grain(size):
    """Sensor noise around mid-grey. It brings a 24 MP JPEG to a camera's 7 MB."""
    return Image.fromarray(np.random.default_rng(0).integers(121, 136, size[::-1], np.uint8)).convert("RGB")


def enlarged(picture, noise):
    return ImageChops.add(picture.convert("RGB").resize(noise.size), noise, offset=-128)


def jpeg_with_preview(picture, preview, **options):
    """The bytes of a JPEG followed by a large preview."""
    picture.save(file := BytesIO(), "MPO", save_all=True, append_images=[preview], **options)
    data = bytearray(file.getvalue())
    second = Image.open(file).mpinfo[0xB002][1]
    entry = data.index(struct.pack("<LL", second["Size"], second["DataOffset"])) - 4
    struct.pack_into("<L", data, entry, _LARGE_THUMBNAIL)
    return bytes(data)


def with_raw_preview(raw, preview, copy):
    """Copy a RAW file, giving it another JPEG as its preview."""
    subprocess.run(["exiftool", "-q", "-q", "-m", f"-PreviewImage<={preview}", "-o", copy, raw], check=True)
    return copy


def write_video(path, frames, codec="libx264"):
    """30 frames a second, with a key frame each second."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 30, {"preset": "veryfast", "g": "30"})
        for index, picture in enumerate(frames):
            if index == 0:
                stream.cctx.width, stream.cctx.height = picture.size
            container.mux(stream.encode(av.VideoFrame.from_image(picture)))
        container.mux(stream.encode())
