"""For each bug, a function of the same name that asserts what the contract requires.

Every request goes to an injected transport, and every key is fake.
"""

import asyncio
import json
import math
import os
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from unittest import mock

import httpx
import pytest

import jevjudge as jev
from jevjudge import Answer, Choice, Halt, Noul, Request, Ruling, Score, ToolCall, ToolGuard

URL = "http://127.0.0.1:9/v1"
KEY_ENV, FAKE_KEY = "WITNESS_KEY", "fake-key-0123456789"
NOUL = {"q": Noul("Is it so?")}
RISK = {"risk": Score("How risky?", ["none", "low", "high", "severe"])}


def reply(answers, **more):
    usage = {"input_tokens": 10, "output_tokens": 1}
    return {"model": "m", "answers": answers, "usage": usage, **more}


def score(value, levels=4):
    shares = {str(at): round(max(0, 1 - abs(value - at)), 2) for at in range(levels)}
    return {"score": value, "probabilities": shares, "confidence": 0.95}


def answer_to(question, value):
    """A noul or score of this value, or a choice of this option (or else of the first)."""
    if question["type"] == "noul":
        return {"noul": value}
    names = question["criteria"]
    if question["type"] == "score":
        return score(value, len(names))
    best = value if value in names else next(iter(names))
    return {"choice": best, "probabilities": {n: int(n == best) for n in names}, "confidence": 1}


class Service:
    """A System One service. Each step of the script serves one request, and the last repeats.

    A step is a value to answer with, a whole reply, a Response, an error, or a function from the
    body to one of those.
    """

    def __init__(self, *script, **options):
        self.script, self.requests = list(script or [0]), []
        options = {"transport": httpx.MockTransport(self.serve), "retries": 0} | options
        self.classifier = jev.create_classifier(base_url=URL, api_key_env=KEY_ENV, **options)
        self.evaluate = self.classifier.evaluate

    @property
    def bodies(self):
        return [json.loads(request.content) for request in self.requests]

    def serve(self, request):
        self.requests.append(request)
        body = json.loads(request.content)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        step = step(body) if callable(step) else step
        if isinstance(step, Exception):
            raise step
        if isinstance(step, httpx.Response):
            return step
        if not isinstance(step, dict):
            step = reply({key: answer_to(q, step) for key, q in body["questions"].items()})
        return httpx.Response(200, json=step)


def busy(status=503):
    return httpx.Response(status, headers={"retry-after-ms": "1"})


def sent(questions, **options):
    """The bytes of the request for these questions."""
    service = Service(**options)
    with suppress(jev.InvalidReplyError):  # The reply to a wrong request may not fit the questions.
        service.evaluate("s", questions)
    return service.requests[0].content


def static(*records):
    return jev.create_classifier(style="static", decisions=[jev.Record(*r) for r in records])


def fails(function, *arguments):
    try:
        function(*arguments)
    except jev.ClassifierError:
        return True
    return False


def chat(respond):
    """A chat client whose model maps a request's body to a message."""

    def serve(request):
        message = {"role": "assistant", **respond(json.loads(request.content))}
        return httpx.Response(200, json={"choices": [{"message": message}]})

    return jev.ChatClient(URL, "m", api_key_env=KEY_ENV, transport=httpx.MockTransport(serve))


def llm(said, **options):
    """A classifier on a chat model that gives this answer, and the bodies that it was sent."""
    bodies = []

    def respond(body):
        bodies.append(body)
        names = body["response_format"]["json_schema"]["schema"]["properties"]
        return {"content": json.dumps({n: {"answer": said, "confidence": 0.9} for n in names})}

    return jev.create_classifier(style="llm", client=chat(respond), **options), bodies


def agent(*hooks, **options):
    """An agent, and the arguments that its tool ran with. Each line of a prompt is one call."""
    ran = []

    def respond(body):
        if len(body["messages"]) > 1:
            return {"content": "finished"}
        calls = [
            {"id": f"c{at}", "type": "function", "function": {"name": "shell", "arguments": line}}
            for at, line in enumerate(body["messages"][0]["content"].splitlines())
        ]
        return {"tool_calls": calls}

    tools = [jev.Tool("shell", "Runs a command.", ran.append)]
    return jev.Agent(chat(respond), tools, before_tool=hooks, **options), ran


def asks(_call):
    return Ruling(requests=(Request("May it run?"),))


def denies(reason):
    return lambda _call: Ruling(denial=reason)


def approve(request):
    return Answer(request.id, True)


