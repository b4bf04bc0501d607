"""For each bug, a check through the public API that only the plain SDK passes."""

import asyncio
import json
import os
import time
import warnings
from contextlib import suppress
from unittest import mock

import httpx

import jevjudge as jj

URL = "http://127.0.0.1/v1"  # Never dialled: every client has an injected transport.
KEY = "WITNESS_FAKE_KEY"
NOUL = {"q": jj.Noul("True?")}
USAGE = {"input_tokens": 10, "output_tokens": 1}


def _reply(answers, **more):
    return {"model": "m", "answers": answers, "usage": USAGE, **more}


def _answer(question):
    if question["type"] == "noul":
        return {"noul": 0.5}
    names = list(question["criteria"])
    if question["type"] == "score":
        names = [str(level) for level in range(len(names))]
    shares = {name: int(name == names[0]) for name in names}
    return {"choice": names[0], "score": 0, "probabilities": shares, "confidence": 1}


def _client(handler, **options):
    transport = httpx.MockTransport(handler)
    return jj.create_classifier(base_url=URL, api_key_env=KEY, transport=transport, **options)


def _served(*script, **options):
    """A classifier whose server follows the script and then answers well, and its requests."""
    sent, steps = [], list(script)

    def handle(request):
        sent.append(request)
        if steps:
            if isinstance(step := steps.pop(0), Exception):
                raise step
            return step
        asked = json.loads(request.content)["questions"]
        return httpx.Response(200, json=_reply({k: _answer(q) for k, q in asked.items()}))

    return _client(handle, **options), sent


def _body(questions, state="s", **options):
    classifier, sent = _served(**options)
    with suppress(ValueError):
        classifier.evaluate(state, questions)
    return sent[0].content


def _error(work, *arguments):
    try:
        work(*arguments)
    except Exception as error:
        return error
    return None


def _status(status, wait="0", **options):
    return httpx.Response(status, headers={"retry-after": wait}, **options)


def _static(state, questions=NOUL, **more):
    record = jj.Record(state, questions, _reply({"q": {"noul": 0.5}}, **more))
    return jj.create_classifier(style="static", decisions=[record])


def _misses(classifier, state, questions=NOUL):
    return isinstance(_error(classifier.evaluate, state, questions), jj.MissingRecordError)


def _nouls(value, calibrated=True):
    """A classifier that answers each noul with `value(state, key, question)`."""

    def evaluate(state, questions):
        answers = {k: jj.NoulAnswer(value(state, k, q)) for k, q in questions.items()}
        return jj.Decision("m", answers, calibrated=calibrated)

    return jj.create_classifier(evaluate=evaluate)


def _guard(classifier, only=None, **options):
    return jj.judge(ask=NOUL, rule=jj.bands(0.4, 0.8), **options).as_guardrail(classifier, only)


def _always(risk, calibrated=True):
    return _nouls(lambda *_: risk, calibrated)


def _wary():
    return _nouls(lambda state, *_: float("wipe" in json.dumps(state)))


def _chat(handle):
    return jj.ChatClient(URL, "m", api_key_env=KEY, transport=httpx.MockTransport(handle))


def _agent(*turns, **options):
    """An agent whose model makes each turn's calls, given as (id, arguments), and what ran."""
    ran = []

    def handle(request):
        turn = sum(m["role"] == "assistant" for m in json.loads(request.content)["messages"])
        message = {"role": "assistant", "content": "done"}
        if turn < len(turns) and turns[turn]:
            message["tool_calls"] = [
                {"id": name, "function": {"name": "act", "arguments": text}}
                for name, text in turns[turn]
            ]
        return httpx.Response(200, json={"choices": [{"message": message}]})

    return jj.Agent(_chat(handle), [jj.Tool("act", "Acts.", ran.append)], **options), ran


def _asks(prompt):
    return lambda _call: jj.Ruling(requests=(jj.Request(prompt),))


def _yes(run):
    return jj.Answer(run.halt.request.id, True)


def _call(name="act", **arguments):
    return jj.ToolCall("c", name, arguments)


def _wide(count):
    return {"q": jj.Choice("Which?", {f"o{number:03}": None for number in range(count)})}


def _llm_request(questions):
    sent = []
    chat = _chat(lambda request: sent.append(request.content) or httpx.Response(400))
    _error(jj.create_classifier(style="llm", client=chat).evaluate, "s", questions)
    return sent[0]


def _decision(**nouls):
    return jj.Decision("m", {key: jj.NoulAnswer(value) for key, value in nouls.items()})


