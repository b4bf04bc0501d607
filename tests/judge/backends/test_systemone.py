"""The caller's inputs stay as they were, and a request that cannot be taken says so."""

import copy
import json
import math

import httpx
import pytest

import jevjudge
from jevjudge import Noul, create_classifier
from tests.judge.services import Service


def test_a_transform_that_edits_in_place_changes_nothing_of_the_callers(evaluate):
    def scribble(body):
        body["state"]["log"].append("seen")
        body["questions"]["q"]["instructions"]["ask"] = "Other?"
        body["tags"].append("mine")

    inputs = {
        "state": {"log": []},
        "questions": {"q": Noul({"ask": "So?"})},
        "request_params": {"tags": []},
    }
    before, service = copy.deepcopy(inputs), Service()
    evaluate(**inputs, body_transform=scribble, transport=service)
    assert inputs == before
    assert service.bodies[0]["state"] == {"log": ["seen"]}


def test_a_transform_must_give_a_body(evaluate):
    with pytest.raises(jevjudge.ConfigurationError, match="gave str"):
        evaluate(body_transform=json.dumps)


def test_a_400_for_a_state_nested_too_deep_is_the_requests_fault(evaluate):
    with pytest.raises(jevjudge.RejectedError, match="more than 64 deep"):
        evaluate(json.loads("[" * 64 + "]" * 64), transport=Service(httpx.Response(400)))


@pytest.mark.parametrize("last", ["\ud800", [math.nan]])
def test_nothing_is_sent_if_the_last_part_cannot_be(last):
    service = Service()
    questions = {f"q{at}": Noul("word " * 1000) for at in range(100)} | {"last": Noul(last)}
    with pytest.raises(jevjudge.InvalidRequestError):
        create_classifier(transport=service).evaluate("s", questions)
    assert not service.requests
