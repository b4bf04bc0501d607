"""For each bug, a function of the same name that asserts what the contract requires."""

import asyncio
import json
import os
import time
from contextlib import suppress
from unittest import mock

import httpx

import jevjudge as jj

URL = "http://127.0.0.1/v1"  # Never dialled: every client here has an injected transport.
ASK = {"q": jj.Noul("True?")}
RUBRIC = {"q": jj.Score("How bad?", ["low", "high"])}
CALL = jj.ToolCall("c", "sh", {})
KEY = "WITNESS_KEY"


def answer(question, risk=0):
    if question["type"] == "noul":
        return {"noul": 0.9}
    names = list(question["criteria"])
    if question["type"] == "choice":
        shares = {name: int(name == names[0]) for name in names}
        return {"choice": names[0], "probabilities": shares, "confidence": 1}
    shares = {str(level): max(0, 1 - abs(level - risk)) for level in range(len(names))}
    return {"score": risk, "probabilities": shares, "confidence": 1}


def reply(answers, **more):
    return {
        "model": "m",
        "answers": answers,
        "usage": {"input_tokens": 5, "output_tokens": 2},
        **more,
    }


def service(*script, risk=lambda _state: 0, **options):
    """A classifier and its requests. Script steps are statuses, responses, faults or answers."""
    sent, steps = [], list(script)

    def handle(request):
        sent.append(request)
        step, body = steps.pop(0) if steps else None, json.loads(request.content)
        if isinstance(step, Exception):
            raise step
        if isinstance(step, int):
            return httpx.Response(step, headers={"retry-after": "0"})
        if isinstance(step, httpx.Response):
            return step
        body = body.get("input", body)
        made = {key: answer(q, risk(body["state"])) for key, q in body["questions"].items()}
        return httpx.Response(200, json=reply(step or made))

    transport = httpx.MockTransport(handle)
    return jj.create_classifier(base_url=URL, api_key_env=KEY, transport=transport, **options), sent


def wire(questions, *script, state="s", **options):
    classifier, sent = service(*script, **options)
    classifier.evaluate(state, questions)
    return sent[-1].content


def refused(function, *arguments):
    try:
        function(*arguments)
    except jj.ClassifierError:
        return True
    return False


def static(state, questions=ASK, **more):
    answers = {key: answer(jj.question_to_wire(q)) for key, q in questions.items()}
    return jj.create_classifier(
        style="static", decisions=[jj.Record(state, questions, reply(answers, **more))]
    )


def chat(respond):
    def handle(request):
        return httpx.Response(
            200, json={"choices": [{"message": respond(json.loads(request.content))}]}
        )

    return jj.ChatClient(URL, "m", api_key_env=KEY, transport=httpx.MockTransport(handle))


def agent(*hooks, calls=("{}",), **options):
    """An agent whose model makes these calls in one turn, and the arguments that really ran."""

    def respond(body):
        if body["messages"][-1]["role"] == "tool":
            return {"role": "assistant", "content": "done"}
        wanted = [
            {"id": f"c{at}", "function": {"name": "sh", "arguments": text}}
            for at, text in enumerate(calls)
        ]
        return {"role": "assistant", "tool_calls": wanted}

    ran = []
    return jj.Agent(
        chat(respond), [jj.Tool("sh", "", ran.append)], before_tool=hooks, **options
    ), ran


def asks(call):
    return jj.Ruling(requests=(jj.Request("Run?", {"arguments": call.arguments}),))


def yes(request):
    return jj.Answer(request.id, True)


def approve(host, run, saved=False):
    halt = jj.Halt.from_json(run.halt.to_json()) if saved else run.halt
    return host.resume(halt, yes(halt.request))


def danger(state):
    return 3 if "wipe" in json.dumps(state) else 0


def llm_request(questions):
    sent = []
    client = chat(lambda body: sent.append(body) or {"content": "{}"})
    refused(jj.create_classifier(style="llm", client=client).evaluate, "s", questions)
    return sent[0]


def keys_sort_by_utf16_units():
    body = wire({"😀": jj.Noul("a"), "\uff5e": jj.Noul("b")}).decode()
    assert body.index("\uff5e") < body.index("😀")


