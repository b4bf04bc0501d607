import pytest

from jevparity.cases.framework.checks import check_decision, check_refused
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import plain_answers, score
from jevparity.cases.framework.request_checks import (
    canonical_breaches,
    check_envelope,
    check_model_and_questions,
    check_state,
)
from jevparity.cases.framework.secret_checks import check_not_disclosed
from jevparity.cases.framework.trace import SdkResult, ToolRun, Trace
from jevparity.mock import answers
from jevparity.mock.messages import Request
from jevparity.protocol.replies import Decision, Error

REPLY = answers.decision(plain_answers({"s": score(2)}))
SECRET = "canary0123456789abcdef0123"


def result(ok=None, error=None, log=""):
    return SdkResult(ok, error, (), log, 0, 0, Trace())


def decision(usage=None, **members):
    said = {"s": REPLY["answers"]["s"] | members}
    return result(Decision(REPLY["model"], said, REPLY["usage"] | (usage or {})))


def request(body=b"{}", path="/token/v1/systemone", media_type="application/json"):
    return Request("POST", path, {"content-type": media_type}, body)


@pytest.mark.parametrize("kind", ["sdk", "stray"])
def test_a_refusal_counts_whatever_its_class(kind):
    check_refused(result(error=Error(kind, "no")), "accepted")
    with pytest.raises(Breach, match="accepted"):
        check_refused(decision(), "accepted")


def test_a_decision_may_drop_its_legend_or_list_it_and_may_default_its_cost_to_zero():
    for fine in (
        decision(legend=None),
        decision(legend=["level 00", "level 01"]),
        decision({"cost": 0}),
    ):
        check_decision(fine, REPLY)


@pytest.mark.parametrize(
    ("wrong", "since"),
    [(decision(score=0), 1), (decision({"cost": 1}), 1), (decision(legend={"0": "x"}), 2)],
)
def test_it_may_not_differ_otherwise(wrong, since):
    with pytest.raises(Breach) as raised:
        check_decision(wrong, REPLY)
    assert raised.value.since == since


@pytest.mark.parametrize(
    "wrong",
    [
        request(path="/token/v1//systemone"),
        request(path="/token/v1/systemone?key=x"),
        request(media_type="application/json; charset=latin-1"),
    ],
)
def test_the_envelope_is_exact(wrong):
    check_envelope(request(media_type="application/json; charset=UTF-8"))
    with pytest.raises(Breach):
        check_envelope(wrong)


def test_a_fraction_may_be_respelt_and_an_integer_may_not():
    check_state(request(b'{"state":[1E-1,2]}'), [0.1, 2.0])
    with pytest.raises(Breach, match="an integer was written as a fraction"):
        check_state(request(b'{"state":[0.0]}'), [0])


@pytest.mark.parametrize(
    ("body", "wrapper", "broken"),
    [
        (b'{"state":{"b":1, "a":2},"questions":{"a":"<"},"model":"m"}', None, []),
        (b'{"model":"m","questions":{"b":"","a":""}}', None, ["canonical.key-order"]),
        (b'{"model":"m","input":{"questions":{"a":"\\u003c"}}}', "input", ["canonical.unescaped"]),
        (b'{"model":"m","questions":{"b":1.0,"a":1}}', None, []),
    ],
)
def test_only_the_model_and_the_questions_must_be_canonical(body, wrapper, broken):
    assert [b.requirement for b in canonical_breaches(request(body), wrapper)] == broken


def test_a_part_of_a_secret_is_a_leak_unless_an_http_library_logs_it():
    check_not_disclosed(
        result(log=f"DEBUG:httpcore.http11:{SECRET}\nends in {SECRET[-4:]}"), SECRET
    )
    with pytest.raises(Breach, match="in the log"):
        check_not_disclosed(result(log=f"DEBUG:acme:{SECRET[8:22]}"), SECRET)


def test_a_boolean_is_no_number_in_questions_or_in_a_tools_arguments():
    body = b'{"model":"m","questions":{"q":{"instructions":[1]}}}'
    with pytest.raises(Breach, match="not those given"):
        check_model_and_questions(
            Request("POST", "/", {}, body), "m", {"q": {"instructions": [True]}}
        )
    assert ToolRun("shell", [0, 1.0]).is_of("shell", [0, 1])
    assert not ToolRun("shell", [0]).is_of("shell", [False])
