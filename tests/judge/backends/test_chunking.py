"""The estimate plans the requests, and the service has the last word."""

import httpx
import pytest

import jevjudge
from jevjudge import Choice, Noul, canonical_json, create_classifier
from jevjudge.backends.chunking import estimate_tokens
from tests.judge.services import QUESTIONS, Service, normally


def test_a_roster_of_2000_and_500_questions_just_work(evaluate, jev_server):
    roster = [{"name": f"tool-{at}", "description": "Does a thing. " * 9} for at in range(2000)]
    questions = {"pick": jevjudge.choice_over(roster)} | {
        f"q{at}": Noul(f"{at} " + "so " * 200) for at in range(500)
    }
    decision = evaluate(questions=questions)
    assert list(decision.answers) == list(questions)
    assert len(decision.choice("pick").probabilities) == 2000
    assert not decision.calibrated
    assert {request.reply.status for request in jev_server.requests} == {200}


def taking(most_bytes):
    """A service whose tokenizer is nothing like the estimate."""

    def reply(request):
        if len(request.content) <= most_bytes:
            return normally(request)
        return httpx.Response(400, json={"detail": {"error_type": "max_tokens_exceeded"}})

    return Service(reply)


def asked(service, state, questions):
    return create_classifier(transport=service).evaluate(state, questions)


@pytest.mark.parametrize(
    ("value", "fewest", "most"),
    [
        ("The customer reported that their parcel arrived damaged, again. " * 50, 5, 7),
        ([{"name": "report", "status": "shipped", "count": 3}] * 50, 2.2, 3.5),
        ("0123456789" * 50, 0.95, 1.05),
        ("語" * 500, 2.9, 3.1),
    ],
    ids=["prose", "json", "digits", "cjk"],
)
def test_the_estimate_is_near_the_published_bytes_for_a_token(value, fewest, most):
    assert fewest < len(canonical_json(value)) / estimate_tokens(value) < most


@pytest.mark.parametrize(
    "state", ["Some ordinary words. " * 5000, "word " * 200_000], ids=["105kB", "long-context"]
)
def test_a_large_state_that_the_service_takes_goes_in_one_request(state):
    service = Service()
    asked(service, state, QUESTIONS)
    assert [body["state"] for body in service.bodies] == [state]


def test_dense_questions_are_split_before_any_is_refused():
    service = taking(64_000)
    asked(service, "s", {f"q{at}": Noul("7" * 1000) for at in range(80)})
    assert [len(request.content) < 64_000 for request in service.requests] == [True, True]


def test_what_the_service_refuses_is_split_again(evaluate):
    service, questions = taking(2000), {f"q{at}": Noul("word " * 100) for at in range(20)}
    decision = evaluate("s", questions, transport=service)
    answered = sum(len(request.content) <= 2000 for request in service.requests)
    assert list(decision.answers) == list(questions)
    assert (decision.usage.input_tokens, decision.calibrated) == (10 * answered, True)


@pytest.mark.parametrize("count", [3, 40, 300])
def test_a_choice_that_it_refuses_is_decided_in_heats(count):
    options = {f"o{at:03}": "word " * 100 for at in range(count)}
    decision = asked(taking(1400), "s", {"pick": Choice("Which?", options)})
    answer = decision.choice("pick")
    assert (answer.choice, list(answer.probabilities)) == (max(options), list(options))
    assert not decision.calibrated


@pytest.mark.parametrize("words", [1000, 40_000])
def test_a_state_that_it_refuses_is_an_error_after_a_few_requests(words):
    service = taking(2000)
    questions = {f"q{at}": Choice("Which?", dict.fromkeys(map(str, range(200)))) for at in range(8)}
    with pytest.raises(jevjudge.TooLargeError, match=r"'q0.* and the state do not fit") as raised:
        asked(service, "word " * words, questions)
    assert raised.value.status == 400
    assert len(service.requests) < 25


def test_a_hopeless_state_is_not_sent():
    service = Service()
    with pytest.raises(jevjudge.InvalidRequestError, match="over 600,000 tokens"):
        asked(service, "7" * 700_000, QUESTIONS)
    assert not service.requests
