"""What requests and answers hold, and how large they may be."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tagwright import keywords
from tagwright.vision.decoding import MAX_PIXELS

MAX_BODY_BYTES = 32 << 20
MAX_PHOTOS = 1000
MAX_HISTORY = 10_000
MAX_K = 100


def _clean(tags: tuple[str, ...]) -> tuple[str, ...]:
    tidy = (keywords.from_levels(keywords.levels(tag)) for tag in tags)
    return keywords.distinct(filter(None, tidy))


def _time(value: Any) -> Any:
    return (datetime.fromisoformat(value) if value else None) if isinstance(value, str) else value


def _labels(value: Any) -> Any:
    """As in a table, labels may also be bare names, pairs, or one object of scores."""
    items = list(value.items()) if isinstance(value, dict) else value or []
    if not isinstance(items, list):
        return items
    pairs = ((item, 1) if isinstance(item, str) else item for item in items)
    return [dict(zip(("tag", "score"), p, strict=True)) if isinstance(p, list | tuple) else p for p in pairs]


_OR_EMPTY = BeforeValidator(lambda value: () if value is None else value)
_Text = Annotated[str, Field(max_length=1000)]
_Texts = Annotated[tuple[_Text, ...], Field(max_length=1000), _OR_EMPTY]
_Keywords = Annotated[_Texts, AfterValidator(_clean)]
_Number = Annotated[float, Field(ge=-1e9, le=1e9)]
_CameraClock = Annotated[
    datetime | None,
    BeforeValidator(_time),
    AfterValidator(lambda taken: taken and taken.replace(tzinfo=None)),
]


class _Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class VisualTag(_Shape):
    tag: _Text
    score: _Number = 1.0


class Row(_Shape):
    """A row of a photo table. Other columns are ignored."""

    model_config = ConfigDict(extra="ignore")

    id: _Text
    user: _Text | None = Field(None, description="Taken on trust: the caller vouches for it.")
    tags: _Keywords = ()
    rejected: _Keywords = Field((), description="Suggestions that the user turned down for this photo.")
    applied: _Keywords = Field((), description="Keywords that a program added without review.")
    taken: _CameraClock = None
    title: Annotated[str, Field(max_length=10_000)] | None = None
    description: Annotated[str, Field(max_length=100_000)] | None = None
    lat: Annotated[float, Field(ge=-90, le=90)] | None = None
    lon: Annotated[float, Field(ge=-180, le=180)] | None = None
    camera: _Text | None = None
    groups: _Texts = ()
    people: _Texts = ()
    visual_tags: Annotated[tuple[VisualTag, ...], Field(max_length=2000), BeforeValidator(_labels)] = ()
    vector: Annotated[list[_Number], Field(max_length=16_384)] | None = None
    image_base64: str | None = Field(
        None, description=f"The picture itself, of {MAX_PIXELS:,} pixels at most."
    )
    image: str | None = Field(None, description="Never opened. Send `image_base64` or `vector`.")


class FeedbackRow(Row):
    """All that is known of a photo now. It replaces earlier feedback with the same `user` and `id`."""

    model_config = ConfigDict(extra="forbid")  # a misspelt field must not be acknowledged


def _example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


class SuggestRequest(_Shape):
    model_config = _example(photos=[{"id": "1", "user": "u1", "title": "Harbour at dusk"}], k=5)

    photos: list[Row] = Field(max_length=MAX_PHOTOS)
    k: int = Field(5, ge=1, le=MAX_K)
    history: list[Row] = Field(
        [], max_length=MAX_HISTORY, description="Earlier tagged photos. They count for this request only."
    )


class FeedbackRequest(_Shape):
    model_config = _example(photos=[{"id": "1", "user": "u1", "tags": ["harbour"], "rejected": ["beach"]}])

    photos: list[FeedbackRow] = Field(max_length=MAX_PHOTOS)


class SuggestedTag(BaseModel):
    tag: str
    score: float
    why: str
    new: bool = Field(description="The user has never used this keyword.")


class Line(BaseModel):
    id: str
    tags: list[str]
    suggestions: list[SuggestedTag]


class SuggestAnswer(BaseModel):
    results: list[Line]
    warnings: list[str] = Field([], exclude_if=lambda warnings: not warnings)


class Stored(BaseModel):
    stored: int


class Health(BaseModel):
    status: str = "ok"
    revision: str = Field(description="The `revision` in the manifest of the model being served.")


class Problem(BaseModel):
    detail: str
