import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from benchmarks.commands import TAGWRIGHT
from tagwright.web.service import schema
from tests.platform.conftest import KEY, community, save_model, started, tagwright

JSON = {"Content-Type": "application/json"}


def private(tags):
    return {tag for tag in tags if tag.startswith("private")}


def test_a_batch_is_answered_in_order_from_text_or_vectors(api):
    photos = [
        {"id": 7, "user": "new", "title": "summit", "tags": ["Snow"], "album": "ignored"},
        {
            "id": "b",
            "user": "other",
            "vector": [1, 0, 0, 0],
            "taken": "2024-05-01T10:00:00+02:00",
            "tags": None,
        },
    ]
    first, second = api.ok("/v1/suggest", photos=photos, k=2)["results"]
    assert (first["id"], first["tags"], second["id"]) == ("7", ["Snow"], "b")
    assert {s["tag"] for s in first["suggestions"]} == {"summit", "mountain"}
    assert {s["tag"] for s in second["suggestions"]} < {"harbour", "boat", "sea"}
    assert all(s["why"] and 0 < s["score"] <= 1 for s in first["suggestions"])
    assert api.ok("/v1/suggest", photos=[]) == {"results": []}


def test_a_users_own_tags_reach_nobody_else(api):
    api.teach("shy", "private-feedback")
    assert private(api.tags(k=100, user="user3", title="harbour")) == {"private3"}
    assert private(api.tags(k=100, user="shy", title="harbour")) == {"private-feedback"}
    assert not private(api.tags(k=100, user="stranger", title="harbour"))
    assert not private(api.tags(k=100, title="harbour"))


def test_without_a_user_the_owner_asks_only_of_a_personal_model(tmp_path):
    own = [photo for photo in community() if photo.user == "user3"]
    with started(save_model(own, tmp_path / "model")) as api:
        api.teach(None, "regatta")
        assert {"private3", "regatta"} <= set(api.tags(title="harbour"))
        assert not {"private3", "regatta"} & set(api.tags(user="visitor", title="harbour"))


def test_history_counts_for_its_request_alone(api):
    history = [{"id": str(n), "title": "harbour", "tags": ["private-history"]} for n in range(3)]
    for user in ("passing", None):
        assert "private-history" in api.tags(user=user, title="harbour", history=history)
        assert "private-history" not in api.tags(user=user, title="harbour")


def test_a_rejected_tag_is_not_offered_for_that_photo_again(api):
    assert "boat" in api.tags(user="picky", title="harbour")
    api.ok(
        "/v1/feedback", photos=[{"id": "asked", "user": "picky", "title": "harbour", "rejected": ["Boat"]}]
    )
    assert "boat" not in api.tags(user="picky", title="harbour")


def test_requests_at_once_get_the_answers_they_would_get_alone(api):
    bodies = [
        {"photos": [{"id": "x", "user": user, "taken": "2024-05-01T10:00:00", **known}], "k": k}
        for user in (None, "user1", "user2")
        for known in ({"title": "harbour"}, {"title": "summit"}, {"vector": [0, 1, 0, 0]}, {})
        for k in (2, 5)
    ]

    def ask(body):
        [line] = api.ok("/v1/suggest", **body)["results"]
        return [s["score"] for s in line["suggestions"]]  # not the tags, since rounding breaks their ties

    alone = [pytest.approx(ask(body), abs=1e-4) for body in bodies]
    with ThreadPoolExecutor(len(bodies)) as threads:
        assert list(threads.map(ask, bodies * 3)) == alone * 3


