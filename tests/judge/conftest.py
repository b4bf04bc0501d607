import asyncio

import pytest

from jevjudge import create_classifier
from tests.judge.services import QUESTIONS


@pytest.fixture(params=["sync", "async"])
def mode(request):
    return request.param


@pytest.fixture
def evaluate(mode, jev_server):
    """One evaluate by a new classifier, in each mode. It asks the mock unless told otherwise."""

    def call(state="text", questions=QUESTIONS, make=create_classifier, **options):
        if "transport" not in options:
            options.setdefault("base_url", jev_server.url)
        classifier = make(**options)
        if mode == "sync":
            return classifier.evaluate(state, questions)
        return asyncio.run(classifier.aevaluate(state, questions))

    return call