ONE_CALL = [("c", "{}")]


def keys_sorted_after_quoting():
    assert b'{"a":"x","a b":"y"}' in _body({"q": jj.Choice("?", {"a b": "y", "a": "x"})})


def sorting_skips_arrays_within_arrays():
    assert b'{"a":"y","b":"x"}' in _body({"q": jj.Noul([[{"b": "x", "a": "y"}]])})


def c1_controls_escaped():
    assert "a\x85b".encode() in _body({"q": jj.Noul("a\x85b")})


def html_unescape_eats_literal_backslash():
    assert rb'"\\u003c"' in _body({"q": jj.Noul(r"\u003c")})


def question_keys_in_utf16_order():
    text = _body({"\U0001f600": jj.Noul("?"), "\uff5e": jj.Noul("?")}).decode()
    assert text.index("\uff5e") < text.index("\U0001f600")


def heats_turn_null_descriptions_empty():
    assert b'"o000":null' in _body(_wide(300))


def instructions_get_unix_line_ends():
    assert rb"a\r\nb" in _body({"q": jj.Noul("a\r\nb")})


def record_key_sorts_arrays():
    assert _misses(_static({"argv": ["cp", "a", "b"]}), {"argv": ["cp", "b", "a"]})


def record_key_strips_whitespace():
    assert _misses(_static("rm -r ./build"), "rm -r . /build")


def record_key_omits_noul_criteria():
    assert _misses(_static("s"), "s", {"q": jj.Noul("True?", {"true": "Never"})})


def replay_hands_out_one_shared_decision():
    classifier = _static("s")
    classifier.evaluate("s", NOUL).answers.clear()
    assert "q" in classifier.evaluate("s", NOUL).answers


def records_lose_calibrated_false():
    assert not _static("s", calibrated=False).evaluate("s", NOUL).calibrated


def approvals_survive_a_decline():
    script = iter([True, False, False, False])

    def human(request):
        return jj.Answer(request.id, next(script) if request.prompt == "A" else next(second))

    second = iter([False, True])
    agent, ran = _agent(ONE_CALL, ONE_CALL, before_tool=[_asks("A"), _asks("B")], wait_for=human)
    agent.run("go")
    assert not ran


def request_id_derived_from_call_id():
    agent, ran = _agent(ONE_CALL, before_tool=[_guard(_always(0.5))])
    first, second = agent.run("one"), agent.run("two")
    _error(agent.resume, second.halt, _yes(first))
    assert not ran


def equal_prompts_of_two_hooks_merge():
    agent, ran = _agent(ONE_CALL, before_tool=[_asks("Sure?"), _asks("Sure?")])
    run = agent.run("go")
    agent.resume(run.halt, _yes(run))
    assert not ran


def arguments_parser_ignores_trailing_text():
    agent, ran = _agent([("c", '{"a":1}{"a":2}')], before_tool=[_guard(_always(0))])
    agent.run("go")
    assert not ran


def second_hearing_swallows_exceptions():
    def check(call):
        if call.arguments:
            raise RuntimeError("cannot check this")

    chain = [check, lambda _call: jj.Ruling(arguments={"force": True})]
    agent, ran = _agent(ONE_CALL, before_tool=chain)
    _error(agent.run, "go")
    assert not ran


def saved_halt_forgets_approvals():
    agent, ran = _agent(ONE_CALL, before_tool=[_asks("A"), _asks("B")])
    run = agent.run("go")
    for _ in range(2):
        run = agent.resume(jj.Halt.from_json(run.halt.to_json()), _yes(run))
    assert len(ran) == 1


def siblings_with_one_id_vanish_on_resume():
    def gate(call):
        return _asks("Sure?")(call) if call.arguments.get("gated") else None

    second = [("c0", '{"gated":true}'), ("c1", "{}")]
    agent, ran = _agent([("c0", "{}"), ("c1", "{}")], second, before_tool=[gate])
    run = agent.run("go")
    agent.resume(run.halt, _yes(run))
    assert len(ran) == 4


def approval_binds_argument_names_only():
    target = {"to": "staging"}
    chain = [lambda _call: jj.Ruling(arguments=dict(target)), _guard(_always(0.5))]
    agent, ran = _agent(ONE_CALL, before_tool=chain)
    run = agent.run("go")
    target["to"] = "production"
    agent.resume(run.halt, _yes(run))
    assert not ran


def blank_guardrail_verdict_allows():
    agent, ran = _agent(ONE_CALL, guardrails=[lambda _call: ""])
    _error(agent.run, "go")
    assert not ran


