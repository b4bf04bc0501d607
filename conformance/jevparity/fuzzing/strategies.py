"""Fixtures at random: requests with replies, invalid replies, rule inputs and hook chains."""

from typing import Any

import msgspec
from hypothesis import strategies as st

from jevparity.cases.data.loading import MAX_INTEGER
from jevparity.cases.judging.deny_only import HUMANS, JUDGES
from jevparity.mock import answers
from jevparity.wire.limits import MAX_LEVELS, MAX_OPTIONS, MIN_LEVELS
from jevparity.wire.replies import HALF_STEP, outcomes

Json = dict[str, Any]

_AWKWARD_CHARACTERS = (
    "<>&'\"\\/+=`%$#{}[]:,. _-019AIaiz\x00\x08\t\n\r\x1b\x1f\x7f\x80\xa0\xdf\xe9\u0130\u0131"
    "\u0301\u200d\u2028\u2029\u212b\ud7ff\ue000\ufeff\uff5e\ufffd\uffff\U00010000\U0001f600"
)
_AWKWARD_NAMES = (
    *("__proto__", "constructor", "toJSON", "length", "type", "criteria", "questions", "state"),
    *("model", "0", "2", "10", "-1", "01", "1e3", "4294967295", "true", "null", "nil", ":key"),
    *("a/b", "$ref", "\\u003c", "${HOME}", "%s", "2027-01-04T00:00:00Z"),
)
_text = st.text(max_size=12) | st.text(_AWKWARD_CHARACTERS, max_size=6)
# Sampled, since `integers` seldom strays from its smallest values.
_few = st.sampled_from(range(1, 13))
_name = _text.filter(bool) | st.sampled_from(_AWKWARD_NAMES)


