"""A decoding process. It answers each request with bytes, or with a text that says why it cannot."""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import Image

from tagwright.vision.decoding import MAX_MEMORY, UndecodableError
from tagwright.vision.decoding.content import decode


def squares(source: Path | bytes, side: int) -> bytes:
    frames = decode(source, side)
    return b"".join(frame.resize((side, side), Image.Resampling.BILINEAR).tobytes() for frame in frames)


def jpeg(source: Path | bytes, size: int) -> bytes:
    [frame] = decode(source, size, frames=1)
    frame.thumbnail((size, size))
    frame.info.clear()
    frame.save(output := BytesIO(), "JPEG", quality=85)
    return output.getvalue()


def answer(job: str, source: Path | bytes, size: int, seconds: float) -> bytes | str:
    faulthandler.dump_traceback_later(seconds, exit=True)  # a native thread, so it ends native loops too
    try:
        return {"squares": squares, "jpeg": jpeg}[job](source, size)
    except UndecodableError as error:
        return str(error)
    except MemoryError:
        return f"decoding needs over {MAX_MEMORY >> 30} GB of memory"
    except Exception as error:  # decoders raise anything on a damaged file
        return getattr(error, "strerror", None) or f"cannot be decoded: {error}".strip()
    finally:
        faulthandler.cancel_dump_traceback_later()


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a decoder prints must not land among the answers
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the limit is already lower
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    with suppress(EOFError):
        while True:
            request = pickle.load(sys.stdin.buffer)
            pickle.dump(answer(*request) if request else "ready", answers)
            answers.flush()


if __name__ == "__main__":
    main()
