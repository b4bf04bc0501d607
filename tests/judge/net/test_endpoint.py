"""Retries, waits and request ids."""

import httpx
import pytest

import jevjudge
from jevjudge.net.endpoint import MAX_RETRY_WAIT
from jevparity.mock.messages import Reply
from tests.judge.services import Service, edited


def test_it_gives_up_when_told_to_wait_past_its_cap(evaluate, jev_server):
    jev_server.script(Reply(429, headers={"Retry-After": str(MAX_RETRY_WAIT + 1)}))
    with pytest.raises(jevjudge.StatusError) as raised:
        evaluate()
    assert (raised.value.retry_after, len(jev_server.requests)) == (MAX_RETRY_WAIT + 1, 1)


def test_the_request_id_is_on_the_decision_the_metric_and_each_kind_of_error(evaluate):
    named, metrics = {"x-typesafe-request-id": "req-7"}, []
    service = Service(edited(lambda _: None, headers=named))
    assert evaluate(transport=service, on_metric=metrics.append).request_id == "req-7"
    assert metrics[0].request_id == "req-7"
    for status, body in [
        (404, ""),
        (401, ""),
        (200, "<html>"),
        (200, "{}"),
        (200, '{"error":"no"}'),
    ]:
        with pytest.raises(jevjudge.ClassifierError, match=r"\(request req-7\)$") as raised:
            evaluate(transport=Service(httpx.Response(status, text=body, headers=named)))
        assert raised.value.request_id == "req-7"
