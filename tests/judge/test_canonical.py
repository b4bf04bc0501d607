"""The canonical form holds on every path to the wire."""

import json
from functools import partial

import httpx
import pytest

import jevjudge
from jevjudge import Noul, canonical_json
from tests.judge.services import Service

CANONICAL = (
    b'"questions":{"a":{"instructions":"A?","type":"noul"},"b":{"instructions":"B?","type":"noul"}}'
)
STATE = {"z": {"state": 0, "questions": {"y": 1, "x": 2}}, "a": 0}


def unsorted(body):
    return body | {"questions": dict(reversed(body["questions"].items()))}


@pytest.mark.parametrize(
    "options",
    [
        {"request_params": {"top": 1}},
        {"body_transform": unsorted},
        {"body_transform": lambda body: {"outer": {"inner": unsorted(body)}}},
        {"body_transform": lambda body: {"job": [body]}},
        {"make": partial(jevjudge.cloudflare, "me", "jev")},
    ],
)
def test_questions_are_sorted_and_the_state_is_not(evaluate, options):
    service = Service(httpx.Response(503, headers={"retry-after": "0"}))
    with pytest.raises(jevjudge.StatusError):
        evaluate(STATE, {"b": Noul("B?"), "a": Noul("A?")}, transport=service, **options)
    [body] = {request.content for request in service.requests}
    assert CANONICAL in body
    assert json.dumps(STATE, separators=(",", ":")).encode() in body


def test_keys_that_are_numbers_sort_as_text():
    assert canonical_json([{2: "b", 10: "a"}]) == b'[{"10":"a","2":"b"}]'