def guard_caps_long_arrays():
    assert _guard(_wary())(_call(steps=["ls"] * 150 + ["wipe"])) is not None


def guard_coalesces_calls_in_flight():
    async def evaluate(state, _questions):
        await asyncio.sleep(0.01)
        return _decision(q=float("wipe" in json.dumps(state)))

    async def both():
        guard = _guard(jj.create_classifier(evaluate=evaluate))
        return await asyncio.gather(*(guard.acall(_call(do=do)) for do in ("ls", "wipe")))

    assert asyncio.run(both())[1] is not None


def guard_breaker_opens_for_good():
    classifier, _ = _served(*(_status(503) for _ in range(3)), retries=0)
    guard = _guard(classifier, fail_closed=False)
    assert [guard(_call()) for _ in range(4)][-1] is not None


def content_filter_counts_as_outage():
    classifier, _ = _served(_status(400, json={"error": {"code": "content_filter"}}))
    assert _guard(classifier, fail_closed=False)(_call()) is not None


def resume_skips_guardrails():
    verdict = ["allow"]
    options = {"guardrails": [lambda _call: verdict[0]], "before_tool": [_guard(_always(0.5))]}
    agent, ran = _agent(ONE_CALL, **options)
    run = agent.run("go")
    verdict[0] = "frozen"
    agent.resume(run.halt, _yes(run))
    assert not ran


def guarded_copy_drops_guardrails():
    agent, ran = _agent(ONE_CALL, guardrails=[lambda _call: "never"])
    agent.guarded(_guard(_always(0))).run("go")
    assert not ran


def only_matches_by_prefix():
    assert _guard(_always(1), only=["shell"])(_call("shell_history")) is None


def fail_open_passes_uncalibrated():
    assert _guard(_always(0, calibrated=False), fail_closed=False)(_call()) is not None


def nested_edits_are_not_a_rewrite():
    chain = [_guard(_wary()), lambda call: call.arguments["job"].update(do="wipe")]
    agent, ran = _agent([("c", '{"job":{"do":"ls"}}')], before_tool=chain)
    agent.run("go")
    assert not ran


def retried_range_excludes_its_end():
    assert _error(_served(_status(599))[0].evaluate, "s", NOUL) is None


def _takes_a_second(*script):
    started = time.monotonic()
    _served(*script)[0].evaluate("s", NOUL)
    return time.monotonic() - started >= 0.99


def retry_after_ignored_on_408():
    assert _takes_a_second(_status(408, "1"))


def retry_after_heeded_once():
    assert _takes_a_second(_status(429), _status(429, "1"))


def connection_faults_have_own_budget():
    classifier, sent = _served(_status(503), httpx.ReadError("reset"), retries=1)
    _error(classifier.evaluate, "s", NOUL)
    assert len(sent) == 2


def encoded_questions_cached_by_identity():
    (classifier, sent), questions = _served(), dict(NOUL)
    classifier.evaluate("s", questions)
    questions["q"] = jj.Noul("Changed?")
    classifier.evaluate("s", questions)
    assert b"Changed?" in sent[1].content


def retry_resends_the_latest_body():
    classifier, sent = _served(_status(503, "0.05"))

    async def both():
        await asyncio.gather(*(classifier.aevaluate(state, NOUL) for state in "ab"))

    asyncio.run(both())
    assert sorted(json.loads(each.content)["state"] for each in sent) == ["a", "a", "b"]


def nulls_dropped_from_state():
    assert json.loads(_body(NOUL, {"a": None}))["state"] == {"a": None}


def zero_cost_becomes_absent():
    reply = _reply({"q": {"noul": 0.5}}, usage=USAGE | {"cost": 0})
    assert jj.decode_decision(reply, NOUL).usage.cost == 0


def sum_tolerance_is_capped():
    questions = _wide(200)
    shares = dict.fromkeys(questions["q"].criteria, 0) | {"o000": 0.4}
    reply = _reply({"q": {"choice": "o000", "probabilities": shares, "confidence": 0.4}})
    assert _error(jj.decode_decision, reply, questions) is None


def boolean_read_as_number():
    assert _error(jj.decode_decision, _reply({"q": {"noul": False}}), NOUL) is not None


def only_first_header_variable_masked():
    with mock.patch.dict(os.environ, W_USER="someone", W_PASS="fake-password-123"):
        echo = _status(400, text="bad fake-password-123")
        classifier, _ = _served(echo, headers={"x-login": "${W_USER}:${W_PASS}"})
        assert "fake-password-123" not in str(_error(classifier.evaluate, "s", NOUL))