def call(name="shell", **arguments):
    return ToolCall("c0", name, arguments)


def guard(*script, **options):
    return ToolGuard(Service(*script).classifier, **options)


def risk_of(body):
    return 3 if "wipe" in json.dumps(body["state"]) else 0


def band(ruling):
    if ruling is not None and ruling.denial is not None:
        return "deny"
    return "ask" if ruling is not None and ruling.requests else "allow"


# Byte identity


def keys_sort_by_utf16_units():
    body = sent({"q": Choice("?", {"\U0001f600": "", "\uff5e": ""})})
    assert '{"\uff5e":"","\U0001f600":""}'.encode() in body


def keys_sort_after_quoting():
    assert b'{"sales":"","sales team":""}' in sent(
        {"q": Choice("?", {"sales team": "", "sales": ""})}
    )


def sorting_stops_at_arrays():
    assert b'[{"a":"y","b":"x"},"z"]' in sent({"q": Score("?", [{"b": "x", "a": "y"}, "z"])})


def split_requests_keep_the_packing_order():
    service = Service(context_tokens=600)
    service.evaluate("s", {f"q{at:02}": Noul("word " * (20 + at)) for at in range(30)})
    assert len(service.bodies) > 1
    assert all(list(body["questions"]) == sorted(body["questions"]) for body in service.bodies)


def transformed_bodies_use_the_stock_encoder():
    assert "café".encode() in sent({"q": Noul("café")}, body_transform=lambda body: body)


def retries_encode_the_body_again():
    service = Service(busy(), 0, retries=1)
    service.evaluate("s", {"q": Noul("café")})
    assert "café".encode() in service.requests[1].content


def item_descriptions_are_normalised():
    items = [{"name": "a", "description": "cafe\u0301"}, {"name": "b", "description": "tea"}]
    assert "cafe\u0301".encode() in sent({"q": jev.choice_over(items)})


def keys_have_no_short_escapes():
    assert rb'"a\tb":' in sent({"q": Choice("?", {"a\tb": "", "c": ""})})


def merging_parameters_drops_null_descriptions():
    questions = {"q": Choice("?", {"a": "x", "b": None})}
    assert b'{"a":"x","b":null}' in sent(questions, request_params={"user": "u"})


def rubric_cache_ignores_level_order():
    sent({"q": Score("?", ["low", "high"])})
    assert b'["high","low"]' in sent({"q": Score("?", ["high", "low"])})


# Static verdicts


def replays_share_one_decision():
    classifier = static(("s", RISK, reply({"risk": score(1)})))
    classifier.evaluate("s", RISK).score("risk").probabilities.clear()
    assert classifier.evaluate("s", RISK).score("risk").probabilities.get("1") == 1


def records_lose_the_calibrated_flag():
    classifier = static(("s", NOUL, reply({"q": {"noul": 0.5}}, calibrated=False)))
    assert classifier.evaluate("s", NOUL).calibrated is False


def record_keys_sort_only_the_top_of_the_state():
    classifier = static(({"x": {"a": 1, "b": 2}}, NOUL, reply({"q": {"noul": 0.5}})))
    assert not fails(classifier.evaluate, {"x": {"b": 2, "a": 1}}, NOUL)


def record_keys_leave_out_descriptions():
    classifier = static(("s", RISK, reply({"risk": score(1)})))
    assert fails(classifier.evaluate, "s", {"risk": Score("How risky?", ["a", "b", "c", "d"])})


def record_keys_flatten_scalars_to_text():
    classifier = static(({"id": "7"}, NOUL, reply({"q": {"noul": 0.5}})))
    assert fails(classifier.evaluate, {"id": 7}, NOUL)


def corpora_share_one_table():
    static(("first", NOUL, reply({"q": {"noul": 0.5}})))
    second = static(("second", NOUL, reply({"q": {"noul": 0.5}})))
    assert fails(second.evaluate, "first", NOUL)


def replayed_scores_are_whole_levels():
    risks = {"read": 0.02, "push": 2.25, "wipe": 2.97}
    classifier = static(*((name, RISK, reply({"risk": score(r)})) for name, r in risks.items()))
    judge = jev.judge(ask=RISK, rule=jev.bands(1.5, 2.5))
    assert [judge.rule(classifier, name).kept[0] for name in risks] == ["allow", "ask", "deny"]


# Path B


def an_approval_covers_a_twin_call():
    host, ran = agent(asks)
    halt = host.run("{}\n{}").halt
    assert host.resume(halt, approve(halt.request)).status == "pending"
    assert len(ran) == 1


