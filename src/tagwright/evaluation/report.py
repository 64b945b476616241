"""An evaluation as one HTML page that needs no other file and runs no script."""

from base64 import b64encode
from collections.abc import Iterator
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

import numpy as np
import polars as pl

from tagwright.errors import FileError
from tagwright.evaluation.charts import Axis, Point, Series, chart, legend
from tagwright.evaluation.intervals import Estimate
from tagwright.evaluation.markup import tag
from tagwright.evaluation.metrics import score
from tagwright.evaluation.results import Evaluation, Table
from tagwright.evaluation.running import TOP
from tagwright.vision import thumbnail

SAMPLE_PHOTOS = 12

_THUMBNAIL_SIDE = 360
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_AT_K = {"P": "Precision", "R": "Recall", "Acc": "Accuracy"}
_HISTORY_FROM = {0: "0", 1: "1+", 10: "10+", 50: "50+", 100: "100+", 200: "200+", 500: "500+"}
_HISTORY_FROM |= {2_000: "2k+", 10_000: "10k+"}


def page(evaluation: Evaluation) -> str:
    title = f"Evaluation of {evaluation.source}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width"),
        tag("title", title),
        tag("style", files(__package__).joinpath("report.css").read_text("utf-8")),
    )
    first, *others = map(_table, evaluation.tables())
    body = tag(
        "body",
        tag("h1", title),
        tag("p", evaluation.summary),
        first,
        tag("h2", "Charts"),
        tag("p", "Whiskers are 95% intervals. Point at a dot for its method and value."),
        legend(list(evaluation.answers)),
        tag("div", *_charts(evaluation), class_="charts"),
        *others,
        tag("h2", "Sample photos"),
        tag("p", "Evenly spaced through the test photos. A tick marks a suggestion that the photo has."),
        *_samples(evaluation),
    )
    return "<!doctype html>\n" + tostring(tag("html", head, body, lang="en"), "unicode", method="html")


def _table(table: Table) -> Element:
    header = tag("tr", *(tag("th", text) for text in table.headers))
    rows = (tag("tr", *(tag("td", text) for text in row)) for row in table.rows)
    return tag("section", tag("h2", table.title), tag("div", tag("table", header, *rows), class_="scroll"))


def _charts(evaluation: Evaluation) -> Iterator[Element]:
    scores, ranks = evaluation.scores, range(1, TOP + 1)
    for measure, name in _AT_K.items():
        series: Series = {
            method: [Point(k, own[f"{measure}@{k}"].value) for k in ranks] for method, own in scores.items()
        }
        yield chart(f"{name} at K", Axis("K, the number of suggestions", {k: str(k) for k in ranks}), series)

    across = Axis.logarithmic("Search time, ms a photo", [own["search_ms"].value for own in scores.values()])
    for measure, name in (("P@5", "Precision at 5"), ("Acc@5", "Accuracy at 5")):
        series = {method: [_point(own["search_ms"].value, own[measure])] for method, own in scores.items()}
        yield chart(f"{name} against search time", across, series)
    yield _by_history(evaluation)


def _by_history(evaluation: Evaluation) -> Element:
    bands = np.searchsorted(list(_HISTORY_FROM), evaluation.photos["history"].to_numpy(), side="right") - 1
    present = np.unique(bands).tolist()
    labels = list(_HISTORY_FROM.values())
    series = {
        method: [
            _point(place, score(answers.filter(bands == band), evaluation.split)["P@5"])
            for place, band in enumerate(present)
        ]
        for method, answers in evaluation.answers.items()
    }
    across = Axis("The owner's tagged photos", {place: labels[band] for place, band in enumerate(present)})
    return chart("Precision at 5 against length of history", across, series)


def _point(x: float, estimate: Estimate) -> Point:
    return Point(x, estimate.value, estimate.interval)


def _samples(evaluation: Evaluation) -> Iterator[Element]:
    photos = evaluation.photos
    for row in np.unique(np.linspace(0, len(photos) - 1, SAMPLE_PHOTOS).astype(int)).tolist():
        photo = photos.row(row, named=True)
        tags = tag("dl", tag("dt", "True tags"), tag("dd", *(tag("bdi", word) for word in photo["truth"])))
        for method, answers in evaluation.answers.items():
            tags.extend([tag("dt", method), _suggested(answers["tags"][row], photo["truth"])])
        name = ": ".join(filter(None, (photo["id"], photo["title"])))
        yield tag("article", *_picture(photo["image"]), tag("div", tag("h3", tag("bdi", name)), tags))


def _suggested(words: pl.Series, truth: list[str]) -> Element:
    return tag("dd", *(tag("bdi", word, class_="right" if word in truth else "wrong") for word in words))


def _picture(path: str | None) -> list[Element]:
    """None for a photo that has no picture, or one that cannot be read."""
    try:
        jpeg = thumbnail(path, _THUMBNAIL_SIDE) if path else None
    except FileError:
        return []
    return [tag("img", src=f"data:image/jpeg;base64,{b64encode(jpeg).decode()}", alt="")] if jpeg else []
