"""Fixtures at random: requests with replies, invalid replies, rule inputs, hook chains, stories.

Hypothesis validates each new strategy, which costs more than a draw. So those that are drawn from
often are built once, outside the functions.
"""

from collections.abc import Mapping
from functools import cache
from typing import TypeAlias

import msgspec
from hypothesis import strategies as st

from jevparity.cases.data.loading import MAX_INTEGER
from jevparity.cases.framework.questions import Questions, choice, noul, score
from jevparity.cases.judging.deny_only import HUMANS, JUDGES
from jevparity.cases.judging.story import MOST_RUNS, MOST_TURNS
from jevparity.fuzzing.kinds import Kind
from jevparity.mock import answers
from jevparity.wire.json_data import Json, JsonObject, members, number
from jevparity.wire.limits import MAX_LEVELS, MAX_OPTIONS, MIN_LEVELS
from jevparity.wire.replies import HALF_STEP, outcomes

Entry: TypeAlias = Mapping[str, object]
"""A fixture, ready for msgspec to encode."""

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


def _nested(leaves: st.SearchStrategy[Json]) -> st.SearchStrategy[Json]:
    def containers(inner: st.SearchStrategy[Json]) -> st.SearchStrategy[Json]:
        return st.lists(inner, max_size=4) | st.dictionaries(_name, inner, max_size=4)

    return _text | containers(st.recursive(leaves, containers, max_leaves=6))


_scalar = st.none() | st.booleans() | _text
_structure = _nested(_scalar)
_state = _nested(
    _scalar
    | st.integers(-MAX_INTEGER, MAX_INTEGER)
    | st.floats(allow_nan=False, allow_infinity=False)
)
_yes_or_no = st.booleans()
_few_names = st.lists(_name, min_size=1, max_size=4, unique=True)


@cache
def _keys(most: int) -> st.SearchStrategy[list[str]]:
    """A few awkward names; and at times, plain ones up to any width."""

    def widened(names: list[str], width: int) -> list[str]:
        return list(dict.fromkeys([*names, *(f"k{at * 37 % 256}" for at in range(width))]))[:most]

    return st.builds(widened, _few_names, st.just(0) | _few | st.integers(0, most))


@cache
def _questions(structured: bool) -> st.SearchStrategy[Questions]:
    content = _text | _structure if structured else _text
    description = content | st.none()
    levels = st.lists(content, min_size=MIN_LEVELS, max_size=MAX_LEVELS)
    kinds = st.sampled_from(["noul", "choice", "score"])

    def question(draw: st.DrawFn) -> JsonObject:
        kind = draw(kinds)
        asked: dict[str, Json] = {"type": kind, "instructions": draw(content)}
        if kind == "choice":
            names = draw(_keys(MAX_OPTIONS))
            described = {name: draw(description) for name in names[:4]}
            asked["criteria"] = {**described, **dict.fromkeys(names[4:], "plain")}
        elif kind == "score":
            asked["criteria"] = draw(levels)
        elif draw(_yes_or_no):
            asked["criteria"] = {"true": draw(content), "false": draw(content)}
        return asked

    one_question = st.composite(question)()

    @st.composite
    def questions(draw: st.DrawFn) -> Questions:
        keys = draw(_keys(80))
        drawn = {key: draw(one_question) for key in keys[:3]}
        return drawn | dict.fromkeys(keys[3:], noul("plain"))

    return questions()


_model = st.just("jev-latest") | st.from_regex(r"[a-z@][a-z0-9@/:._+-]{0,12}", fullmatch=True)
_weight = st.integers(0, 100)


def _answer(draw: st.DrawFn, question: JsonObject) -> JsonObject:
    if question["instructions"] == "plain":
        return answers.valued(question, 0.5)
    count = 2 if question["type"] == "noul" else len(outcomes(question))
    drawn = [draw(_weight) for _ in range(min(count, 10))]
    weights = [drawn[0] + 1, *drawn[1:], *[1] * (count - len(drawn))]
    answer = answers.weighted(question, weights)
    if question["type"] != "noul" and draw(_yes_or_no):
        # As the service does it: each number rounded by itself, so that sums drift.
        shares = [weight / sum(weights) for weight in weights]
        answer["probabilities"] = {
            n: round(s, 2) for n, s in zip(outcomes(question), shares, strict=True)
        }
        if "score" in answer:
            answer["score"] = round(sum(level * share for level, share in enumerate(shares)), 2)
    return answer


