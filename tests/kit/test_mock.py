"""The mock as a product: from the command line, as a fixture, and before outside judges."""

import gzip
import json
import statistics
import subprocess
import sys
from contextlib import contextmanager

import brotli
import httpx
import pytest
from hypothesis import given

import jevjudge
from jevparity.files import FIXTURES
from jevparity.fuzzing import strategies
from jevparity.mock import answers
from jevparity.mock.core import KEPT_BYTES, KEPT_REQUESTS, Mock
from jevparity.mock.messages import Reply, Request
from jevparity.mock.service import Service
from jevparity.wire.replies import reply_fault
from tests.support import jevparity

BASE = json.loads((FIXTURES / "cases/base.json").read_text())
REQUEST = BASE["request"]
QUESTIONS = {key: jevjudge.question_from_wire(q) for key, q in REQUEST["questions"].items()}


@contextmanager
def mock(*arguments):
    command = [sys.executable, "-m", "jevparity", "mock", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.fixture(scope="module")
def url():
    with mock("--key", "fake-key") as url:
        yield url


def post(url, body=REQUEST, key="fake-key", **options):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.post(f"{url}/systemone", json=body, headers=headers, **options)


def answer(service, body):
    return json.loads(service(Request("POST", "/v1/systemone", {}, json.dumps(body).encode())).body)


@given(strategies.requests(structured=True))
def test_any_request_gets_the_same_valid_answers_whatever_its_key_order(entry):
    asked = {f"q{key}": question for key, question in entry["request"]["questions"].items()}
    request = entry["request"] | {"model": "jev-latest", "questions": asked}
    reply = answer(Service(), request)
    assert reply_fault(request["questions"], reply) is None
    resorted = json.loads(json.dumps(request, sort_keys=True))
    again = answer(Service(), resorted)["answers"]
    assert {k: a.get("choice") for k, a in again.items()} == {
        k: a.get("choice") for k, a in reply["answers"].items()
    }
    assert reply_fault(request["questions"], answer(Service(jitter=1), request)) is None


def test_it_enforces_the_limits_with_the_services_error_shapes(url):
    def asking(question):
        return REQUEST | {"questions": {"q": question}}

    assert url.startswith("http://127.0.0.1:")
    for key, status in (("wrong", 401), (None, 403)):
        refused = post(url, key=key)
        assert (refused.status_code, refused.json()["detail"]["error_type"]) == (
            status,
            "authentication_error",
        )
    invalid = post(url, asking({"type": "essay"}))
    assert (invalid.status_code, invalid.json()["detail"][0]["loc"]) == (
        422,
        ["body", "questions", "q", "type"],
    )
    wide = post(url, asking({"type": "choice", "criteria": dict.fromkeys(map(str, range(256)))}))
    assert (wide.status_code, type(wide.json()["detail"])) == (400, str)
    long = post(url, REQUEST | {"state": "x" * 5_000_000})
    assert (long.status_code, long.json()["detail"]["error_type"]) == (400, "max_tokens_exceeded")


@pytest.mark.parametrize(
    ("encoding", "compress"), [("gzip", gzip.compress), ("br", brotli.compress)]
)
def test_it_undoes_compression_and_records_what_it_could_not(url, encoding, compress):
    headers = {"Authorization": "Bearer fake-key", "Content-Encoding": encoding}
    body = compress(json.dumps(REQUEST).encode())
    assert (
        httpx.post(f"{url}/systemone", content=body, headers=headers).json()["answers"]
        == post(url).json()["answers"]
    )
    assert httpx.post(f"{url}/systemone", content=b"junk" * 9, headers=headers).status_code == 422
    page = url.replace("/v1", "/_mock/requests")
    captured = httpx.get(page, headers=headers)
    assert f"not valid {encoding}" in captured.json()["requests"][-1]["problem"]
    assert "fake-key" not in captured.text
    assert httpx.get(page).status_code == 403


def test_a_request_that_is_not_http_is_recorded(url):
    import socket

    with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as connection:
        connection.sendall(b"POST /v1/systemone HTTP/1.1\r\nBad Header\r\n\r\n")
        assert b"400" in connection.recv(100)
    captured = httpx.get(
        url.replace("/v1", "/_mock/requests"), headers={"Authorization": "Bearer fake-key"}
    )
    assert captured.json()["requests"][-1]["problem"] == "the request is not valid HTTP"


def test_what_it_keeps_is_bounded():
    core = Mock(lambda _: Reply())
    for _ in range(KEPT_REQUESTS + 5):
        core.handle(Request("POST", "/", {}, b""))
    assert (len(core.captured), core.dropped) == (KEPT_REQUESTS, 5)
    for _ in range(5):
        core.handle(Request("POST", "/", {}, b"x" * (KEPT_BYTES // 2)))
    assert len(core.captured) == 2


def test_it_follows_a_script_and_then_replays(tmp_path):
    script = [
        {"status": 429, "headers": {"Retry-After": "1"}},
        {"fault": "reset"},
        {"fault": "stall"},
        {"body": "<p>"},
    ]
    (tmp_path / "script.json").write_text(json.dumps(script))
    with mock("--script", tmp_path / "script.json", "--replay", FIXTURES / "cases") as url:
        limited = post(url)
        assert (limited.status_code, limited.headers["retry-after"]) == (429, "1")
        with pytest.raises((httpx.ReadError, httpx.RemoteProtocolError)):
            post(url)
        with pytest.raises(httpx.ReadTimeout):
            post(url, timeout=0.5)
        assert post(url).text == "<p>"
        assert post(url).json() == BASE["response"]
        assert post(url, REQUEST | {"state": "other"}).status_code == 404


def test_it_serves_a_gateway_with_the_models_named_and_the_answers_chosen(tmp_path):
    (tmp_path / "script.json").write_text('{"answers": {"refund": 0.9}}')
    with mock("--as", "vercel", "--model", "mine", "--script", tmp_path / "script.json") as url:
        assert url.endswith("/typesafe/v1")
        assert post(url).status_code == 400
        assert post(url, REQUEST | {"model": "mine"}).json()["answers"]["refund"]["noul"] == 0.9


def test_bad_arguments_are_named(tmp_path, url):
    (tmp_path / "script.json").write_text('[{"stauts": 500}]')
    assert "did you mean 'status'" in jevparity("mock", "--script", tmp_path / "script.json").stderr
    assert "cannot listen" in jevparity("mock", "--port", httpx.URL(url).port).stderr


def test_jitter_is_seeded_and_of_the_size_that_the_adr_measured():
    def scores(seed):
        service = Service(jitter=seed)
        return [answer(service, REQUEST)["answers"]["mood"]["score"] for _ in range(200)]

    assert scores(1) == scores(1) != scores(2)
    assert 0.008 < statistics.stdev(scores(1)) < 0.02
    assert max(scores(1)) - min(scores(1)) <= answers.JITTER_SPREAD + 0.0101


def test_it_speaks_as_the_gateways_and_the_recipes_work(jev_server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "fake-key")
    monkeypatch.setenv("CLOUDFLARE_API_TOKEN", "fake-key")
    jev_server.configure(dialect="openrouter", key="fake-key")
    direct = jevjudge.openrouter(base_url=jev_server.url).evaluate("text", QUESTIONS)
    assert direct.usage.cost == 0
    assert jev_server.requests[0].member("model") == "typesafe/jev-1.13"
    assert post(jev_server.url, key="wrong").json()["error"]["code"] == 401
    jev_server.configure(dialect="cloudflare", key="fake-key")
    wrapped = jevjudge.cloudflare("account", "jev", base_url=jev_server.url).evaluate(
        "text", QUESTIONS
    )
    assert wrapped.answers == direct.answers
    sent = jev_server.requests[-1]
    assert (sent.path[-7:], list(sent.json())) == ("/ai/run", ["model", "input"])
    assert list(sent.member("input")["questions"]) == sorted(QUESTIONS)
    twice = json.dumps({"result": {"result": BASE["response"]}}).encode()
    jev_server.script(Reply(200, twice))
    assert (
        jevjudge.cloudflare("a", "jev", base_url=jev_server.url)
        .evaluate("text", QUESTIONS)
        .noul("refund")
        .noul
        == 0.41
    )


@pytest.mark.parametrize("fault", ["reset", "cut", "stall", "stall-body", "drip"])
def test_the_fixture_has_the_same_faults(jev_server, fault):
    assert jev_server.requests == []
    jev_server.script(Reply(fault=fault))
    with pytest.raises(jevjudge.TransportError):
        jevjudge.create_classifier(base_url=jev_server.url, timeout=0.5, retries=0).evaluate(
            "s", QUESTIONS
        )
    assert post(jev_server.url).status_code == 200


@pytest.mark.slow
def test_jevcompat_finds_every_must_met(url, tmp_path):
    met = {}
    with mock() as keyless:
        # One MUST is for a server with a key, and one for a server without.
        for base, key in ((url, ["--key", "fake-key"]), (keyless, [])):
            command = [f"{sys.prefix}/bin/jevcompat", "test", base.removesuffix("/v1"), *key]
            subprocess.run(
                [*command, "--json", tmp_path / "r.json"], check=True, capture_output=True
            )
            for result in json.loads((tmp_path / "r.json").read_text())["results"]:
                if result["level"] == "MUST":
                    met.setdefault(result["id"], set()).add(result["status"])
    assert len(met) > 30
    assert all(statuses - {"skip"} == {"pass"} for statuses in met.values()), met
