import base64
import json

import httpx
import pytest

from jevparity.mock.messages import Request, received
from jevparity.mock.service import Service

NOUL = {"type": "noul", "instructions": "Is it late?"}
BODY = {"model": "jev-latest", "state": "text", "questions": {"q": NOUL}}
PNG = b"\x89PNG\r\n\x1a\n and so on"
LONG_CONTEXT = {"typesafe-danger-zone-long-context": "true"}


def post(body=BODY, path="/v1/systemone", headers=None, **options):
    return Service(**options)(Request("POST", path, headers or {}, json.dumps(body).encode()))


def asking(question):
    return {"questions": {"q": question}}


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def inline(image):
    return {"assets": {"text": {"format": "png", "data_base64": base64.b64encode(image).decode()}}}


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (asking({"type": "noul"}), 400),
        (asking({"type": "noul", "instructions": None, "criteria": {"true": None}}), 400),
        (asking({"type": "noul", "criteria": {"false": "no"}}), 200),
        (asking({"type": "score", "criteria": ["only"]}), 200),
        (asking({"type": "score", "criteria": ["a"] * 11}), 400),
        (asking({"type": "score", "criteria": []}), 422),
        (asking({"type": "choice", "criteria": {"a": 1}}), 422),
        (asking({"type": "box"}), 200),
        ({"questions": {"": NOUL}}, 400),
        ({"temperature": 0}, 400),
        ({"model": "jev-lastest"}, 400),
        ({"model": "jev-1.13.0"}, 200),
        ({"state": nested(63)}, 200),
        ({"state": nested(64)}, 400),
        ({"assets": None}, 200),
        ({"assets": {}}, 422),
        (inline(PNG), 200),
        (inline(b"GIF89a"), 400),
    ],
)
def test_it_refuses_what_the_service_refuses_and_no_more(change, status):
    reply = post(BODY | change)
    assert reply.status == status
    assert reply.headers["x-typesafe-request-id"]


@pytest.mark.parametrize(("mebibytes", "status"), [(32, 422), (33, 413), (65, 413)])
def test_a_body_may_have_32_mib(mebibytes, status):
    request = received("POST", "/v1/systemone", {}, bytes(mebibytes << 20), 0)
    assert Service()(request).status == status


@pytest.mark.parametrize(
    ("key", "header", "status"),
    [
        (None, "Bearer", 403),
        (None, "Bearer any", 200),
        ("k", "Bearer ", 403),
        ("k", "bearer k", 200),
        ("k", "k", 401),
    ],
)
def test_an_empty_token_is_no_key(key, header, status):
    assert post(headers={"authorization": header}, key=key).status == status


def test_the_long_context_header_raises_the_budget():
    long = BODY | {"state": "1" * 100_000}
    assert json.loads(post(long).body)["detail"]["error_type"] == "max_tokens_exceeded"
    assert json.loads(post(long, headers=LONG_CONTEXT).body)["usage"]["input_tokens"] > 100_000
    assert post(BODY | {"state": "1" * 263_000}, headers=LONG_CONTEXT).status == 400


def test_it_serves_the_models_named_or_recorded():
    assert post(models=["mine"]).status == 400
    assert post(BODY | {"model": "mine"}, models=["mine"]).status == 200
    listed = Service(models=["mine"])(Request("GET", "/v1/models", {}, b""))
    assert [model["name"] for model in json.loads(listed.body)["models"]] == ["mine"]
    recordings = [(BODY | {"model": name}, {"model": name}) for name in ("a", "b")]
    for asked, said in (("a", "a"), ("b", "b"), ("jev-latest", "b")):
        assert json.loads(post(BODY | {"model": asked}, recordings=recordings).body) == {
            "model": said
        }


@pytest.mark.parametrize(
    ("dialect", "path", "model", "status"),
    [
        ("typesafe", "/v1/v1/systemone", "jev-latest", 404),
        ("typesafe", "/v1/systemone", "typesafe/jev-1.13", 400),
        ("vercel", "/typesafe/v1/systemone", "typesafe-ai/jev", 200),
        ("vercel", "/v1/systemone", "typesafe-ai/jev", 404),
        ("openrouter", "/api/alpha/decisions", "typesafe/jev-1.13", 200),
        ("openrouter", "/api/systemone", "typesafe/jev-1.13", 404),
    ],
)
def test_each_gateway_has_its_own_paths_and_models(dialect, path, model, status):
    reply = post(BODY | {"model": model}, path, dialect=dialect)
    assert (reply.status, "answers" in json.loads(reply.body)) == (status, status == 200)


def test_openrouter_gives_a_page_on_a_wrong_base():
    page = post(dialect="openrouter")
    assert (page.status, page.headers["Content-Type"][:9]) == (200, "text/html")


def test_cloudflare_fails_with_status_200():
    question = {"type": "noul", "instructions": "1" * 20_000}
    body = {"model": "any", "input": {"state": "s", "questions": dict.fromkeys("ab", question)}}
    reply = post(body, "/client/v4/accounts/mine/ai/run", dialect="cloudflare")
    said = json.loads(reply.body)
    assert (reply.status, said["success"]) == (200, False)
    assert "32000 tokens" in said["errors"][0]["message"]


@pytest.mark.parametrize(
    ("named", "sent", "said"),
    [
        (["a"], ["a"], '"answers"'),
        (["a"], [], "missing"),
        (["a", "a"], ["a"], "another's"),
        (["a"], ["a", "b"], "no asset names"),
        (["a"], ["a", "a"], "two parts"),
    ],
)
def test_each_part_belongs_to_exactly_one_asset(named, sent, said):
    body = BODY | {"assets": {f"<{at}>": {"part": part} for at, part in enumerate(named)}}
    files = [("request", (None, json.dumps(body))), *((name, PNG) for name in sent)]
    built = httpx.Request("POST", "http://127.0.0.1/", files=files)
    request = Request("POST", "/v1/systemone", dict(built.headers), built.read())
    assert said in Service()(request).body.decode()
    request.body = request.body[:-30]
    assert Service()(request).status == 400