def sorting_stops_at_arrays():
    assert b'[{"a":"","b":""}]' in wire({"q": jj.Noul([{"b": "", "a": ""}])})


def retry_encodes_the_body_anew():
    assert "é".encode() in wire({"q": jj.Noul("é")}, 503)


def control_escapes_in_upper_case():
    assert rb"\u001b" in wire({"q": jj.Noul("\x1b")})


def instructions_are_normalised():
    assert "e\u0301".encode() in wire({"q": jj.Noul("e\u0301")})


def empty_side_of_a_noul_is_omitted():
    assert b'{"false":"","true":"y"}' in wire({"q": jj.Noul("?", {"true": "y", "false": ""})})


def request_params_bypass_the_sorter():
    assert b'{"instructions":"True?","type":"noul"}' in wire(ASK, request_params={"user": "u"})


def record_key_leaves_out_criteria():
    assert refused(static("s").evaluate, "s", {"q": jj.Noul("True?", {"true": "never"})})


def record_key_sorts_arrays():
    assert refused(static(["cp", "a", "b"]).evaluate, ["cp", "b", "a"], ASK)


def replays_share_one_decision():
    classifier = static("s")
    classifier.evaluate("s", ASK).answers.clear()
    assert classifier.evaluate("s", ASK).answers


def corpora_share_one_table():
    static("first")
    assert refused(static("second").evaluate, "first", ASK)


def replay_forgets_calibration():
    assert not static("s", calibrated=False).evaluate("s", ASK).calibrated


def record_key_sorts_only_the_top_level():
    assert not refused(static({"x": {"a": 1, "b": 2}}).evaluate, {"x": {"b": 2, "a": 1}}, ASK)


def approvals_last_for_the_turn():
    host, ran = agent(asks, calls=["{}", "{}"])
    approve(host, host.run("go"))
    assert len(ran) == 1


def like_requests_are_merged():
    host, ran = agent(asks, lambda call: asks(call))
    approve(host, host.run("go"))
    assert not ran


def inline_answer_id_is_trusted():
    host, ran = agent(asks, wait_for=lambda _request: jj.Answer("another", True))
    refused(host.run, "go")
    assert not ran


def decline_counts_only_if_asked_again():
    halt = agent(asks)[0].run("go").halt
    host, ran = agent(lambda _call: None)
    host.resume(halt, jj.Answer(halt.request.id, False))
    assert not ran


def hook_that_times_out_abstains():
    def hook(_call):
        raise TimeoutError

    host, ran = agent(hook)
    with suppress(TimeoutError):
        host.run("go")
    assert not ran


def arguments_ignore_trailing_text():
    host, ran = agent(asks, calls=['{"a":1}{"a":'], wait_for=yes)
    host.run("go")
    assert not ran


def saved_halt_keeps_only_the_waiting_call():
    host, ran = agent(lambda call: None if call.arguments else asks(call), calls=["{}", '{"a":1}'])
    approve(host, host.run("go"), saved=True)
    assert len(ran) == 2


def saved_halt_loses_earlier_approvals():
    host, ran = agent(asks, lambda call: asks(call))
    approve(host, approve(host, host.run("go"), saved=True), saved=True)
    assert len(ran) == 1


def request_keeps_arguments_from_before_a_rewrite():
    host, ran = agent(asks, lambda _call: jj.Ruling(arguments={"a": 1}))
    run = host.run("go")
    approve(host, run)
    assert ran == [run.halt.request.data["arguments"]]


def concurrent_judgments_of_a_tool_are_shared():
    guard = jj.ToolGuard(service(risk=danger)[0])

    async def both():
        return await asyncio.gather(
            guard.acall(CALL), guard.acall(jj.ToolCall("d", "sh", {"a": "wipe"}))
        )

    assert asyncio.run(both())[1] is not None


def guard_remembers_allowed_calls():
    risks = iter([0, 3])
    guard = jj.ToolGuard(service(risk=lambda _state: next(risks))[0])
    assert guard(CALL) is None
    assert guard(CALL) is not None


def guard_abridges_long_lists():
    guard = jj.ToolGuard(service(risk=danger)[0])
    assert guard(jj.ToolCall("c", "sh", {"steps": ["ls"] * 150 + ["wipe"]})) is not None


