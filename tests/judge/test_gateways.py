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
