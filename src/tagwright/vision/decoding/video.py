"""A few frames, spread over a video."""

from itertools import islice
from typing import Any, BinaryIO

from PIL import Image

from tagwright.vision.decoding import MAX_PIXELS, check_size

# Containers that hold their own pictures. FFmpeg also reads playlists, which name other files and hosts.
_SAFE = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,dv,mxf", "protocol_whitelist": "none"}
_LONGEST_RUN = 30
"""Frames decoded past a key frame, at most."""


def read(file: BinaryIO, side: int, frames: int) -> list[Image.Image]:
    """Empty if the file is no video."""
    import av

    file.seek(0)
    try:
        container = av.open(file, "r", container_options=_SAFE, options={"max_pixels": str(MAX_PIXELS)})
    except (av.FFmpegError, OSError):
        return []
    with container:
        stream: Any = container.streams.best("video")
        if stream is None or stream.cctx is None:
            return []
        check_size(stream.cctx.width, stream.cctx.height)
        start, length = (container.start_time or 0) / av.time_base, (container.duration or 0) / av.time_base
        moments = [start + length * (index + 0.5) / frames for index in range(frames)] if length else []
        found: dict[int | None, Any] = {}
        for moment in moments:
            try:
                container.seek(int(moment * av.time_base))
                if frame := _frame_near(container.decode(stream), moment, found):
                    found[frame.pts] = frame
            except av.FFmpegError:  # a video that was cut short still has its earlier frames
                continue
        if moments and not found:
            container.seek(0)
        chosen = found.values() or islice(container.decode(stream), 1)
        return [_picture(frame, float(stream.sample_aspect_ratio or 1), side) for frame in chosen]


def _frame_near(frames: Any, moment: float, taken: dict[int | None, Any]) -> Any:
    """The key frame, which is cheap, unless it is taken or opens the video, where a fade is likely."""
    frame = next(frames, None)
    if frame and (frame.pts in taken or not frame.time):
        for frame in islice(frames, _LONGEST_RUN):
            if (frame.time or 0) >= moment:
                break
    return frame


def _picture(frame: Any, pixel_shape: float, side: int) -> Image.Image:
    scale = min(1, 2 * side / min(frame.width, frame.height))
    width, height = max(1, round(frame.width * pixel_shape * scale)), max(1, round(frame.height * scale))
    image: Image.Image = frame.to_image(width=width, height=height, interpolation="AREA")
    return image.rotate(frame.rotation, expand=True)
