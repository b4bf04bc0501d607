"""For each bug, a function that passes on the plain SDK and fails with the bug."""

import asyncio
import json
import os
import time
import warnings
from unittest import mock

import httpx

import jevjudge as jj

URL = "http://127.0.0.1/v1"
NOUL = {"q": jj.Noul("True?")}
USAGE = {"input_tokens": 1, "output_tokens": 1}


def _reply(answers, **usage):
    return {"model": "m", "answers": answers, "usage": USAGE | usage}


def _answer(question):
    if question["type"] == "noul":
        return {"noul": 0.5}
    score = question["type"] == "score"
    names = [str(at) if score else name for at, name in enumerate(question["criteria"])]
    shares = {name: int(name == names[0]) for name in names}
    return {"choice": names[0], "score": 0, "probabilities": shares, "confidence": 1}


def _wire(*script, usage=None, **options):
    """A classifier and its requests. After the script, it gives valid answers."""
    sent, script = [], list(script)

    def handle(request):
        sent.append(request)
        if not script:
            asked = json.loads(request.content)["questions"]
            answers = {key: _answer(each) for key, each in asked.items()}
            return httpx.Response(200, json=_reply(answers, **usage or {}))
        if isinstance(step := script.pop(0), Exception):
            raise step
        return httpx.Response(200, json=step) if isinstance(step, dict) else step

    options = {"api_key_env": "WITNESS_KEY", "transport": httpx.MockTransport(handle)} | options
    return jj.create_classifier(base_url=URL, **options), sent


def _body(questions, state="s", **options):
    classifier, sent = _wire(**options)
    classifier.evaluate(state, questions)
    return sent[0].content


def _error(work, *arguments):
    try:
        work(*arguments)
    except (jj.ClassifierError, TimeoutError) as error:
        return error
    return None


def _static(state, questions, answers):
    records = [jj.Record(state, questions, _reply(answers))]
    return jj.create_classifier(style="static", decisions=records)


def _chat(respond):
    def handle(request):
        message = {"role": "assistant", **respond(json.loads(request.content))}
        return httpx.Response(200, json={"choices": [{"message": message}]})

    return jj.ChatClient(URL, "m", api_key_env="WITNESS_KEY", transport=httpx.MockTransport(handle))


def _agent(*turns, **options):
    """An agent and its tool's runs. A turn is a list of arguments, or empty for an answer."""
    ran = []

    def respond(body):
        at = sum(message["role"] == "assistant" for message in body["messages"])
        calls = [
            {"id": f"c{at}{n}", "function": {"name": "sh", "arguments": text}}
            for n, text in enumerate(turns[at] if at < len(turns) else ())
        ]
        return {"tool_calls": calls} if calls else {"content": "done"}

    return jj.Agent(_chat(respond), [jj.Tool("sh", "Runs.", ran.append)], **options), ran


def _asks(*prompts):
    return lambda _call: jj.Ruling(requests=tuple(map(jj.Request, prompts)))


def _human(*answers):
    left = list(answers)
    return lambda request: jj.Answer(request.id, left.pop(0) if left else False)


def _risk(value, calibrated=True):
    shares = {str(level): max(0, 1 - abs(level - value)) for level in range(4)}
    return jj.Decision("m", {"risk": jj.ScoreAnswer(value, shares, 1)}, calibrated=calibrated)


def _guard(rate, **options):
    return jj.ToolGuard(jj.create_classifier(evaluate=lambda state, _: rate(state)), **options)


def _call(name="sh", **arguments):
    return jj.ToolCall("c", name, arguments)


def _busy(status=503, wait="0"):
    return httpx.Response(status, headers={"retry-after": wait})


def _llm(**options):
    sent = []

    def respond(body):
        sent.append(json.dumps(body))
        entries = body["response_format"]["json_schema"]["schema"]["properties"]
        said = {
            key: {"answer": each["properties"]["answer"].get("enum", [True])[0], "confidence": 1}
            for key, each in entries.items()
        }
        return {"content": json.dumps(said)}

    return jj.create_classifier(style="llm", client=_chat(respond), **options), sent