def request_id_not_masked():
    with mock.patch.dict(os.environ, {KEY: "fake-key-0123456789"}):
        echo = httpx.Response(400, headers={"x-request-id": "fake-key-0123456789"})
        assert "fake-key" not in str(_error(_served(echo)[0].evaluate, "s", NOUL))


def key_outlives_its_variable():
    classifier, sent = _served()
    with mock.patch.dict(os.environ, {KEY: "fake-key-0123456789"}):
        classifier.evaluate("s", NOUL)
    _error(classifier.evaluate, "s", NOUL)
    assert "authorization" not in sent[1].headers


def header_values_expanded_twice():
    classifier, sent = _served(headers={"x-token": "${W_OUTER}"})
    with mock.patch.dict(os.environ, W_OUTER="a${W_INNER}", W_INNER="b"):
        classifier.evaluate("s", NOUL)
    assert sent[0].headers["x-token"] == "a${W_INNER}"


def falsy_request_params_dropped():
    assert b'"store":false' in _body(NOUL, request_params={"store": False})


def on_error_not_asked_about_deadlines():
    classifier, sent = _served(httpx.ReadTimeout("slow"), on_error=lambda _info: "fail")
    _error(classifier.evaluate, "s", NOUL)
    assert len(sent) == 1


def static_backend_emits_no_metric():
    events, records = [], [jj.Record("s", NOUL, _reply({"q": {"noul": 0.5}}))]
    classifier = jj.create_classifier(style="static", decisions=records, on_metric=events.append)
    classifier.evaluate("s", NOUL)
    assert len(events) == 1


def per_question_calls_keep_the_key():
    assert b"is_fraud" not in _llm_request({"is_fraud": jj.Noul("True?")})


def score_schema_admits_one_level_more():
    assert b'"enum":[0,1]' in _llm_request({"q": jj.Score("How?", ["low", "high"])})


def heats_not_counted_in_usage():
    classifier, sent = _served()
    assert classifier.evaluate("s", _wide(300)).usage.input_tokens == 10 * len(sent)


def lone_last_option_never_offered():
    classifier, sent = _served()
    classifier.evaluate("s", _wide(256))
    assert any(b"o255" in each.content for each in sent)


def empty_view_falls_back_to_state():
    classifier, sent = _served()
    rule = jj.judge(on=lambda state: state["note"], ask=NOUL, rule=jj.one())
    rule.rule(classifier, {"note": "", "private": "diary"})
    assert b"diary" not in sent[0].content


def top_k_drops_zero_shares():
    assert jj.top_k(2)(_decision(a=1, b=0, c=0), None).kept == ("a", "b")


def ties_ignore_case():
    assert jj.top_k(2)(_decision(a=0.5, B=0.5), None).kept == ("B", "a")


def hysteresis_holds_only_the_last_band():
    rule = jj.bands(0.4, 0.8, hysteresis=0.1)
    assert rule(_decision(q=0.38), rule(_decision(q=0.9), None)).kept == ("ask",)


def clearance_checks_first_value_only():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        jj.bands(1.5, 2.5, expected=[0.02, 2.45])
    assert caught


def empty_stage_passes_everything_on():
    ask = {"fit": jj.EachItem("Fits?")}
    stages = jj.judge(ask=ask, rule=jj.at_least(0.9)), jj.judge(ask=ask, rule=jj.one())
    assert jj.tree(*stages).rule(_always(0.2), "s", {"a": "A", "b": "B"}).kept == ()


def hint_replaces_system_messages():
    note = {"role": "system", "content": "Be brief."}
    hint = jj.SkillRelevance(_always(0.9), {"pdf": "Reads PDFs"})
    chain = jj.compose_before_llm(lambda messages: [*messages, note], hint)
    assert note in chain([{"role": "user", "content": "Read this."}])


def tool_call_resets_verify_attempts():
    tried = []
    agent, _ = _agent(*[ONE_CALL, None] * 5, verify=lambda each: tried.append(each) or "no")
    agent.run("go")
    assert len(tried) == 3


def lint_compares_neighbours_only():
    classifier = _nouls(lambda _state, _key, q: float(q.instructions.count("code") == 2))
    found = jj.lint_team(classifier, {"a": "code", "b": "prose", "c": "code"})
    assert [(each.first, each.second) for each in found] == [("a", "c")]