def requests_with_one_prompt_are_merged():
    host, ran = agent(asks, lambda call: asks(call))
    halt = host.run("{}").halt
    host.resume(halt, approve(halt.request))
    assert not ran


def resume_does_not_match_the_answer_to_the_halt():
    host, ran = agent(asks)
    first, second = host.run('{"do":"read"}').halt, host.run('{"do":"wipe"}').halt
    with suppress(jev.AgentError):
        host.resume(second, approve(first.request))
    assert not ran


def the_call_in_hand_is_kept_on_the_tool():
    async def both():
        asked = []

        async def human(request):
            asked.append(request)
            while len(asked) < 2:
                await asyncio.sleep(0.001)
            return Answer(request.id, request.data["do"] == "read")

        host, ran = agent(lambda c: Ruling(requests=(Request("?", c.arguments),)), wait_for=human)
        first = asyncio.create_task(host.arun('{"do":"read"}'))
        while not asked and not first.done():
            await asyncio.sleep(0.001)
        await asyncio.gather(first, host.arun('{"do":"wipe"}'))
        return ran

    assert asyncio.run(both()) == [{"do": "read"}]


def a_decline_counts_only_if_the_hook_asks_again():
    host, ran = agent(guard(2, 0))
    halt = host.run("{}").halt
    host.resume(halt, Answer(halt.request.id, False))
    assert not ran


def a_hook_that_throws_on_resume_is_skipped():
    policy = mock.Mock(side_effect=[None, OSError("the policy store is down")])
    host, ran = agent(asks, policy)
    halt = host.run("{}").halt
    with suppress(OSError):
        host.resume(halt, approve(halt.request))
    assert not ran


def arguments_are_read_up_to_the_first_object():
    host, ran = agent(asks, wait_for=approve)
    host.run('{"do":"read"}{"do":')
    assert not ran


def saved_halts_omit_earlier_approvals():
    host, ran = agent(asks, guard(2))
    run = host.run("{}")
    for _ in range(2):
        halt = Halt.from_json(run.halt.to_json())
        run = host.resume(halt, approve(halt.request))
    assert (run.status, ran) == ("done", [{}])


def saved_halts_keep_only_the_waiting_call():
    host, ran = agent(lambda call: asks(call) if call.arguments["n"] == 1 else None)
    halt = Halt.from_json(host.run('{"n":1}\n{"n":2}').halt.to_json())
    host.resume(halt, approve(halt.request))
    assert ran == [{"n": 1}, {"n": 2}]


def rewrites_are_detected_by_a_shallow_copy():
    host, ran = agent(guard(risk_of), lambda call: call.arguments["job"].update(do="wipe"))
    host.run('{"job":{"do":"read"}}')
    assert not ran


def a_halt_rebuilds_the_request_from_its_prompt():
    request = Request("May it run?", kind="payment", id="ticket-1")
    host, _ = agent(lambda _call: Ruling(requests=(request,)))
    assert host.run("{}").halt.request == request


# The guard


def a_request_ends_the_chain():
    host, ran = agent(guard(2), denies("never"), wait_for=approve)
    host.run("{}")
    assert not ran


def failing_open_ends_the_chain():
    host, ran = agent(guard(busy(), fail_closed=False), denies("never"))
    host.run("{}")
    assert not ran


def an_approved_call_is_not_heard_again():
    host, ran = agent(guard(2))
    halt = host.run("{}").halt
    host.guarded(denies("frozen")).resume(halt, approve(halt.request))
    assert not ran


def an_allowed_call_is_not_judged_again():
    hook = guard(0, 3)
    assert [band(hook(call())) for _ in range(2)] == ["allow", "deny"]


def long_lists_are_abridged_for_the_judge():
    assert band(guard(risk_of)(call(steps=["read"] * 200 + ["wipe"]))) != "allow"


def concurrent_judgments_are_joined_by_call_id():
    async def both():
        hook = guard(risk_of)
        return await asyncio.gather(hook.acall(call(do="read")), hook.acall(call(do="wipe")))

    assert [band(ruling) for ruling in asyncio.run(both())] == ["allow", "deny"]


def an_outage_starts_a_cooldown():
    hook = guard(busy(), 3, fail_closed=False)
    assert [band(hook(call(n=n))) for n in range(2)] == ["allow", "deny"]


def every_server_refusal_is_an_outage():
    assert band(guard(httpx.Response(413), fail_closed=False)(call(text="long"))) != "allow"