def one(**row):
    return json.dumps({"photos": [{"id": "a", **row}]})


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("suggest", "{", 422, "JSON"),
        ("suggest", "[" * 100_000, 400, "parsing"),
        ("suggest", one(lat=float("nan")), 422, "photos.0.lat"),
        ("suggest", one(title="\ud800"), 422, "photos.0.title"),
        ("suggest", one(vector=[1, 2]), 422, "has 2 numbers, and this model takes 4"),
        ("suggest", one(image_base64="AAAA"), 422, "not trained on pictures"),
        ("suggest", json.dumps({"photos": [{"id": "a"}] * (schema.MAX_PHOTOS + 1)}), 422, "at most 1000"),
        ("suggest", " " * (schema.MAX_BODY_BYTES + 1), 413, "32 MiB"),
        ("suggest", one(taken="03/04/2024"), 422, "photos.0.taken"),
        ("suggest", one(visual_tags=[[1, 2, 3]]), 422, "photos.0.visual_tags"),
        ("feedback", one(tags=["x"]), 422, "needs its `user`"),
        ("feedback", one(user="u", accepted=["x"]), 422, "photos.0.accepted"),
    ],
    ids=lambda value: str(value)[:12].encode("ascii", "replace").decode(),
)
def test_a_bad_request_is_refused_with_its_cause(api, path, body, status, cause):
    answer = api.post(f"/v1/{path}", content=body, headers=JSON | {"Connection": "keep-alive"})
    assert answer.status_code == status
    assert cause in answer.text


def test_a_body_of_undeclared_size_is_limited_too(api):
    chunks = (b" " * (1 << 20) for _ in range(33))
    answer = api.post("/v1/suggest", content=chunks, headers=JSON | {"Connection": "keep-alive"})
    assert (answer.status_code, "32 MiB" in answer.text) == (413, True)


def test_a_row_may_be_spelled_as_in_a_table():
    clean = schema.Row(id="a", taken="2024-03-25T14:30:00", visual_tags=[{"tag": "dune", "score": 0.5}])
    times = "2024-03-25 14:30", "2024-03-25 14:30:00+02:00"
    for taken, labels in zip(times, ({"dune": 0.5}, [["dune", 0.5]]), strict=True):
        assert schema.Row(id="a", taken=taken, visual_tags=labels) == clean
    assert schema.Row(id="a", taken="", visual_tags=None, tags=None) == schema.Row(id="a")
    assert schema.Row(id="a", visual_tags=["dune"]).visual_tags[0].score == 1


def test_the_answers_are_those_of_the_command(shared, tmp_path):
    tables = shared / "tables" / "landmarks"
    photos = pl.read_ndjson(tables / "test.jsonl.gz", infer_schema_length=None).head(60)
    photos.write_ndjson(tmp_path / "asked.jsonl")
    model = tmp_path / "model"
    tagwright("train", tables / "train.jsonl.gz", "-o", model)
    printed = tagwright("suggest", tmp_path / "asked.jsonl", "--all", "--model", model, "--format", "jsonl")
    with started(model) as api:
        served = api.ok("/v1/suggest", photos=photos.to_dicts())["results"]
        assert "ignored" in api.ok("/v1/suggest", photos=[{"id": "a", "vector": [1]}])["warnings"][0]

    def essence(line):
        return line["id"], line["tags"], [(s["tag"], s["why"]) for s in line["suggestions"]]

    assert all(line["suggestions"] for line in served)
    assert list(map(essence, served)) == [essence(json.loads(line)) for line in printed.stdout.splitlines()]


def test_other_sites_and_wrong_keys_are_refused(api):
    assert api.get("/health", headers={"Host": "photos.example"}).status_code == 403
    assert api.get("/health", headers={"Origin": "https://photos.example"}).status_code == 403
    wrong = {"Authorization": "Bearer wrong"}
    assert api.get("/health", headers=wrong).status_code == 200
    for call in ("POST /v1/suggest", "POST /v1/feedback", "DELETE /v1/users/user1", "POST /v1/model/reload"):
        assert api.request(*call.split(), headers=wrong).status_code == 401
    assert api.get("/metrics", headers=wrong).status_code == 401


def test_the_docs_load_nothing_from_elsewhere(api):
    page = api.get("/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(links) >= 2
    assert all(link.startswith("/") and api.get(link).status_code == 200 for link in links)
    assert "vouches" in api.get("/openapi.json").text


def test_schemathesis_finds_no_server_error(model, tmp_path):
    with started(model) as api:
        options = "--checks not_a_server_error,response_schema_conformance --phases examples,fuzzing --seed 1"
        command = [TAGWRIGHT.with_name("schemathesis"), "run", str(api.base_url.join("/openapi.json"))]
        command += [*options.split(), "--max-examples", "30", "--header", f"Authorization: Bearer {KEY}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        metrics = api.get("/metrics").text
        assert 'route="/v1/feedback",status="200"' in metrics
        assert 'status="5' not in metrics
        assert "boat" in api.tags(title="harbour")
