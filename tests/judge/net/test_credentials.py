"""Where a key may go, and that no echo of it comes back."""

import base64
import json
import logging
import traceback
from functools import partial

import httpx
import pytest

import jevjudge
from jevjudge import ChatClient, create_classifier
from jevparity.mock.messages import Reply
from tests.judge.services import KEY, QUESTIONS, Service, decided


@pytest.mark.parametrize(
    "echo", [KEY, KEY[:14], KEY.replace("/", "\\/"), KEY.replace("/", "%2F").replace("+", "%2B")]
)
def test_an_echoed_key_reaches_no_error_repr_or_log(
    evaluate, jev_server, monkeypatch, caplog, echo
):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    caplog.set_level(logging.DEBUG, "jevjudge")
    jev_server.script(Reply(400, f"bad token {echo}!".encode(), {"X-Echo": echo}))
    with pytest.raises(jevjudge.StatusError, match=r"bad token \[redacted\]!") as raised:
        evaluate()
    said = "".join(traceback.format_exception(raised.value)) + caplog.text
    assert "01234" not in said + repr(create_classifier(headers={"X-Token": KEY}))


def test_a_key_echoed_as_the_model_reaches_no_metric(evaluate, jev_server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    jev_server.script(Reply(200, json.dumps(evaluate().to_wire() | {"model": KEY}).encode()))
    metrics = []
    assert KEY not in repr([evaluate(on_metric=metrics.append), metrics])


def classify(make, **options):
    make(**options).evaluate("s", QUESTIONS)


def chat(base_url="https://api.openai.com/v1", **options):
    ChatClient(base_url, "m", **options).complete([])


CALLERS = {
    "TYPESAFE_API_KEY": (partial(classify, create_classifier), "api.typesafe.ai"),
    "OPENAI_API_KEY": (chat, "api.openai.com"),
    "OPENROUTER_API_KEY": (partial(classify, jevjudge.openrouter), "openrouter.ai"),
    "AI_GATEWAY_API_KEY": (partial(classify, jevjudge.vercel), "ai-gateway.vercel.sh"),
    "CLOUDFLARE_API_TOKEN": (
        partial(classify, partial(jevjudge.cloudflare, "me", "jev")),
        "api.cloudflare.com",
    ),
}


def refused(monkeypatch, variable, status=401, **options):
    """The Authorization header of a call that an injected transport refuses, and the error."""
    monkeypatch.setenv(variable, KEY)
    service = Service(httpx.Response(status))
    with pytest.raises(jevjudge.StatusError) as raised:
        CALLERS[variable][0](transport=service, **options)
    return service.requests[0].headers.get("authorization"), str(raised.value)


@pytest.mark.parametrize("variable", CALLERS)
def test_a_default_key_goes_to_its_own_service_and_to_loopback(monkeypatch, variable):
    own = CALLERS[variable][1]
    urls = [
        f"https://{own.upper()}:443/x",
        "http://localhost:1",
        "http://127.0.0.9",
        "http://[::1]",
    ]
    for options in [{}, *({"base_url": url} for url in urls)]:
        header, message = refused(monkeypatch, variable, **options)
        assert header == f"Bearer {KEY}", options
        assert message.endswith(f"check the key in {variable}")


@pytest.mark.parametrize("variable", CALLERS)
def test_it_is_withheld_from_any_other_place_and_the_error_says_so(monkeypatch, variable):
    own = CALLERS[variable][1]
    urls = [
        *(f"http://{own}", f"https://{own}:8443", f"https://{own}.example.test", f"https://x{own}"),
        *(f"https://example.test/{own}", "http://localhost.example.test", "http://127.0.0.1.test"),
        *(f"https://{host}" for _, host in CALLERS.values() if host != own),
    ]
    for url in urls:
        for status in (401, 404):
            header, message = refused(monkeypatch, variable, status, base_url=url)
            assert header is None, url
            assert f"{variable} was withheld" in message


@pytest.mark.parametrize("variable", CALLERS)
def test_a_key_that_the_user_names_goes_anywhere(monkeypatch, variable):
    options = {"base_url": "http://example.test", "api_key_env": variable}
    assert refused(monkeypatch, variable, **options)[0] == f"Bearer {KEY}"


def test_secrets_in_a_query_or_a_clients_headers_are_masked_too():
    service = Service(httpx.Response(400, text="query-secret, client-secret, version 1"))
    client = httpx.Client(transport=service, headers={"x-token": "Token client-secret"})
    url = "https://example.test?key=query-secret&version=1"
    with pytest.raises(jevjudge.StatusError, match=r"'\[redacted\], \[redacted\], version 1'"):
        create_classifier(base_url=url, transport=client).evaluate("s", QUESTIONS)


def test_no_free_text_of_a_wrapped_reply_carries_the_key(evaluate, monkeypatch):
    def echo(request):
        said = decided(request.content) | {"model": KEY}
        said["answers"]["mood"]["legend"] = {"0": KEY, "1": "hi"}
        return httpx.Response(200, json={"result": said}, headers={"x-request-id": KEY})

    monkeypatch.setenv("CLOUDFLARE_API_TOKEN", KEY)
    decision = evaluate(make=partial(jevjudge.cloudflare, "me", "jev"), transport=Service(echo))
    assert KEY not in repr(decision)


@pytest.mark.parametrize("before", ["", "Bearer ", "key: "])
def test_an_echo_in_base64_is_masked(evaluate, monkeypatch, before):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    echo = base64.b64encode(f"{before}{KEY}".encode()).decode()
    with pytest.raises(jevjudge.StatusError, match="redacted") as raised:
        evaluate(transport=Service(httpx.Response(400, text=echo)))
    assert echo[16:24] not in str(raised.value)