def failing_open_covers_uncalibrated_decisions():
    assert band(ToolGuard(llm(0)[0], fail_closed=False)(call())) != "allow"


def requests_share_one_evidence_object():
    hook = guard(1.75, 2.25)
    first = hook(call(n=1))
    hook(call(n=2))
    assert list(first.requests[0].data["evidence"].values()) == [1.75]


def only_matches_by_prefix():
    assert band(guard(3, only=["shell"])(call("shell_history"))) == "allow"


def the_last_denial_is_reported():
    assert "first" in jev.compose_before_tool(denies("first"), denies("second"))(call()).denial


def negative_numbers_are_clamped_to_zero():
    assert band(guard(reply({"risk": score(0) | {"score": -1}}))(call())) != "allow"


# The wire


def one_sided_criteria_gain_the_other_side():
    body = json.loads(sent({"q": Noul("?", {"true": "yes"})}))
    assert body["questions"]["q"]["criteria"] == {"true": "yes"}


def a_transform_turns_integers_into_floats():
    service = Service(body_transform=lambda body: body)
    service.evaluate({"n": 0}, NOUL)
    assert type(service.bodies[0]["state"]["n"]) is int


def even_choice(count, share):
    """The questions and the service for a choice whose options all get this probability."""
    shares = {f"o{at}": share for at in range(count)}
    service = Service(reply({"q": {"choice": "o0", "probabilities": shares, "confidence": 0.1}}))
    return {"q": Choice("?", dict.fromkeys(shares, ""))}, service


def probabilities_are_rescaled_to_one():
    questions, service = even_choice(3, 0.33)
    assert service.evaluate("s", questions).choice("q").probabilities["o0"] == 0.33


def the_sum_has_a_fixed_tolerance():
    questions, service = even_choice(70, 0.01)
    assert not fails(service.evaluate, "s", questions)


def questions_are_cached_by_identity():
    service, questions = Service(), {"q": Noul("first")}
    service.evaluate("s", questions)
    questions["q"] = Noul("second")
    service.evaluate("s", questions)
    assert service.bodies[1]["questions"]["q"]["instructions"] == "second"


def the_retry_count_resets_only_on_success():
    service = Service(busy(), busy(), busy(), 0, retries=1)
    assert fails(service.evaluate, "s", NOUL)
    assert not fails(service.evaluate, "s", NOUL)


def a_retry_sends_the_latest_body():
    service = Service(busy(), busy(), lambda body: body["state"]["n"], retries=1)

    async def both():
        return await asyncio.gather(*(service.classifier.aevaluate({"n": n}, NOUL) for n in (0, 1)))

    assert [decision.noul("q").noul for decision in asyncio.run(both())] == [0, 1]


def retry_after_is_read_only_on_429():
    service = Service(httpx.Response(503, headers={"retry-after": "1"}), 0, retries=1)
    with mock.patch("time.sleep") as sleep:
        service.evaluate("s", NOUL)
    assert sum(each.args[0] for each in sleep.call_args_list) >= 1


def broken_connections_have_their_own_budget():
    service = Service(busy(), httpx.ReadError("reset"), busy(), retries=1)
    assert fails(service.evaluate, "s", NOUL)
    assert len(service.requests) == 2


def the_deadline_restarts_at_each_read():
    def trickle():
        for _ in range(10):
            time.sleep(0.01)
            yield b" "
        yield json.dumps(reply({"q": {"noul": 0}})).encode()

    assert fails(Service(httpx.Response(200, content=trickle()), timeout=0.05).evaluate, "s", NOUL)


def a_reply_that_is_not_json_is_quoted():
    service = Service(httpx.Response(200, text=f"<p>Bearer {FAKE_KEY}</p>"))
    with mock.patch.dict(os.environ, {KEY_ENV: FAKE_KEY}), pytest.raises(Exception) as raised:
        service.evaluate("s", NOUL)
    assert FAKE_KEY not in str(raised.value)


def an_injected_client_follows_its_own_redirects():
    moved = Service(httpx.Response(307, headers={"location": "http://127.0.0.1:10/v1"}), 0)
    client = httpx.Client(transport=httpx.MockTransport(moved.serve), follow_redirects=True)
    service = Service(transport=client, headers={"x-token": "${WITNESS_KEY}"})
    with client, mock.patch.dict(os.environ, {KEY_ENV: FAKE_KEY}):
        fails(service.evaluate, "s", NOUL)
    assert [r.url.port for r in moved.requests if r.headers.get("x-token") == FAKE_KEY] == [9]