def _nested(leaves: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    def containers(inner: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
        return st.lists(inner, max_size=4) | st.dictionaries(_name, inner, max_size=4)

    return _text | containers(st.recursive(leaves, containers, max_leaves=6))


_scalar = st.none() | st.booleans() | _text
_structure = _nested(_scalar)
_state = _nested(
    _scalar
    | st.integers(-MAX_INTEGER, MAX_INTEGER)
    | st.floats(allow_nan=False, allow_infinity=False)
)


@st.composite
def _keys(draw: st.DrawFn, most: int) -> list[str]:
    """A few awkward names; and at times, plain ones up to any width."""
    names = draw(st.lists(_name, min_size=1, max_size=4, unique=True))
    width = draw(st.just(0) | _few | st.integers(0, most))
    return list(dict.fromkeys([*names, *(f"k{at * 37 % 256}" for at in range(width))]))[:most]


@st.composite
def _question(draw: st.DrawFn, structured: bool) -> Json:
    content = _text | _structure if structured else _text
    kind = draw(st.sampled_from(["noul", "choice", "score"]))
    question = {"type": kind, "instructions": draw(content)}
    if kind == "choice":
        names = draw(_keys(MAX_OPTIONS))
        described = {name: draw(content | st.none()) for name in names[:4]}
        question["criteria"] = described | dict.fromkeys(names[4:], "plain")
    elif kind == "score":
        question["criteria"] = draw(st.lists(content, min_size=MIN_LEVELS, max_size=MAX_LEVELS))
    elif draw(st.booleans()):
        question["criteria"] = {"true": draw(content), "false": draw(content)}
    return question


@st.composite
def _request(draw: st.DrawFn, structured: bool) -> Json:
    keys = draw(_keys(80))
    questions = {key: draw(_question(structured)) for key in keys[:3]}
    questions |= {key: {"type": "noul", "instructions": "plain"} for key in keys[3:]}
    model = draw(
        st.just("jev-latest") | st.from_regex(r"[a-z@][a-z0-9@/:._+-]{0,12}", fullmatch=True)
    )
    return {"model": model, "state": draw(_state), "questions": questions}


@st.composite
def _answer(draw: st.DrawFn, question: Json) -> Json:
    if question["instructions"] == "plain":
        return answers.valued(question, 0.5)
    count = 2 if question["type"] == "noul" else len(question["criteria"])
    drawn = draw(st.lists(st.integers(0, 100), min_size=min(count, 10), max_size=min(count, 10)))
    weights = [drawn[0] + 1, *drawn[1:], *[1] * (count - len(drawn))]
    answer = answers.weighted(question, weights)
    if question["type"] != "noul" and draw(st.booleans()):
        # As the service does it: each number rounded by itself, so that sums drift.
        shares = [weight / sum(weights) for weight in weights]
        answer["probabilities"] = {
            n: round(s, 2) for n, s in zip(outcomes(question), shares, strict=True)
        }
        if "score" in answer:
            answer["score"] = round(sum(level * share for level, share in enumerate(shares)), 2)
    return answer


def _respelt(value: Any, form: str) -> Any:
    if isinstance(value, dict):
        return {
            key: item if key == "legend" else _respelt(item, form) for key, item in value.items()
        }
    if isinstance(value, str):
        return value
    return msgspec.Raw(form.format(value=value, hundredths=round(value * 100)).encode())


_SPELLINGS = (
    "{value:g}",
    "{value:.2f}",
    "{value:.17f}",
    "{value:e}",
    "{value:.3E}",
    "{hundredths}e-2",
)


@st.composite
def requests(draw: st.DrawFn, structured: bool) -> Json:
    """A request, and a valid reply in some spelling."""
    request = draw(_request(structured))
    said = {key: draw(_answer(question)) for key, question in request["questions"].items()}
    form = draw(st.sampled_from(_SPELLINGS))
    spelt = {key: _respelt(answer, form) for key, answer in said.items()}
    response = answers.decision(spelt, input_tokens=draw(st.integers(0, 2**31 - 1)))
    # Any one ruling will do: each cause is charged to the requirement that it breaks.
    return {"requirement": "canonical.key-order", "request": request, "response": response}


@st.composite
def _plain_question(draw: st.DrawFn) -> Json:
    kind = draw(st.sampled_from(["noul", "choice", "score"]))
    names = [f"k{at}" for at in range(draw(_few | _few | st.integers(1, MAX_OPTIONS)))]
    levels = [*names, "top"][:MAX_LEVELS]
    criteria: Json = {"choice": {"criteria": dict.fromkeys(names)}, "score": {"criteria": levels}}
    question: Json = {"type": kind, "instructions": "plain"} | criteria.get(kind, {})
    return question


@st.composite
def invalid_replies(draw: st.DrawFn) -> Json:
    """A valid reply with one fault, just past what rounding explains or further."""
    questions = {f"q{at}": draw(_plain_question()) for at in range(draw(st.integers(1, 2)))}
    said = answers.arbitrary(draw(_few), questions)
    key = draw(st.sampled_from(sorted(questions)))
    answer, kind = said[key], questions[key]["type"]
    count = len(answer.get("probabilities", ()))
    numbers = [(answer, name) for name in ("noul", "score", "confidence") if name in answer]
    numbers += [(answer["probabilities"], name) for name in [*answer.get("probabilities", ())][-3:]]
    owner, name = draw(st.sampled_from(numbers))
    excess = draw(st.integers(1, 300)) / 100
    faults = ["missing", "mistyped", "negative", "too-high", "other-type"]
    faults += {"noul": [], "choice": ["sum", "never-offered"], "score": ["sum", "drift"]}[kind]
    match draw(st.sampled_from(faults)):
        case "missing":
            del said[key]
        case "mistyped":
            owner[name] = draw(st.sampled_from([str(owner[name]), None, True, [owner[name]], {}]))
        case "negative":
            owner[name] = -excess
        case "too-high":
            owner[name] = round(
                (count - 1 if owner is answer and name == "score" else 1) + excess, 2
            )
        case "other-type":
            answer["type"] = "score" if kind == "noul" else "noul"
        case "sum":
            top = max(answer["probabilities"], key=answer["probabilities"].get)
            answer["probabilities"][top] = round(
                answer["probabilities"][top] + HALF_STEP * count + excess + 0.01, 2
            )
        case "never-offered":
            answer["choice"] = draw(
                _name.filter(lambda other: other not in answer["probabilities"])
            )
        case _:
            slack = HALF_STEP * (1 + sum(range(count))) + 0.01
            answer["score"] = round(
                answer["score"] + draw(st.sampled_from([1, -1])) * (slack + excess), 2
            )
    request = {"model": "jev-latest", "state": "text", "questions": questions}
    return {"rejects": True, "request": request, "response": answers.decision(said)}


@st.composite
def rules(draw: st.DrawFn) -> Json:
    """One of the four rules, on numbers that often tie or sit on its threshold."""
    kind = draw(st.sampled_from(["one", "top_k", "at_least", "bands"]))
    names = draw(_keys(12 if kind == "bands" else 60))
    if kind == "bands":
        hundredths = st.integers(0, 300)
        ask_at, deny_at = sorted(draw(st.sets(hundredths, min_size=2, max_size=2)))
        near = hundredths | st.sampled_from([ask_at, deny_at, deny_at - 1])
        rule = {"kind": kind, "ask_at": ask_at / 100, "deny_at": deny_at / 100}
        return {"rule": rule, "values": {name: draw(near) / 100 for name in names}}
    choice = {"type": "choice", "criteria": dict.fromkeys(names)}
    weights = [draw(st.integers(0, 9)) + (at == 0) for at in range(len(names))]
    values = answers.weighted(choice, weights)["probabilities"]
    rule = {"kind": kind}
    if kind == "top_k":
        rule["k"] = draw(st.sampled_from(range(1, len(names) + 3)) | _few)
    if kind == "at_least":
        rule["threshold"] = draw(st.sampled_from([*values.values()]) | st.floats(0, 1))
    return {"rule": rule, "values": values}


@st.composite
def chains(draw: st.DrawFn) -> Json:
    """A judge among up to four other hooks, and a human."""
    chain = draw(
        st.lists(st.sampled_from(["allow", "deny", "ask", "rewrite"]), min_size=1, max_size=4)
    )
    chain.insert(draw(st.integers(0, len(chain))), "judge")
    human = draw(st.sampled_from(list(HUMANS)))
    via = "wait_for" if human == "absent" else draw(st.sampled_from(["wait_for", "resume"]))
    return {"chain": chain, "judge": draw(st.sampled_from(JUDGES)), "human": human, "via": via}
