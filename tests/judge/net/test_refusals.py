"""A refusal keeps its cause, and says whether the request itself was to blame."""

import httpx
import pytest

import jevjudge
from jevjudge import Noul, create_classifier
from tests.judge.services import Service


def error_for(status, body=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    service = Service(httpx.Response(status, json=body, headers=headers))
    with pytest.raises(jevjudge.ClassifierError) as raised:
        create_classifier(transport=service, retries=0).evaluate("s", {"q": Noul("So?")})
    return raised.value


def cloudflare(message, code=5006):
    return {"success": False, "errors": [{"code": code, "message": message}], "result": None}


def openrouter(message, code):
    return {"error": {"message": message, "code": code}}


@pytest.mark.parametrize(
    ("status", "body", "kind", "cause"),
    [
        (400, {"detail": {"error_type": "max_tokens_exceeded"}}, "TooLargeError", "max_tokens"),
        (400, openrouter("Too much", "context_length_exceeded"), "TooLargeError", "Too much"),
        (400, openrouter("the state passes 32000 tokens", 400), "TooLargeError", "32000"),
        (413, None, "TooLargeError", "413"),
        (422, {"detail": [{"msg": "Field required"}]}, "RejectedError", "Field required"),
        (400, {"detail": "Unknown model"}, "StatusError", "Unknown model"),
        (429, openrouter("Over 9000 tokens a minute", 429), "StatusError", "a minute"),
        (403, openrouter("Your input was flagged", 403), "RejectedError", "was flagged"),
        (403, openrouter("Spending limit reached", 403), "AuthenticationError", "Spending limit"),
        (403, {"detail": {"error_type": "authentication_error"}}, "AuthenticationError", "the key"),
        (200, cloudflare("No capacity"), "InvalidReplyError", "No capacity"),
        (200, {"result": cloudflare("No capacity")}, "InvalidReplyError", "No capacity"),
        (200, cloudflare("Over the context window"), "TooLargeError", "context window"),
        (200, openrouter("Over 9000 tokens a minute", 429), "InvalidReplyError", "a minute"),
        (
            200,
            {"answers": {"q": {"type": "refusal", "refusal": "I must not"}}},
            "UnfinishedReplyError",
            "I must not",
        ),
    ],
)
def test_a_refusal_has_its_kind_and_its_cause(status, body, kind, cause):
    error = error_for(status, body)
    assert (type(error).__name__, cause in str(error)) == (kind, True)


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize("spelling", ["ZmFrZS9rZXk=", "sk-ab***wxyz"])
def test_a_key_in_a_spelling_of_the_servers_own_is_not_quoted(status, spelling):
    assert spelling not in str(error_for(status, openrouter(f"Bad key {spelling}", status)))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry_after_ms": "1500"}, 1.5),
        ({"retry_after_ms": "2.5", "retry_after": "9"}, 0.0025),
        ({"retry_after_ms": "soon", "retry_after": "9"}, 9),
        ({"retry_after_ms": "-1"}, None),
        ({"retry_after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
    ],
)
def test_a_wait_in_milliseconds_is_preferred(headers, seconds):
    assert error_for(429, **headers).retry_after == seconds
