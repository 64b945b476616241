"""Turns a request's rows into photos that fit the model being served."""

import base64
import secrets
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagwright.errors import FileError, UsageError
from tagwright.photo import Array, Photo
from tagwright.web.service.live import Served
from tagwright.web.service.schema import Row, SuggestRequest

_AS_GIVEN = Row.model_fields.keys() - {"user", "lat", "lon", "visual_tags", "vector", "image", "image_base64"}


def asked_photos(request: SuggestRequest, served: Served) -> tuple[list[Photo], list[Photo]]:
    """The photos to suggest for, and their history.

    Without a user they are the owner's if the model is one person's, and otherwise a stranger's.
    """
    nobody = served.model.owner if served.model.is_personal else f"anonymous-{secrets.token_hex(16)}"
    photos = [_photo(row, nobody, served) for row in request.photos]
    photos = [replace(p, rejected=p.rejected + served.rejected(p.user, p.id)) for p in photos]
    users = {photo.user for photo in photos}
    if len(users) > 1 and not all(row.user for row in request.history):
        raise UsageError("the photos are by several users, so each row of `history` needs its `user`")
    asker = next(iter(users), nobody)
    return photos, [_photo(row, asker, served) for row in request.history]


def known_users(request: SuggestRequest, served: Served) -> set[str]:
    """Who the photos are by, without the stranger, who is a new one in each request."""
    owner = served.model.owner if served.model.is_personal else None
    return {user for row in request.photos if (user := row.user or owner) is not None}


def ignored(rows: Sequence[Row], served: Served) -> list[str]:
    """A warning for each thing that the rows hold and the model did not see."""
    warnings = []
    if any(row.image and not (row.vector or row.image_base64) for row in rows):
        warnings.append("`image` is never opened; send the picture as `image_base64`, or its `vector`")
    if not served.model.dimensions and any(row.vector for row in rows):
        warnings.append("`vector` is ignored, as this model was trained without vectors")
    return warnings


def feedback_photos(rows: Sequence[Row], served: Served) -> list[Photo]:
    if not served.model.is_personal and not all(row.user for row in rows):
        raise UsageError("this model has many users, so each photo needs its `user`")
    return [_photo(row, served.model.owner, served) for row in rows]


def _photo(row: Row, default_user: str | None, served: Served) -> Photo:
    try:
        vector = _vector(row, served)
    except UsageError as error:
        raise UsageError(f"photo {row.id!r}: {error}") from error
    located = row.lat is not None and row.lon is not None
    return Photo(
        **{name: getattr(row, name) for name in _AS_GIVEN},
        user=row.user or default_user,
        lat=row.lat if located else None,
        lon=row.lon if located else None,
        visual_tags=tuple((label.tag, label.score) for label in row.visual_tags),
        vector=vector,
    )


def _vector(row: Row, served: Served) -> Array | None:
    dimensions = served.model.dimensions
    if row.vector and dimensions:
        if len(row.vector) != dimensions:
            raise UsageError(f"`vector` has {len(row.vector)} numbers, and this model takes {dimensions}")
        return np.array(row.vector, np.float32)
    if row.image_base64:
        if served.encoder is None:
            raise UsageError("this model was not trained on pictures, so it cannot read `image_base64`")
        try:
            return served.encoder.embed_bytes(base64.b64decode(row.image_base64))
        except ValueError:
            raise UsageError("`image_base64` is not base64") from None
        except FileError as error:
            raise UsageError(f"the picture cannot be read: {error.reason}") from error
    return None
