"""Charts as inline SVG. A series' colour and dashes come from its class in the page's style sheet."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias
from xml.etree.ElementTree import Element

from tagwright.evaluation.markup import tag

_WIDTH, _HEIGHT = 360, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 340, 10, 226


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    interval: tuple[float, float] | None = None


Series: TypeAlias = Mapping[str, Sequence[Point]]


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Mapping[float, str]
    scale: Callable[[float], float] = float

    @classmethod
    def logarithmic(cls, title: str, values: Sequence[float]) -> Self:
        low, high = math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 1
        return cls(title, {10**power: f"{10**power:,g}" for power in range(low, high + 1)}, math.log10)

    def place(self, value: float, start: float, end: float) -> float:
        low, high = self.scale(min(self.ticks)), self.scale(max(self.ticks))
        share = (self.scale(value) - low) / (high - low) if high > low else 0.5
        return round(start + share * (end - start), 1)


def chart(title: str, across: Axis, series: Series) -> Element:
    """Shares from 0 upward. A point's interval is a whisker, and its value is in its tooltip."""
    highest = max(max(point.y, *(point.interval or (0,))) for points in series.values() for point in points)
    step = next((step for step in (0.01, 0.02, 0.05, 0.1) if highest <= 6 * step), 0.2)
    up = Axis(title, {n * step: f"{n * step:.2f}" for n in range(max(1, math.ceil(highest / step)) + 1)})

    def x_of(value: float) -> float:
        return across.place(value, _LEFT + 10, _RIGHT)

    def y_of(value: float) -> float:
        return up.place(value, _BOTTOM, _TOP)

    svg = tag("svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=f"{title} by {across.title}")
    for value, label in up.ticks.items():
        svg.append(tag("line", class_="grid", x1=_LEFT, x2=_RIGHT + 10, y1=y_of(value), y2=y_of(value)))
        svg.append(tag("text", label, x=_LEFT - 6, y=y_of(value) + 4, text_anchor="end"))
    svg.extend(tag("text", label, x=x_of(value), y=_BOTTOM + 18) for value, label in across.ticks.items())
    svg.append(tag("text", across.title, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 6))

    for number, (name, points) in reversed(list(enumerate(series.items()))):  # the first lies on top
        line = tag("polyline", points=" ".join(f"{x_of(point.x)},{y_of(point.y)}" for point in points))
        group = tag("g", line, class_=f"series s{number}")
        for point in points:
            x = x_of(point.x)
            if point.interval:
                group.append(tag("line", x1=x, x2=x, y1=y_of(point.interval[0]), y2=y_of(point.interval[1])))
            group.append(tag("circle", tag("title", f"{name}: {point.y:.3f}"), cx=x, cy=y_of(point.y), r=3.5))
        svg.append(group)
    return tag("figure", tag("figcaption", title), svg)


def legend(names: Sequence[str]) -> Element:
    def entry(number: int, name: str) -> Element:
        marks = tag("polyline", points="0,5 32,5"), tag("circle", cx=16, cy=5, r=3.5)
        return tag("li", tag("svg", *marks, viewBox="0 0 32 10", class_=f"series s{number}"), name)

    return tag("ul", *(entry(number, name) for number, name in enumerate(names)), class_="legend")