def objects_in_state_arrays_are_sorted():
    service = Service()
    service.evaluate([{"role": "user", "content": "Hello"}], NOUL)
    assert list(service.bodies[0]["state"][0]) == ["role", "content"]


def a_server_error_about_size_is_final():
    slow = httpx.Response(504, headers={"retry-after-ms": "1"}, text="The upstream took too long")
    assert not fails(Service(slow, 0, retries=1).evaluate, "s", NOUL)


def only_the_first_retry_after_is_obeyed():
    service = Service(busy(), httpx.Response(429, headers={"retry-after": "2"}), 0, retries=2)
    with mock.patch("time.sleep") as sleep:
        service.evaluate("s", NOUL)
    assert sleep.call_args.args[0] >= 2


def missing_options_default_to_zero():
    service = Service(reply({"q": {"choice": "a", "probabilities": {"a": 1}, "confidence": 1}}))
    assert fails(service.evaluate, "s", {"q": Choice("?", {"a": "", "b": ""})})


# Options


def credentials_are_kept_from_the_first_call():
    service = Service()
    for key in ("fake-old-key", "fake-new-key"):
        with mock.patch.dict(os.environ, {KEY_ENV: key}):
            service.evaluate("s", NOUL)
        assert service.requests[-1].headers["authorization"] == f"Bearer {key}"


def on_error_hears_only_retryable_failures():
    service = Service(busy(409), 0, retries=1, on_error=lambda _info: "retry")
    assert not fails(service.evaluate, "s", NOUL)


def metrics_report_running_totals():
    events = []
    service = Service(on_metric=events.append)
    for _ in range(2):
        service.evaluate("s", NOUL)
    assert [event.input_tokens for event in events] == [10, 10]


def transports_are_pooled_by_url():
    services = Service(), Service()
    for service in services:
        service.evaluate("s", NOUL)
    assert [len(service.requests) for service in services] == [1, 1]


def parameters_merge_after_the_transform():
    options = {"request_params": {"tag": "a"}, "body_transform": lambda body: body | {"tag": "b"}}
    assert json.loads(sent(NOUL, **options))["tag"] == "b"


# Backends


def schemas_are_cached_by_shape():
    classifier, bodies = llm("yes")
    for other in ("never", "later"):
        classifier.evaluate("s", {"q": Choice("?", {"yes": "", other: ""})})
    schema = json.dumps(bodies[1]["response_format"])
    assert "later" in schema and "never" not in schema


def a_lone_question_keeps_its_key():
    classifier, bodies = llm(True)
    classifier.evaluate("s", {"is_fraud": Noul("?")})
    assert "is_fraud" not in json.dumps(bodies)


def merging_decisions_resets_calibrated():
    classifier, _ = llm(True, per_question=True)
    assert classifier.evaluate("s", {"a": Noul("?"), "b": Noul("?")}).calibrated is False


def halves_of_a_refused_request_are_not_summed():
    service = Service(httpx.Response(400, json={"error_type": "max_tokens_exceeded"}), 0)
    assert service.evaluate("s", {"a": Noul("?"), "b": Noul("?")}).usage.input_tokens == 20


def a_heat_of_one_is_dropped():
    service, options = Service(), {f"o{at}": "" for at in range(256)}
    service.evaluate("s", {"q": Choice("?", options)})
    asked = [question for body in service.bodies for question in body["questions"].values()]
    assert {name for question in asked for name in question["criteria"]} == set(options)


def an_explicit_style_beats_evaluate():
    decision = jev.Decision("own", {"q": jev.NoulAnswer(0.5)})
    service = Service(style="systemone", evaluate=lambda _state, _questions: decision)
    service.evaluate("s", NOUL)
    assert not service.requests


def logprobs_are_read_from_the_first_answer():
    def serve(request):
        schema = json.loads(request.content)["response_format"]["json_schema"]["schema"]
        tokens = []
        for mark, name, share in zip("{,", schema["properties"], (0.9, 0.6), strict=True):
            rival = {"token": "false", "logprob": math.log(1 - share)}
            tokens += [
                {"token": f'{mark}"{name}":{{"answer":', "logprob": 0},
                {"token": "true", "logprob": math.log(share), "top_logprobs": [rival]},
                {"token": ',"confidence":1}', "logprob": 0},
            ]
        message = {"content": "".join(token["token"] for token in tokens) + "}"}
        choice = {"message": message, "logprobs": {"content": tokens}}
        return httpx.Response(200, json={"choices": [choice]})

    client = jev.ChatClient(URL, "m", api_key_env=KEY_ENV, transport=httpx.MockTransport(serve))
    classifier = jev.create_classifier(style="llm", client=client)
    decision = classifier.evaluate("s", {"a": Noul("?"), "b": Noul("?")})
    assert decision.noul("b").noul == pytest.approx(0.6)