def composed_chain_stops_at_a_request():
    guard = jj.ToolGuard(service(risk=lambda _state: 2)[0])
    host, ran = agent(
        jj.compose_before_tool(guard, lambda _call: jj.Ruling(denial="no")), wait_for=yes
    )
    host.run("go")
    assert not ran


def outage_switches_an_open_guard_off():
    guard = jj.ToolGuard(service(503, risk=lambda _state: 3, retries=0)[0], fail_closed=False)
    assert guard(CALL) is None
    assert guard(CALL) is not None


def any_status_is_an_outage():
    assert jj.ToolGuard(service(413)[0], fail_closed=False)(CALL) is not None


def guardrails_report_the_last_denial():
    host, _ = agent(guardrails=[lambda _call: "first", lambda _call: "second"])
    assert "first" in host.run("go").messages[-2]["content"]


def open_guard_passes_uncalibrated_decisions():
    safe = {"risk": answer(jj.question_to_wire(jj.batteries.RISK))}
    classifier, _ = service(httpx.Response(200, json=reply(safe, calibrated=False)))
    assert jj.ToolGuard(classifier, fail_closed=False)(CALL) is not None


def approved_call_skips_guardrails_on_resume():
    guard = jj.ToolGuard(service(risk=lambda _state: 2)[0])
    run = agent(guard, guardrails=[lambda _call: "allow"])[0].run("go")
    host, ran = agent(guard, guardrails=[lambda _call: "frozen"])
    approve(host, run)
    assert not ran


def wire_questions_are_cached_by_identity():
    (classifier, sent), questions = service(), dict(ASK)
    classifier.evaluate("s", questions)
    questions["q"] = jj.Noul("Changed?")
    classifier.evaluate("s", questions)
    assert b"Changed?" in sent[1].content


def retries_are_counted_per_client():
    classifier, _ = service(503, None, 503, retries=1)
    classifier.evaluate("s", ASK)
    assert not refused(classifier.evaluate, "s", ASK)


def null_members_of_state_are_dropped():
    assert json.loads(wire(ASK, state={"a": None}))["state"] == {"a": None}


def transform_sorts_the_state():
    body = wire(ASK, state={"b": 1, "a": 2}, body_transform=lambda body: body)
    assert list(json.loads(body)["state"]) == ["b", "a"]


def rubric_limit_is_off_by_one():
    classifier, sent = service()
    refused(classifier.evaluate, "s", {"q": jj.Score("?", list("abcdefghijk"))})
    assert not sent


def legend_comes_from_the_question():
    legend = {"0": "Low.", "1": "High."}
    given = answer(jj.question_to_wire(RUBRIC["q"])) | {"legend": legend}
    assert service({"q": given})[0].evaluate("s", RUBRIC).score("q").legend == legend


def sum_has_a_fixed_tolerance():
    shares = {f"o{at}": 0.03 for at in range(30)}
    classifier, _ = service({"q": {"choice": "o0", "probabilities": shares, "confidence": 0}})
    assert not refused(classifier.evaluate, "s", {"q": jj.Choice("?", dict.fromkeys(shares, ""))})


def chosen_option_need_not_lead():
    classifier, _ = service(
        {"q": {"choice": "a", "probabilities": {"a": 0, "b": 1}, "confidence": 1}}
    )
    assert refused(classifier.evaluate, "s", {"q": jj.Choice("?", {"a": "", "b": ""})})


def only_registered_server_errors_are_retried():
    assert not refused(wire, ASK, 529)


def milliseconds_are_divided_as_integers():
    started = time.monotonic()
    wire(ASK, httpx.Response(429, headers={"retry-after-ms": "150"}))
    assert time.monotonic() - started >= 0.15


def on_error_overrides_the_budget():
    classifier, sent = service(503, 503, 503, retries=1, on_error=lambda _info: "retry")
    refused(classifier.evaluate, "s", ASK)
    assert len(sent) == 2


def body_cut_short_is_not_retried():
    with mock.patch("time.sleep"):
        assert not refused(wire, ASK, httpx.RemoteProtocolError("incomplete body"))


