"""The verifier, the router and the skill hint: what they refuse to be, and what they log."""

import pytest

from jevjudge import (
    AgentRouter,
    Attempt,
    Choice,
    ConfigurationError,
    EachItem,
    Noul,
    Route,
    SkillRelevance,
    ToolGuard,
    Verified,
    at_least,
    judge,
    one,
    top_k,
    tree,
)
from tests.judge.stand_ins import answering, saying

DONE = {"done": Noul("Done?")}
TEAM = {"coder": "Writes code", "writer": "Writes prose"}


@pytest.mark.parametrize(
    ("verifier", "said"),
    [
        (judge(ask=DONE, rule=one()), "probability 0"),
        (judge(ask=DONE, rule=top_k(1)), "probability 0"),
        (judge(ask=DONE, rule=top_k(5)), "probability 0"),
        (judge(ask=DONE, rule=at_least(0)), "probability 0"),
        (tree(judge(ask=DONE, rule=one())), "a tree"),
        (judge(ask={"a": Choice("Done?", {"yes": "", "no": ""})}, rule=at_least(0.4)), "nouls"),
        (judge(ask=DONE | {"a": EachItem("Used?")}, rule=at_least(0.7)), "no items"),
    ],
)
def test_a_verifier_that_would_not_follow_the_classifier_is_refused(verifier, said):
    with pytest.raises(ConfigurationError, match=said):
        verifier.as_verify(saying(0))


@pytest.mark.parametrize(
    ("status", "answer", "accepted"), [(503, "a", True), (413, "a", False), (503, "\ud800", False)]
)
def test_a_verifier_that_fails_open_accepts_only_in_an_outage(status, answer, accepted, caplog):
    reason = Verified(answering(status), fail_closed=False)(Attempt("task", answer))
    assert (reason is None) == accepted == ("accepted unverified" in caplog.text)
    assert Verified(answering(status))(Attempt("task", answer)) is not None


def test_a_wrong_key_is_logged_by_the_router_and_the_hint(caplog):
    assert AgentRouter(answering(401), TEAM)("task") == Route(None, {})
    assert SkillRelevance(answering(401), TEAM)([{"role": "user", "content": "task"}]) is None
    logged = [(record.name, "AuthenticationError" in record.message) for record in caplog.records]
    assert logged == [("jevjudge", True)] * 2


def choosing(*options):
    return judge(ask={"who": Choice("Who?", dict.fromkeys(options))}, rule=one())


def test_a_router_whose_option_misspells_an_agent_is_refused():
    with pytest.raises(ConfigurationError, match="'codr': is 'coder' meant"):
        choosing("codr", "writer").as_route(saying(0), TEAM)
    assert choosing("coder", "writer", "nobody").as_route(answering(503), TEAM)("t").agent is None


def test_a_misspelt_or_mistyped_option_is_named():
    with pytest.raises(TypeError, match="fail_close"):
        ToolGuard(saying(0), fail_close=False)
    with pytest.raises(ConfigurationError, match="fail_closed"):
        ToolGuard(saying(0), fail_closed=None)
