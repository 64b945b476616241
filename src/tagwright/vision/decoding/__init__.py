"""Files to small upright pictures. `pool` is the way in; the other modules run in its worker processes."""

MAX_PIXELS = 250_000_000
MAX_SECONDS = 120
MAX_MEMORY = 4 << 30


class UndecodableError(Exception):
    """Its message is the reason, for the user."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UndecodableError(
            f"{width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )
