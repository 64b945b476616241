import base64
import io
import struct
import zlib

import pytest
from PIL import Image

from tagwright.photo import Photo
from tagwright.vision import open_encoder
from tests.platform.conftest import community, save_model, started


def picture(colour):
    file = io.BytesIO()
    Image.new("RGB", (64, 64), colour).save(file, "PNG")
    return file.getvalue()


def text(data):
    return base64.b64encode(data).decode()


def save_colours(folder):
    encoder = open_encoder("resnet18")
    vectors = {colour: encoder.embed_bytes(picture(colour)) for colour in ("red", "blue")}
    photos = [Photo(f"{c}{n}", tags=(c,), vector=vector) for n in range(5) for c, vector in vectors.items()]
    return save_model(photos, folder, encoder)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    model = save_colours(tmp_path_factory.mktemp("colours") / "model")
    with started(model) as api:
        yield api, model


def test_an_uploaded_picture_is_looked_at(served):
    api, _ = served
    for colour in ("red", "blue"):
        assert api.tags(k=1, image_base64=text(picture(colour))) == [colour]


def test_a_path_is_never_opened(served, tmp_path):
    api, _ = served
    (tmp_path / "red.png").write_bytes(picture("red"))
    named = api.ok("/v1/suggest", photos=[{"id": "a", "image": str(tmp_path / "red.png")}])
    assert named["results"] == api.ok("/v1/suggest", photos=[{"id": "a"}])["results"]
    assert "never opened" in named["warnings"][0]
    playlist = f"ffconcat version 1.0\nfile {tmp_path / 'red.png'}\n".encode()
    assert (
        api.post("/v1/suggest", json={"photos": [{"id": "a", "image_base64": text(playlist)}]}).status_code
        == 422
    )


def claiming_size(png, side):
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        ("é", "not base64"),
        (text(b"words"), "cannot be read"),
        (text(claiming_size(picture("red"), 50_000)), "limit"),
    ],
    ids=["text", "no picture", "huge"],
)
def test_a_bad_upload_is_refused(served, upload, cause):
    answer = served[0].post("/v1/suggest", json={"photos": [{"id": "a", "image_base64": upload}]})
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_feedback_outlives_a_switch_to_other_vectors(served):
    api, model = served
    api.ok(
        "/v1/feedback",
        photos=[{"id": "a", "user": "u", "tags": ["lawn"], "image_base64": text(picture("green"))}],
    )
    try:
        save_model(community(), model)
        api.ok("/v1/model/reload")
        assert "lawn" in api.tags(user="u", vector=[1, 0, 0, 0])
    finally:
        save_colours(model)
        api.ok("/v1/model/reload")