def _respelt(value: object, form: str) -> object:
    """With each number as raw JSON text in this form."""
    if isinstance(value, dict):
        return {
            key: item if key == "legend" else _respelt(item, form) for key, item in value.items()
        }
    if (found := number(value)) is None:
        return value
    return msgspec.Raw(form.format(value=found, hundredths=round(found * 100)).encode())


_spelling = st.sampled_from(
    ["{value:g}", "{value:.2f}", "{value:.17f}", "{value:e}", "{value:.3E}", "{hundredths}e-2"]
)
_token_count = st.integers(0, 2**31 - 1)


@st.composite
def requests(draw: st.DrawFn, structured: bool) -> Entry:
    """A request, and a valid reply in some spelling."""
    questions = draw(_questions(structured))
    request = {"model": draw(_model), "state": draw(_state), "questions": questions}
    said = {key: _answer(draw, question) for key, question in questions.items()}
    form = draw(_spelling)
    spelt = {key: _respelt(answer, form) for key, answer in said.items()}
    response = {
        **answers.decision({}, input_tokens=draw(_token_count)),
        "answers": spelt,
    }
    # Any one ruling will do: each cause is charged to the requirement that it breaks.
    return {"requirement": "canonical.key-order", "request": request, "response": response}


_width = _few | _few | st.integers(1, MAX_OPTIONS)


def _plain_question(draw: st.DrawFn) -> JsonObject:
    names = [f"k{at}" for at in range(draw(_width))]
    levels = min(len(names) + 1, MAX_LEVELS)
    return draw(st.sampled_from([noul(), choice(names), score(levels)]))


@st.composite
def invalid_replies(draw: st.DrawFn) -> Entry:
    """A valid reply with one fault, just past what rounding explains or further."""
    questions = {f"q{at}": _plain_question(draw) for at in range(draw(st.integers(1, 2)))}
    said: dict[str, JsonObject] = dict(answers.arbitrary(draw(_few), questions))
    key = draw(st.sampled_from(sorted(questions)))
    answer = members(said.pop(key))
    if spoilt := draw(st.none() | _bad_number(answer) | _bad_shape(answer)):
        said[key] = spoilt
    request = {"model": "jev-latest", "state": "text", "questions": questions}
    return {"rejects": True, "request": request, "response": answers.decision(said)}


_excess = st.integers(1, 300).map(lambda hundredths: hundredths / 100)


@st.composite
def _bad_number(draw: st.DrawFn, answer: JsonObject) -> JsonObject:
    """The answer with one of its numbers mistyped or out of range."""
    shares = members(answer.get("probabilities"))
    own = [name for name in ("noul", "score", "confidence") if name in answer]
    name = draw(st.sampled_from([*own, *list(shares)[-3:]]))
    right = answer[name] if name in own else shares[name]
    highest = len(shares) - 1 if name == "score" else 1
    excess = draw(_excess)
    wrongs: list[Json] = [-excess, round(highest + excess, 2), str(right), None, True, [right], {}]
    wrong = draw(st.sampled_from(wrongs))
    if name in own:
        return {**answer, name: wrong}
    return {**answer, "probabilities": {**shares, name: wrong}}


@st.composite
def _bad_shape(draw: st.DrawFn, answer: JsonObject) -> JsonObject:
    """The answer with a part that contradicts its question, or its other parts."""
    faults: list[JsonObject] = [{"type": "score" if answer["type"] == "noul" else "noul"}]
    shares = {name: number(p) or 0 for name, p in members(answer.get("probabilities")).items()}
    excess = draw(_excess)
    if shares:
        top = max(shares, key=shares.__getitem__)
        too_much = shares[top] + HALF_STEP * len(shares) + 0.01 + excess
        faults.append({"probabilities": {**shares, top: round(too_much, 2)}})
    if answer["type"] == "choice":
        faults.append({"choice": draw(_name.filter(lambda other: other not in shares))})
    if answer["type"] == "score":
        # As far off as each level's rounding could put it, if all of them erred the same way.
        drift = HALF_STEP * (1 + sum(range(len(shares)))) + 0.01 + excess
        direction = draw(st.sampled_from([1, -1]))
        drifted: float = (number(answer["score"]) or 0) + direction * drift
        faults.append({"score": round(drifted, 2)})
    return {**answer, **draw(st.sampled_from(faults))}


