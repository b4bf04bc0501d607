"""Each gateway's route, model and context."""

from functools import partial

import pytest

import jevjudge
from jevjudge import Noul, create_classifier
from tests.judge.services import QUESTIONS, Service

CLOUDFLARE = partial(jevjudge.cloudflare, "my/account", "jev")


@pytest.mark.parametrize(
    ("make", "url", "model"),
    [
        (jevjudge.openrouter, "https://openrouter.ai/api/v1/systemone", "typesafe/jev-1.13"),
        (jevjudge.vercel, "https://ai-gateway.vercel.sh/typesafe/v1/systemone", "typesafe-ai/jev"),
        (CLOUDFLARE, "https://api.cloudflare.com/client/v4/accounts/my%2Faccount/ai/run", "jev"),
    ],
)
def test_a_gateways_route_and_model(make, url, model):
    service = Service()
    make(transport=service).evaluate("s", QUESTIONS)
    assert (str(service.requests[0].url), service.bodies[0]["model"]) == (url, model)


@pytest.mark.parametrize(("make", "requests"), [(create_classifier, 1), (CLOUDFLARE, 2)])
def test_cloudflare_has_a_smaller_context(make, requests):
    service = Service()
    make(transport=service).evaluate("s", {f"q{at}": Noul("word " * 1000) for at in range(45)})
    assert len(service.requests) == requests


@pytest.mark.parametrize(
    ("dialect", "make"),
    [
        ("openrouter", jevjudge.openrouter),
        ("vercel", jevjudge.vercel),
        ("cloudflare", partial(jevjudge.cloudflare, "mock", "jev-latest")),
    ],
)
def test_each_gateways_refusal_for_size_is_understood(jev_server, dialect, make):
    jev_server.configure(dialect=dialect)
    classifier = make(base_url=jev_server.url, context_tokens=200_000)
    questions = {f"q{at}": Noul("word " * 1000) for at in range(70)}
    assert list(classifier.evaluate("s", questions).answers) == list(questions)
    with pytest.raises(jevjudge.TooLargeError):
        classifier.evaluate("word " * 40_000, QUESTIONS)