def keys_sorted_after_quoting():
    assert b'{"a":"","a b":""}' in _body({"q": jj.Choice("?", {"a b": "", "a": ""})})


def sorting_skips_arrays_inside_arrays():
    assert b'[{"a":"","b":""}]' in _body({"q": jj.Score("?", [[{"b": "", "a": ""}], "x"])})


def c1_controls_escaped():
    assert "a\x85b".encode() in _body({"q": jj.Noul("a\x85b")})


def short_escapes_by_text_replacement():
    assert rb"\\u0008" in _body({"q": jj.Noul(r"Does it hold \u0008?")})


def null_noul_side_dropped():
    assert b'"false":null' in _body({"q": jj.Noul("?", {"true": "yes", "false": None})})


def transform_output_not_sorted():
    def add(body):
        body["questions"]["q"]["criteria"] = {"true": "t", "false": "f"}

    assert b'{"criteria":{"false":"f","true":"t"}' in _body(NOUL, body_transform=add)


def record_key_ignores_noul_criteria():
    static = _static("s", {"q": jj.Noul("?", {"true": "safe"})}, {"q": {"noul": 1}})
    assert _error(static.evaluate, "s", {"q": jj.Noul("?", {"true": "unsafe"})})


def record_key_collapses_whitespace():
    static = _static("echo rm x", NOUL, {"q": {"noul": 1}})
    assert _error(static.evaluate, "echo\nrm x", NOUL)


def replays_share_one_decision():
    static = _static("s", NOUL, {"q": {"noul": 1}})
    static.evaluate("s", NOUL).answers.clear()
    assert static.evaluate("s", NOUL).answers


def replay_rebuilds_the_legend():
    questions, legend = {"q": jj.Score("?", ["a", "b"])}, {"0": "Low", "1": "High"}
    answer = {"score": 0, "probabilities": {"0": 1, "1": 0}, "confidence": 1, "legend": legend}
    static = _static("s", questions, {"q": answer})
    assert static.evaluate("s", questions).score("q").legend == legend


def approvals_outlive_a_declined_call():
    hooks = [_asks("a"), _asks("b")]
    agent, ran = _agent(["{}"], ["{}"], before_tool=hooks, wait_for=_human(True, False, True))
    agent.run("go")
    assert not ran


def one_answer_for_a_hooks_requests():
    agent, ran = _agent(["{}"], before_tool=[_asks("a", "b")], wait_for=_human(True))
    agent.run("go")
    assert not ran


def approval_on_resume_ignores_the_prompt():
    prompt = ["Spend 5?"]
    agent, ran = _agent(["{}"], before_tool=[lambda call: _asks(*prompt)(call)])
    halt = agent.run("go").halt
    prompt[0] = "Spend 500?"
    agent.resume(halt, jj.Answer(halt.request.id, True))
    assert not ran


def hook_timeout_is_no_opinion():
    def hook(_call):
        raise TimeoutError

    agent, ran = _agent(["{}"], before_tool=[hook])
    _error(agent.run, "go")
    assert not ran


def arguments_parsed_up_to_first_value():
    agent, ran = _agent(['{"a":1}{"a":2}'], before_tool=[_asks("a")], wait_for=_human(True))
    agent.run("go")
    assert not ran


def saved_halt_forgets_earlier_approvals():
    agent, ran = _agent(["{}"], before_tool=[_asks("a"), _asks("b")])
    run = agent.run("go")
    for _ in range(2):
        halt = jj.Halt.from_json(run.halt.to_json())
        run = agent.resume(halt, jj.Answer(halt.request.id, True))
    assert ran == [{}]


def decline_drops_later_siblings():
    hooks = [lambda call: _asks("a")(call) if call.arguments else None]
    agent, ran = _agent(['{"a":1}', "{}"], before_tool=hooks)
    halt = agent.run("go").halt
    agent.resume(halt, jj.Answer(halt.request.id, False))
    assert ran == [{}]


def guardrail_reason_matched_by_prefix():
    agent, ran = _agent(["{}"], guardrails=[lambda _call: "allowlist does not name this tool"])
    agent.run("go")
    assert not ran