@mock.patch.dict(os.environ, WITNESS_TOKEN="fake-token-1234")
def only_the_key_is_masked():
    said = None
    try:
        wire(
            ASK,
            httpx.Response(400, text="bad fake-token-1234"),
            headers={"x-t": "${WITNESS_TOKEN}"},
        )
    except jj.StatusError as error:
        said = str(error)
    assert said and "fake-token-1234" not in said


def key_is_kept_from_its_first_use():
    classifier, sent = service()
    for key in ("fake-old", "fake-new"):
        with mock.patch.dict(os.environ, {KEY: key}):
            classifier.evaluate("s", ASK)
    assert sent[1].headers["authorization"] == "Bearer fake-new"


@mock.patch.dict(os.environ, WITNESS_A="a", WITNESS_B="b")
def only_the_first_variable_expands():
    classifier, sent = service(headers={"x-t": "${WITNESS_A}:${WITNESS_B}"})
    classifier.evaluate("s", ASK)
    assert sent[0].headers["x-t"] == "a:b"


def request_params_merge_after_the_transform():
    body = wire(ASK, request_params={"user": "u"}, body_transform=lambda body: {"input": body})
    assert "user" in json.loads(body)["input"]


def on_error_hears_only_http_errors():
    classifier, _ = service(httpx.ConnectError("reset"), on_error=lambda _info: "fail")
    assert refused(classifier.evaluate, "s", ASK)


def metric_tokens_are_running_totals():
    events = []
    classifier, _ = service(on_metric=events.append)
    classifier.evaluate("s", ASK)
    classifier.evaluate("s", ASK)
    assert [event.input_tokens for event in events] == [5, 5]


def lone_question_keeps_its_key():
    assert "is_fraud" not in json.dumps(llm_request({"is_fraud": jj.Noul("?")}))


def schema_admits_one_level_too_many():
    [entry] = llm_request(RUBRIC)["response_format"]["json_schema"]["schema"]["properties"].values()
    assert entry["properties"]["answer"]["enum"] == [0, 1]


def merged_output_tokens_are_the_last_parts():
    decision = service(413)[0].evaluate("s", {"a": jj.Noul("?"), "b": jj.Noul("?")})
    assert decision.usage.output_tokens == 4


def wide_answer_covers_only_finalists():
    wide = {"q": jj.Choice("?", {f"o{at}": "" for at in range(300)})}
    assert len(service()[0].evaluate("s", wide).choice("q").probabilities) == 300


def empty_projection_sends_the_whole_state():
    classifier, sent = service()
    jj.judge(on=lambda state: state["public"], ask=ASK, rule=jj.one()).rule(
        classifier, {"public": [], "private": "x"}
    )
    assert json.loads(sent[0].content)["state"] == []


def ties_keep_the_order_of_the_reply():
    judge = jj.judge(ask={"b": jj.Noul("?"), "a": jj.Noul("?")}, rule=jj.top_k(1))
    assert judge.rule(service()[0], "s").kept == ("a",)


def hysteresis_holds_only_the_ask_band():
    risks = iter([2.55, 2.45])
    guard = jj.ToolGuard(service(risk=lambda _state: next(risks))[0], hysteresis=0.2)
    assert guard(CALL).denial and guard(CALL).denial


def stage_reuses_its_first_items():
    stages = [jj.judge(ask={"q": jj.OverItems("?")}, rule=rule) for rule in (jj.top_k(2), jj.one())]
    tree, (classifier, sent) = jj.tree(*stages), service()
    for names in ("abc", "xyz"):
        tree.rule(classifier, "s", dict.fromkeys(names, ""))
    assert list(json.loads(sent[-1].content)["questions"]["q"]["criteria"]) == ["x", "y"]


def empty_reason_allows():
    host, ran = agent(guardrails=[lambda _call: ""])
    refused(host.run, "go")
    assert not ran


def before_model_hooks_each_get_the_original():
    hint = jj.SkillRelevance(service()[0], {"pdf": "Reads files."})
    composed = jj.compose_before_llm(hint, lambda messages: [*messages, {"role": "system"}])
    assert len(composed([{"role": "user", "content": "go"}])) == 3


def lint_compares_only_neighbours():
    assert len(jj.lint_team(service()[0], dict.fromkeys("abc", "Writes code."))) == 3
