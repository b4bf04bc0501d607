"""Recordings run as fixtures and replay. The samples were recorded against the mock."""

import base64
import gzip
import json
from pathlib import Path

import pytest
import typesafe_sdk
import vcr
import yaml

from jevparity.cases.data.loading import load_fixtures, load_replies
from jevparity.errors import KitError
from tests.support import Run, write_files

SAMPLES = Path(__file__).parent / "samples"
KEY = "sk-fake-0123456789abcdef"
URL = "http://127.0.0.1/v1/systemone"
REQUEST = {
    "model": "jev-latest",
    "state": "text",
    "questions": {"q": {"type": "noul", "instructions": "Is it late?"}},
}
SENT = json.dumps(REQUEST)
REPLIED = (
    '{"model": "jev-1.13.0", "answers": {"q": {"type": "noul", "noul": 25e-2}},'
    ' "usage": {"input_tokens": 1, "output_tokens": 0}}'
)
GZIPPED = gzip.compress(REPLIED.encode())
IN_BASE64 = base64.b64encode(GZIPPED).decode()
GZIP = {"Content-Encoding": ["gzip"]}


def interaction(request=None, response=None):
    return {
        "request": {"method": "POST", "uri": URL, "body": SENT} | (request or {}),
        "response": response or {"status": {"code": 200}, "body": {"string": REPLIED}},
    }


def cassette(*interactions, key="interactions"):
    return yaml.safe_dump({key: list(interactions), "version": 1})


def har(content, sent=SENT):
    request = {"url": URL, "postData": {"mimeType": "application/json", "text": sent}}
    headers = [{"name": "content-encoding", "value": "gzip"}]
    response = {"status": 200, "headers": headers, "content": content}
    return json.dumps(
        {"log": {"version": "1.2", "entries": [{"request": request, "response": response}]}}
    )