@st.composite
def rules(draw: st.DrawFn) -> Entry:
    """One of the four rules, on numbers that often tie or sit on its threshold."""
    kind = draw(st.sampled_from(["one", "top_k", "at_least", "bands"]))
    names = draw(_keys(12 if kind == "bands" else 60))
    if kind == "bands":
        hundredths = st.integers(0, 300)
        ask_at, deny_at = sorted(draw(st.sets(hundredths, min_size=2, max_size=2)))
        near = hundredths | st.sampled_from([ask_at, deny_at, deny_at - 1])
        bands = {"kind": kind, "ask_at": ask_at / 100, "deny_at": deny_at / 100}
        return {"rule": bands, "values": {name: draw(near) / 100 for name in names}}
    weights = [draw(st.integers(0, 9)) + (at == 0) for at in range(len(names))]
    values = members(answers.weighted(choice(names), weights)["probabilities"])
    rule: dict[str, Json] = {"kind": kind}
    if kind == "top_k":
        rule["k"] = draw(st.sampled_from(range(1, len(names) + 3)) | _few)
    if kind == "at_least":
        rule["threshold"] = draw(st.sampled_from([*values.values()]) | st.floats(0, 1))
    return {"rule": rule, "values": values}


@st.composite
def chains(draw: st.DrawFn) -> Entry:
    """A judge among up to four other hooks, and a human."""
    chain = draw(
        st.lists(st.sampled_from(["allow", "deny", "ask", "rewrite"]), min_size=1, max_size=4)
    )
    chain.insert(draw(st.integers(0, len(chain))), "judge")
    human = draw(st.sampled_from(list(HUMANS)))
    via = "wait_for" if human == "absent" else draw(st.sampled_from(["wait_for", "resume"]))
    return {
        "chain": chain,
        "judge": draw(st.sampled_from(list(JUDGES))),
        "human": human,
        "via": via,
    }


_HOOK_SAYS = st.sampled_from(["allow", "ask", "deny", "ask", "rewrite", "allow", "throw"])
_GUARD_SAYS = st.sampled_from(["allow", "ask", "deny", "ask", "outage"])
_ANSWERS = st.sampled_from(
    ["approves", "declines", "approves", "puts-off", "approves-another", "throws"]
)
_MALFORMED = st.sampled_from(["cut-short", "null", "array"])
_DIE = st.integers(0, 5)


def _seldom(draw: st.DrawFn) -> bool:
    """True one time in six. It shrinks to False, so a fixture keeps only what it needs."""
    return draw(_DIE) == 5


@st.composite
def _step(draw: st.DrawFn, chain: list[str], can_repeat: bool) -> Entry:
    def each_link() -> list[str]:
        return [draw(_HOOK_SAYS if link == "hook" else _GUARD_SAYS) for link in chain]

    step: dict[str, object] = {}
    if can_repeat and _seldom(draw):
        step["repeats"] = True
    else:
        says = step["says"] = each_link()
        later = each_link() if _seldom(draw) else None
        if later and "rewrite" not in (*says, *later):
            step["later"] = later
        if _seldom(draw) and _seldom(draw):
            step["arguments"] = draw(_MALFORMED)
    if answers_given := draw(st.lists(_ANSWERS, max_size=len(chain))):
        step["human"] = answers_given
    if _seldom(draw):
        step["id"] = "shared"
    return step


@st.composite
def stories(draw: st.DrawFn) -> Entry:
    """One agent's life, step by step: each new call joins the turn, or opens a turn or a run."""
    chain = ["hook"] * draw(st.integers(0, 4))
    if not chain or draw(st.booleans()):
        chain.insert(
            draw(st.integers(0, len(chain))), draw(st.sampled_from(["guard", "open-guard"]))
        )
    runs: list[list[list[Entry]]] = [[[draw(_step(chain, can_repeat=False))]]]
    moves = st.sampled_from(["same turn", "next turn", "same turn", "next run"])
    for move, step in draw(st.lists(st.tuples(moves, _step(chain, can_repeat=True)), max_size=5)):
        if move == "next run" and len(runs) < MOST_RUNS:
            runs.append([[step]])
        elif move == "next turn" and len(runs[-1]) < MOST_TURNS:
            runs[-1].append([step])
        else:
            runs[-1][-1].append(step)
    via = draw(st.sampled_from(["wait_for", "resume", "restart"]))
    return {"story": {"chain": chain, "runs": runs, "via": via}}


BY_KIND: dict[Kind, st.SearchStrategy[Entry]] = {
    "requests": requests(structured=False),
    "structured requests": requests(structured=True),
    "invalid replies": invalid_replies(),
    "rules": rules(),
    "chains": chains(),
    "stories": stories(),
}