def breaker_opens_after_repeated_outages():
    def rate(state):
        if state["tool"] == "down":
            raise ConnectionError
        return _risk(3)

    guard = _guard(rate, fail_closed=False)
    for _ in range(3):
        guard(_call("down"))
    assert guard(_call()) is not None


def judgments_in_flight_shared_by_call_id():
    async def rate(state):
        await asyncio.sleep(0.01)
        return _risk(state["arguments"]["risk"])

    async def both(guard):
        return await asyncio.gather(guard.acall(_call(risk=0)), guard.acall(_call(risk=3)))

    assert asyncio.run(both(_guard(rate)))[1] is not None


def long_lists_shortened_for_the_judge():
    guard = _guard(lambda state: _risk(3 if "wipe" in str(state) else 0))
    assert guard(_call(steps=["ls"] * 200 + ["wipe"])) is not None


def only_matches_by_prefix():
    assert _guard(lambda _: _risk(3), only=["task"])(_call("task_list")) is None


def content_filter_counts_as_outage():
    classifier, _ = _wire(httpx.Response(400, json={"error": "blocked by the content filter"}))
    assert jj.ToolGuard(classifier, fail_closed=False)(_call()) is not None


def denial_without_words_loses_to_a_question():
    hooks = [_guard(lambda _: _risk(2)), lambda _call: jj.Ruling(denial="")]
    agent, ran = _agent(["{}"], before_tool=hooks, wait_for=_human(True))
    agent.run("go")
    assert not ran


def fail_open_guard_passes_uncalibrated():
    assert _guard(lambda _: _risk(0, calibrated=False), fail_closed=False)(_call()) is not None


def evidence_shared_between_requests():
    guard = _guard(lambda state: _risk(state["arguments"]["risk"]))
    first = guard(_call(risk=2))
    guard(_call(risk=1.75))
    assert first.requests[0].data["evidence"] == {"risk": 2}


def state_drops_nulls_in_arrays():
    assert json.loads(_body(NOUL, [1, None, 2]))["state"] == [1, None, 2]


def json_text_state_is_parsed():
    assert json.loads(_body(NOUL, '{"a": 1}'))["state"] == '{"a": 1}'


def token_counts_held_in_32_bits():
    classifier, _ = _wire(usage={"input_tokens": 2**32})
    assert classifier.evaluate("s", NOUL).usage.input_tokens == 2**32


def choice_recomputed_from_probabilities():
    answer = {"choice": "b", "probabilities": {"a": 0.5, "b": 0.5}, "confidence": 0.5}
    classifier, _ = _wire(_reply({"q": answer}))
    decision = classifier.evaluate("s", {"q": jj.Choice("?", {"a": "", "b": ""})})
    assert decision.choice("q").choice == "b"


def sum_tolerance_is_capped():
    shares = {f"o{n}": 0 for n in range(100)} | {"o0": 0.7}
    classifier, _ = _wire(_reply({"q": {"choice": "o0", "probabilities": shares, "confidence": 1}}))
    assert not _error(classifier.evaluate, "s", {"q": jj.Choice("?", dict.fromkeys(shares, ""))})


def boolean_noul_read_as_number():
    classifier, _ = _wire(_reply({"q": {"noul": True}}))
    assert _error(classifier.evaluate, "s", NOUL)


def wire_questions_cached_by_identity():
    (classifier, sent), questions = _wire(), dict(NOUL)
    classifier.evaluate("s", questions)
    questions["q"] = jj.Noul("Changed?")
    classifier.evaluate("s", questions)
    assert b"Changed?" in sent[1].content


def separate_budgets_for_faults_and_statuses():
    classifier, sent = _wire(_busy(), httpx.ReadError("reset"), retries=1)
    _error(classifier.evaluate, "s", NOUL)
    assert len(sent) == 2


def retry_after_makes_any_status_retryable():
    classifier, sent = _wire(_busy(403))
    _error(classifier.evaluate, "s", NOUL)
    assert len(sent) == 1


def retry_after_only_on_first_attempt():
    classifier, _ = _wire(_busy(), _busy(wait="2"))
    started = time.monotonic()
    classifier.evaluate("s", NOUL)
    assert time.monotonic() - started >= 1.95


