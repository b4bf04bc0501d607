"""Base URLs as people write them, and the proxy that each gets."""

from unittest.mock import ANY

import httpx
import pytest

from jevjudge import ChatClient, create_classifier
from jevjudge.net.urls import proxy_for
from tests.judge.services import QUESTIONS, Service, completion, keeping_alive


@pytest.mark.parametrize(
    ("base_url", "path", "sent"),
    [
        ("https://example.test/v1//", "systemone", "/v1/systemone"),
        (" https://example.test/v1\n", "/run", "/v1/run"),
        ("https://example.test/v1/?a=1&to=x/", "systemone", "/v1/systemone?a=1&to=x/"),
        ("https://example.test?a=%2F#top", "run?b=2", "/run?a=%2F&b=2"),
        ("https://example.test/a%2Fb#top", "run", "/a%2Fb/run"),
    ],
)
def test_the_path_goes_before_the_query(base_url, path, sent):
    service = Service()
    create_classifier(base_url=base_url, path=path, transport=service).evaluate("s", QUESTIONS)
    assert str(service.requests[0].url) == f"https://example.test{sent}"


def test_a_chat_models_base_url_keeps_its_query_too():
    service = Service(completion("Hello."))
    ChatClient("https://example.test/v1?api-version=1", "m", transport=service).complete([])
    assert service.requests[0].url.raw_path == b"/v1/chat/completions?api-version=1"


@pytest.mark.parametrize(
    ("no_proxy", "url", "direct"),
    [
        ("example.test:8080", "http://example.test:8080", True),
        ("example.test:8080", "http://example.test:8081", False),
        ("other.test, example.test:443", "https://api.example.test", True),
        ("example.test:443", "http://example.test", False),
        ("example.test", "http://example.test:8080", True),
        ("[2001:db8::1]:81", "http://[2001:db8::1]:81", True),
        ("2001:db8::1", "http://[2001:db8::1]:81", True),
        ("other.test", "http://127.0.0.2", True),
    ],
)
def test_no_proxy_may_name_a_port(monkeypatch, no_proxy, url, direct):
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, "proxy.test:3128")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert (proxy_for(httpx.URL(url)) is None) == direct


def test_a_proxy_carries_the_request(evaluate, monkeypatch):
    with keeping_alive() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "other.test")
        url = f"http://example.test:{proxy.server_port}"
        evaluate(base_url=url)
    assert proxy.seen == [(ANY, f"{url}/systemone")]