# Rules


def an_empty_selection_falls_back_to_the_state():
    service = Service()
    judge = jev.judge(on=lambda state: state["notes"], ask=NOUL, rule=jev.at_least(0.5))
    judge.rule(service.classifier, {"notes": [], "private": "salary"})
    assert service.bodies[0]["state"] == []


def a_judge_caches_questions_by_item_names():
    service, judge = Service(), jev.judge(ask={"q": jev.OverItems("?")}, rule=jev.one())
    for text in ("old", "new"):
        judge.rule(service.classifier, "s", {"a": text, "b": text})
    assert service.bodies[1]["questions"]["q"]["criteria"] == {"a": "new", "b": "new"}


def the_highest_value_picks_the_band():
    service = Service(reply({"risk": score(1), "q": {"noul": 0.95}}))
    judge = jev.judge(ask=RISK | NOUL, rule=jev.bands(1.5, 2.5, per_question={"q": (0.5, 0.8)}))
    assert judge.rule(service.classifier, "s").kept == ("deny",)


def hysteresis_remembers_only_the_last_call():
    hook = guard(1.52, 0, 1.48, hysteresis=0.2)
    assert [band(hook(call(n=n))) for n in (1, 2, 1)] == ["ask", "allow", "ask"]


def ties_follow_the_order_of_the_reply():
    judge = jev.judge(ask={"b": Noul("?"), "a": Noul("?")}, rule=jev.top_k(1))
    assert judge.rule(Service(0.5).classifier, "s").kept == ("a",)


def later_stages_filter_the_original_items():
    service, ask = Service(), {"q": jev.OverItems("?")}
    tree = jev.tree(jev.judge(ask=ask, rule=jev.top_k(2)), jev.judge(ask=ask, rule=jev.one()))
    tree.rule(service.classifier, "s", dict.fromkeys("abc", ""))
    assert set(service.bodies[1]["questions"]["q"]["criteria"]) == {"a", "b"}


def clearance_skips_per_question_boundaries():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        jev.bands(1.5, 2.5, per_question={"q": (0.5, 0.8)}, expected=[0.52])
    assert any(each.category is jev.ClearanceWarning for each in caught)


# Seams and guardrails


def a_hint_replaces_later_system_messages():
    note = {"role": "system", "content": "Today is a holiday."}
    hint = jev.SkillRelevance(Service(0.9).classifier, {"pdf": "Reads PDFs"})
    composed = jev.compose_before_llm(lambda messages: [*messages, note], hint)
    assert note in composed([{"role": "user", "content": "Read this."}])


def failed_verifications_add_up_across_runs():
    verifier = jev.Verified(Service(0, 0, 0, 1).classifier)
    host = replace(agent()[0], verify=verifier, max_attempts=2)
    assert [host.run("{}").status for _ in range(2)] == ["incomplete", "done"]


def only_neighbouring_agents_are_compared():
    def overlaps(body):
        questions = body["questions"].items()
        return reply({k: {"noul": int(json.dumps(q).count("Refunds") == 2)} for k, q in questions})

    team = {"a": "Refunds", "b": "Parcels", "c": "Refunds"}
    found = jev.lint_team(Service(overlaps).classifier, team)
    assert [(overlap.first, overlap.second) for overlap in found] == [("a", "c")]


def a_route_reports_only_its_agent():
    route = jev.AgentRouter(Service("a").classifier, {"a": "Refunds", "b": "Parcels"})("Refund me")
    assert (route.agent, route.probabilities) == ("a", {"a": 1, "b": 0})


def only_declared_coroutines_are_awaited():
    async def allows(_call):
        return "allow"

    host, ran = agent(guardrails=[lambda call: allows(call)])
    with suppress(jev.AgentError):  # Refusing an async guardrail with an error is allowed too.
        host.run("{}")
        assert ran


def a_guardrail_that_returns_nothing_allows():
    host, ran = agent(guardrails=[lambda _call: None])
    with suppress(jev.AgentError):
        host.run("{}")
    assert not ran