def header_masked_only_as_a_whole():
    secret = "fake-0123456789abcdef"
    with mock.patch.dict(os.environ, WITNESS_TOKEN=secret):
        refusal = httpx.Response(400, text=f"unknown token {secret}")
        classifier, _ = _wire(refusal, headers={"x-auth": "Token ${WITNESS_TOKEN}"})
        assert secret not in str(_error(classifier.evaluate, "s", NOUL))


def header_expansion_repeats():
    with mock.patch.dict(os.environ, WITNESS_A="x${WITNESS_B}", WITNESS_B="b"):
        classifier, sent = _wire(headers={"x-a": "${WITNESS_A}"})
        classifier.evaluate("s", NOUL)
    assert sent[0].headers["x-a"] == "x${WITNESS_B}"


def last_key_kept_when_variable_is_unset():
    classifier, sent = _wire()
    with mock.patch.dict(os.environ, WITNESS_KEY="fake-key-123456"):
        classifier.evaluate("s", NOUL)
    classifier.evaluate("s", NOUL)
    assert "authorization" not in sent[1].headers


def falsy_request_params_dropped():
    assert b'"store":false' in _body(NOUL, request_params={"store": False})


def on_error_skipped_for_broken_connections():
    classifier, _ = _wire(httpx.ReadError("reset"), on_error=lambda _info: "fail")
    assert _error(classifier.evaluate, "s", NOUL)


def no_metric_for_static_replay():
    events, records = [], [jj.Record("s", NOUL, _reply({"q": {"noul": 1}}))]
    static = jj.create_classifier(style="static", decisions=records, on_metric=events.append)
    static.evaluate("s", NOUL)
    assert len(events) == 1


def keys_hidden_only_among_several():
    classifier, sent = _llm(per_question=True)
    classifier.evaluate("s", {"private_name": jj.Noul("?")})
    assert "private_name" not in sent[0]


def schema_cached_by_shape():
    classifier, sent = _llm()
    classifier.evaluate("s", {"q": jj.Choice("?", {"apple": "", "pear": ""})})
    _error(classifier.evaluate, "s", {"q": jj.Choice("?", {"red": "", "blue": ""})})
    assert "apple" not in sent[1]


def merged_output_tokens_are_the_last_parts():
    classifier, _ = _wire(httpx.Response(413))
    assert classifier.evaluate("s", {"a": jj.Noul("?"), "b": jj.Noul("?")}).usage == jj.Usage(2, 2)


def lone_last_option_gets_no_heat():
    classifier, sent = _wire()
    classifier.evaluate("s", {"q": jj.Choice("?", {f"o{n}": "" for n in range(256)})})
    assert any(b'"o255"' in request.content for request in sent)


def empty_projection_falls_back_to_the_state():
    classifier, sent = _wire()
    judge = jj.judge(on=lambda state: state["text"], ask=NOUL, rule=jj.one())
    judge.rule(classifier, {"text": "", "private": "x"})
    assert b"private" not in sent[0].content


def top_k_leaves_out_zeros():
    judge = jj.judge(ask={"q": jj.OverItems("?")}, rule=jj.top_k(2))
    assert judge.rule(_wire()[0], "s", {"a": "", "b": "", "c": ""}).kept == ("a", "b")


def hysteresis_only_at_the_ask_boundary():
    rule = jj.bands(1.5, 2.5, hysteresis=0.2)
    assert rule(_risk(2.45), rule(_risk(2.55), None)).kept == ("deny",)


def clearance_ignores_per_question_boundaries():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        jj.bands(1.5, 2.5, per_question={"q": (0.5, 0.9)}, expected=[0.52])
    assert caught


def skill_hint_replaces_trailing_system_message():
    note = {"role": "system", "content": "Be brief."}
    hint = jj.SkillRelevance(_wire()[0], {"pdf": "Reads PDF files"})
    hooks = jj.compose_before_llm(lambda messages: [*messages, note], hint)
    assert note in hooks([{"role": "user", "content": "go"}])


def attempts_reset_by_tool_calls():
    seen = []
    agent, _ = _agent(*[["{}"], []] * 6, verify=lambda attempt: seen.append(attempt) or "no")
    agent.run("go")
    assert len(seen) == 3