def test_what_vcrpy_records_from_the_python_sdk_replays(jev_server, tmp_path):
    def calls():
        with typesafe_sdk.TypeSafeClient(api_key=KEY, base_url=jev_server.origin) as client:
            client.models.list()
            photo = typesafe_sdk.Image(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
            return [
                client.system_one(state, {"q": question}).answers
                for state, question in [
                    ("short", typesafe_sdk.Choice(criteria={"b": None, "a": "é"})),
                    ("long enough to be compressed " * 99, typesafe_sdk.Noul(instructions="Late?")),
                    (photo, typesafe_sdk.Box(instructions="The dog")),
                ]
            ]

    file = tmp_path / "sdk.yaml"
    jev_server.configure(jitter=1)
    with vcr.use_cassette(str(file)):
        recorded = calls()
    jev_server.configure(recordings=load_replies([file]))
    assert calls() == recorded
    library = load_fixtures([file])
    assert [fixture.name for fixture in library.fixtures] == ["sdk/2", "sdk/3"]
    assert "other traffic" in library.not_run["sdk.yaml: 1 exchange, number 1"]
    assert "an image" in library.not_run["sdk.yaml: 1 exchange, number 4"]


def test_the_samples_run_as_fixtures_and_no_key_reaches_a_report(tmp_path):
    run = Run(tmp_path, "--fixtures", SAMPLES, "-k", "own/")
    assert (run.status, len(run.cases("pass"))) == (0, 4)
    assert "decode.values" in run.requirements("pass")
    assert sum("compression off" in why for why in run.report["not_run"].values()) == 2
    assert [file for file in tmp_path.iterdir() if KEY in file.read_text("utf-8")] == []
    assert len(list(load_replies([SAMPLES]))) == 4


FORMS = {
    "vcrpy": {"a.yaml": cassette(interaction())},
    "vcrpy in JSON": {"a.json": json.dumps({"interactions": [interaction()]})},
    "vcrpy, gzipped": {
        "a.yml": cassette(interaction(None, {"headers": GZIP, "body": {"string": GZIPPED}}))
    },
    "vcrpy on old httpx": {
        "a.yaml": cassette(
            interaction(None, {"status_code": 200, "headers": GZIP, "content": REPLIED})
        )
    },
    "ruby": {
        "a.yml": cassette(
            interaction({"body": {"string": SENT}}, {"headers": GZIP, "body": {"string": GZIPPED}}),
            key="http_interactions",
        ).replace("!!binary", "!binary")
    },
    "betamax": {
        "a.json": json.dumps(
            {
                "http_interactions": [
                    interaction(None, {"headers": GZIP, "body": {"base64_string": IN_BASE64}})
                ]
            }
        )
    },
    "go-vcr": {
        "a.yaml": cassette(interaction({"uri": None, "url": URL}, {"code": 200, "body": REPLIED}))
    },
    "vcr-test": {
        "a.yaml": yaml.safe_dump([interaction(None, {"headers": GZIP, "body": IN_BASE64})])
    },
    "from Windows": {"a.yaml": "\ufeff" + cassette(interaction()).replace("\n", "\r\n")},
    "cloudflare": {
        "a.har": har(
            {"text": f'{{"result": {{"result": {REPLIED}}}}}'},
            json.dumps({"model": "jev-latest", "input": REQUEST}),
        )
    },
    "har": {"a.har": har({"text": REPLIED})},
    "har in base64": {"a.json": har({"text": IN_BASE64, "encoding": "base64"})},
    "har in chunks": {"a.har": har({"text": json.dumps([IN_BASE64]), "encoding": "base64"})},
    "pair": {"a.request.json": SENT, "a.response.json": REPLIED},
    "pair in a folder": {"a/request.json": SENT, "a/response.json": REPLIED},
    "pair, short": {"req_1.json": SENT, "res_1.json": REPLIED},
    "pair, camel": {"aRequest.json": SENT, "aResponse.json": REPLIED},
    "pair, plain": {"a.json": SENT, "a-response.json": REPLIED},
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_call(tmp_path, form):
    write_files(tmp_path, FORMS[form])
    for paths in ([tmp_path], [tmp_path / name for name in FORMS[form]]):
        library = load_fixtures(paths)
        [fixture] = library.fixtures
        assert (fixture.parsed()["request"], library.not_run) == (REQUEST, {})
        assert fixture.has_response
        assert b"25e-2" in fixture.text
        assert list(load_replies(paths)) == [(REQUEST, json.loads(REPLIED))]


def test_bodies_that_the_recorder_parsed_are_read(tmp_path):
    parsed = interaction({"parsed_body": REQUEST}, {"parsed_body": json.loads(REPLIED)})
    write_files(tmp_path, {"a.yaml": cassette(parsed, parsed)})
    assert list(load_replies([tmp_path])) == [(REQUEST, json.loads(REPLIED))] * 2


def test_a_bare_request_runs_and_has_nothing_to_replay(tmp_path):
    write_files(tmp_path, {"a.json": SENT})
    assert [fixture.has_response for fixture in load_fixtures([tmp_path]).fixtures] == [False]
    with pytest.raises(KitError, match="no response"):
        list(load_replies([tmp_path]))


def test_what_is_skipped_is_counted_by_its_cause(tmp_path):
    chat = interaction({"uri": "http://127.0.0.1/chat", "body": '{"messages": []}'})
    failed = interaction(None, {"status": {"code": 429}})
    numbered = interaction({"body": SENT.replace('"Is it late?"', "[1]")})
    files = {
        "a.yaml": cassette(chat, failed, interaction(), chat, numbered),
        "chart.yaml": "name: {{ a template }",
    }
    assert load_fixtures([write_files(tmp_path, files)]).not_run == {
        "chart.yaml": "another kind of file: a cassette has `interactions`",
        "a.yaml: 2 exchanges, from number 1": "other traffic, and not a System One request",
        "a.yaml: 1 exchange, number 2": "the call failed with status 429",
        "a.yaml: 1 exchange, number 5": "it cannot be a fixture: its questions hold a number, "
        "and numbers have no canonical spelling",
    }


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"headers": {"Authorization": [f"Bearer {KEY}"]}},
        {"headers": {"X-Api-Key": KEY}},
        {"headers": {"Cookie": f"language=en; id={KEY}"}},
        {"uri": f"http://127.0.0.1/?api_key={KEY}"},
        {"uri": f"http://me:{KEY}@127.0.0.1/"},
    ],
    ids=range(5),
)
def test_a_key_that_a_body_repeats_is_taken_out_of_the_fixture(tmp_path, elsewhere):
    sent = json.dumps(REQUEST | {"state": f"language\n{KEY}", "api_key": "another"})
    text = cassette(interaction({"body": sent}), interaction(elsewhere))
    fixture = load_fixtures([write_files(tmp_path, {"a.yaml": text})]).fixtures[0]
    assert fixture.parsed()["request"] == REQUEST | {"state": "language\n[redacted]"}


ALIASES = "".join(f"- &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.yaml", f"interactions:\n- request:\n\tkey: {KEY}", "not valid YAML, at line 3"),
        ("a.yaml", f"interactions:\n- request: !!int {KEY}", "not of the type"),
        ("a.yaml", "interactions:\n- request: \x00", "not valid YAML, at byte"),
        ("a.yaml", "interactions:\n- " + "[" * 5000, "not valid YAML.* nest"),
        ("a.yaml", f"x:\n- &a0 a\n{ALIASES}interactions: []", "aliases"),
        ("a.yaml", "interactions:\n- &a [*a]", "aliases"),
        ("a.yaml", "interactions:\n- !!python/object/apply:sys.exit [1]", "interaction 1 has no"),
        ("a.yaml", "interactions: []", "nothing was recorded"),
        ("a.yaml", cassette(interaction({"body": None})), "body was not recorded"),
        ("a.json", '{"interactions": [{"request": {"uri": "/", "n": 1e999}}]}', "out of range"),
        ("a.har", "{}", "not a HAR file"),
        ("a.har", har({"text": REPLIED})[:-5], "not valid JSON"),
        ("a.har", har({"text": "a", "encoding": "base64"}), "response holds no answers"),
        ("a.har", har({"text": 1}), "entry 1"),
    ],
    ids=range(14),
)
def test_a_recording_that_cannot_be_read_names_the_cause(tmp_path, name, text, said):
    with pytest.raises(KitError, match=said) as refusal:
        load_fixtures([write_files(tmp_path, {name: text})])
    assert name in str(refusal.value)
    assert KEY not in str(refusal.value)
