"""Times as people and programs spell them. A time zone is dropped: a photo's time is its camera's clock."""

import polars as pl

TIME = pl.Datetime("us")

_SERIAL_OF_1970 = 25_569
_CLOCKS = (" %H:%M:%S%.f", " %H:%M", "", " %I:%M:%S %p", " %I:%M %p")
_DAYS = ("%Y-%m-%d", "%d %B %Y", "%B %d %Y", "%d-%B-%Y", "%Y%m%d")
_EITHER_ORDER = r"^(\d{1,2})[/-](\d{1,2})[/-]\d{2}"
_TO_ISO = (
    (r"^[A-Za-z]{3,9}day,? |^(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ", ""),
    (r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)$", "${1}"),
    (r"(\d)T(\d)", "${1} ${2}"),
    (r"(?i)(\d)\s?([ap])\.?m\.?$", "${1} ${2}m"),
    (r"(\d)(?:st|nd|rd|th)\b", "${1}"),
    (r",?\s+(?:at )?", " "),
    (r"^(\d{4})[:/.](\d{1,2})[:/.](\d{1,2})", "${1}-${2}-${3}"),
    (r"^(\d{1,2})\. ?(\d{1,2})\. ?(\d{4})", "${3}-${2}-${1}"),
)


def day_comes_first(texts: pl.Series) -> bool | None:
    """What dates such as 25/03/2024 show of the order of day and month; None if they show nothing."""
    first, second = _pair(texts)
    days, months = (first > 12).sum(), (second > 12).sum()
    return None if days == months else days > months


def ambiguous(texts: pl.Series) -> pl.Series:
    """Which of the texts would be another date with day and month swapped."""
    first, second = _pair(texts)
    return ((first != second) & (first <= 12) & (second <= 12)).fill_null(False)


def is_unset(texts: pl.Series) -> pl.Series:
    """Cameras and databases write zeros for no time."""
    return texts.str.contains(r"^0000[-:]00")


def times(texts: pl.Series, day_first: bool) -> pl.Series:
    """Null where the text is no time."""
    parsed = _parse(texts, "%Y-%m-%dT%H:%M:%S%.f")
    left = (parsed.is_null() & texts.is_not_null()).arg_true()
    if left.is_empty():
        return parsed
    rest = texts.gather(left)
    for pattern, replacement in _TO_ISO:
        rest = rest.str.replace_all(pattern, replacement)
    order = "${3}-${2}-${1}" if day_first else "${3}-${1}-${2}"
    rest = rest.str.replace(r"^(\d{1,2})[/-](\d{1,2})[/-](\d{4})", order)
    found = _from_epoch(rest).fill_null(_from_serial(texts.gather(left)))
    for layout in (day + clock for day in _DAYS for clock in _CLOCKS):
        if not found.has_nulls():
            break
        found = found.fill_null(_parse(rest, layout))
    return parsed.scatter(left, found)


def _parse(texts: pl.Series, layout: str) -> pl.Series:
    """A year of two digits, which would be read as the first century, is no time."""
    parsed = texts.str.to_datetime(layout, time_unit="us", strict=False)
    return pl.select(pl.when(parsed.dt.year().is_between(1000, 9999)).then(parsed)).to_series()


def _from_epoch(texts: pl.Series) -> pl.Series:
    """Unix time, in seconds (9 or 10 digits) or in milliseconds (12 or 13)."""
    number = pl.lit(texts.str.extract(r"^(\d{9,13})(\.0*)?$").cast(pl.Int64, strict=False))
    micro = pl.when(number < 10**10).then(number * 10**6).when(number >= 10**11).then(number * 1000)
    return pl.select(micro.cast(TIME)).to_series()


def _from_serial(texts: pl.Series) -> pl.Series:
    """A spreadsheet's count of days, as a date cell that has lost its format shows."""
    days = texts.str.extract(r"^([2-6][0-9]{4}([.,][0-9]+)?)$").str.replace(",", ".").cast(pl.Float64)
    return (((days - _SERIAL_OF_1970) * 86_400).round().cast(pl.Int64) * 10**6).cast(TIME)


def _pair(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    first, second = texts.str.extract_groups(_EITHER_ORDER).struct.unnest().cast(pl.Int32, strict=False)
    return first, second
