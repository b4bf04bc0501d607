"""The adapter for jevjudge. It only translates: it sorts, checks and retries nothing."""

import asyncio
import dataclasses
import inspect
import json
import os
import platform
import ssl
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import httpx
from pipe import Json, events, post, serve, surface, value, warnings_as_events

import jevjudge as sdk  # YOUR SDK: import it here.

OPTIONS = {
    **{name: name for name in ("style", "model", "headers", "transport", "timeout", "retries")},
    "baseUrl": "base_url",
    "apiKeyEnv": "api_key_env",
    "onError": "on_error",
    "requestParams": "request_params",
    "bodyTransform": "body_transform",
    "onMetric": "on_metric",
    "client": "client",
    "evaluate": "evaluate",
}
ANYWHERE = {
    "positions": ["first", "middle", "last"],
    "verdicts": ["allow", "deny", "ask", "rewrite"],
}
RULES: dict[str, Callable[..., Any]] = {
    "one": sdk.one,
    "top_k": sdk.top_k,
    "at_least": sdk.at_least,
    "bands": sdk.bands,
}


def hello(_: Json) -> Json:
    # YOUR SDK: name it, and claim only what it has. Start with ["wire"].
    return {
        "protocol": 1,
        "sdk": {"name": "jevjudge", "version": sdk.__version__, "location": sdk.__file__},
        "runtime": f"Python {platform.python_version()}",
        "capabilities": [
            *("wire", "limits", "structured", "canonical", "options", "static", "custom", "llm"),
            *("chunking", "rules", "host", "guard", "seams"),
        ],
        "options": surface(sdk.create_classifier, OPTIONS),
        "compositions": [
            {
                "name": "list",
                "description": "Agent(before_tool=[a, b]).run",
                "resume": True,
                "wider": True,
            }
            | ANYWHERE,
            {
                "name": "composed",
                "description": "Agent(before_tool=[compose_before_tool(a, b)]).arun",
            }
            | ANYWHERE,
            {
                "name": "guardrails",
                "description": "Agent(guardrails=[a], before_tool=[judge, b]).run",
                "positions": ["middle", "last"],
                "verdicts": ["allow", "deny"],
            },
        ],
    }


class Tagging(httpx.BaseTransport, httpx.AsyncBaseTransport):
    def __init__(self, headers: dict[str, str]) -> None:
        self._headers = headers

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        request.headers.update(self._headers)
        with httpx.HTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as inner:
            response = inner.handle_request(request)
            response.read()
            return response

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return self.handle_request(request)


def questions(encoded: Any) -> dict[str, sdk.Question]:
    # YOUR SDK: build its question types.
    return {key: sdk.question_from_wire(wire) for key, wire in value(encoded).items()}


def classifier(spec: Json) -> sdk.Classifier:
    # YOUR SDK: pass on each option that the message has.
    plain = ("style", "base_url", "model", "api_key_env", "timeout", "retries", "headers")
    options = {name: spec[name] for name in plain if name in spec}
    if "records" in spec:
        options["decisions"] = [
            sdk.Record(value(r["state"]), questions(r["questions"]), json.loads(r["response"]))
            for r in spec["records"]
        ]
    if "chat" in spec:
        options["client"] = sdk.ChatClient(**spec["chat"])
    if "request_params" in spec:
        options["request_params"] = value(spec["request_params"])
    if wrapper := spec.get("wrap_body"):
        options["body_transform"] = lambda body: {"model": body.pop("model"), wrapper: body}
    if "transport" in spec:
        options["transport"] = Tagging(spec["transport"])
    if "on_error" in spec:
        tiers = iter(spec["on_error"])

        def on_error(info: sdk.ErrorInfo) -> Any:
            events.append({"event": "on_error", "status": info.status, "text": repr(info)})
            return next(tiers, "fail")

        options["on_error"] = on_error
    if spec.get("on_metric"):
        options["on_metric"] = lambda metric: events.append(
            dataclasses.asdict(metric) | {"event": "metric", "name": metric.event}
        )
    if url := spec.get("evaluate"):
        options["evaluate"] = lambda state, asked: sdk.decode_decision(
            json.loads(post(url, {"state": state, "keys": list(asked)})), asked
        )
    return sdk.create_classifier(**options)


def evaluate(message: Json) -> Json:
    client = classifier(message["classifier"])
    for variables in message.get("rounds", [{}]):
        os.environ.update(variables)
        # YOUR SDK: call it, and return its Decision in the shape of a System One reply.
        decision = client.evaluate(value(message["state"]), questions(message["questions"]))
    return decision.to_wire()


def defaults(_: Json) -> Json:
    parameters = inspect.signature(sdk.create_classifier).parameters
    names = ("style", "base_url", "model", "api_key_env", "timeout")
    return {name: parameters[name].default for name in names}


def item(spec: Json) -> Any:
    if spec["kind"] == "tool":
        return sdk.Tool(spec["name"], spec["description"], print)
    if spec["kind"] == "agent":
        return SimpleNamespace(name=spec["name"], does=spec["description"])
    return {"name": spec["name"], "description": spec["description"]}


def single_judge(spec: Json) -> sdk.Judge:
    rule = dict(spec["rule"])
    over = spec.get("choice_over")
    return sdk.judge(
        on=(lambda state: {key: state[key] for key in spec["on"]}) if "on" in spec else None,
        ask={"pick": sdk.OverItems(over)} if over else questions(spec["questions"]),
        rule=RULES[rule.pop("kind")](**rule),
    )


def judge(message: Json) -> Json:
    with warnings_as_events():
        stages = [single_judge(spec) for spec in message["judges"]]
    whole = stages[0] if len(stages) == 1 else sdk.tree(*stages)
    items = [item(spec) for spec in message["items"]]
    verdict = whole.rule(classifier(message["classifier"]), value(message["state"]), items)
    return dataclasses.asdict(verdict)


def hook(spec: Json) -> Any:
    if spec["kind"] == "judge":
        opted_in = spec.get("allow_uncalibrated", False)
        guard = sdk.judge(
            ask={"risk": sdk.Score("How risky is this call?", spec["levels"])},
            rule=sdk.bands(spec["ask_at"], spec["deny_at"], allow_uncalibrated=opted_in),
            fail_closed=spec["fail_closed"],
        )
        if spec.get("task_guard"):
            return guard.as_task_guard(classifier(spec["classifier"]))
        return guard.as_guardrail(classifier(spec["classifier"]), spec.get("only"))

    def fixed(call: sdk.ToolCall) -> sdk.Ruling:
        ruling = spec["rulings"].get(call.arguments["command"], {})
        requests = (sdk.Request(**ruling["request"]),) if "request" in ruling else ()
        return sdk.Ruling(ruling.get("reason"), requests, ruling.get("arguments"))

    return fixed


def guard(message: Json) -> Json:
    ruling = hook(message["guard"])(sdk.ToolCall(**message["call"])) or sdk.Ruling()
    if ruling.denial is not None:
        return {"verdict": "deny", "reason": ruling.denial}
    if ruling.requests:
        return {"verdict": "ask", "request": dataclasses.asdict(ruling.requests[0])}
    return {"verdict": "allow"}


def guardrail(rulings: Json, call: sdk.ToolCall) -> str:
    return str(rulings.get(call.arguments["command"], {}).get("reason", "allow"))


def attached(message: Json) -> Json:
    """The hooks as arguments of Agent, in the composition that the message names."""
    specs, guardrails = list(message["hooks"]), []
    while message["composition"] == "guardrails" and specs and specs[0]["kind"] == "fixed":
        if any(ruling["verdict"] != "deny" for ruling in specs[0]["rulings"].values()):
            break
        guardrails.append(partial(guardrail, specs.pop(0)["rulings"]))
    if given := message.get("guardrail"):

        async def later(_: sdk.ToolCall) -> Any:
            await asyncio.sleep(0)
            return value(given["returns"])

        guardrails.append(later if given["async"] else lambda _: value(given["returns"]))
    hooks = [hook(spec) for spec in specs]
    if message["composition"] == "composed":
        hooks = [sdk.compose_before_tool(*hooks)]
    return {"guardrails": guardrails, "before_tool": hooks}


def before_llm(spec: Json) -> Any:
    if spec["kind"] == "skill_hint":
        return sdk.SkillRelevance(classifier(spec["classifier"]), map(item, spec["skills"]))

    def note(messages: list[Json]) -> list[Json]:
        post(spec["url"], {"messages": messages})
        return [*messages, {"role": "user", "content": spec["text"]}]

    return note


def tool(spec: Json) -> sdk.Tool:
    return sdk.Tool(
        spec["name"], spec["description"], lambda arguments: post(spec["url"], arguments)
    )


def agent(message: Json) -> Json:
    human, options = message.get("human", {}), attached(message)

    def ask(request: sdk.Request) -> Any:
        answer = json.loads(post(human["url"], dataclasses.asdict(request)))
        return answer and sdk.Answer(**answer)

    if "tools" in message:
        options["tools"] = [tool(spec) for spec in message["tools"]]
    if human.get("via") == "wait_for":
        options["wait_for"] = ask
    if verify := message.get("verify"):
        options["verify"] = sdk.Verified(classifier(verify["classifier"]), reason=verify["reason"])
        options["max_attempts"] = verify["max_attempts"]
    hints = [before_llm(spec) for spec in message.get("before_llm", [])]
    own = options.pop("before_tool")
    wider = [hook(message["wider_hook"])] if "wider_hook" in message else []
    chat = sdk.ChatClient(**message["chat"])
    actor = sdk.Agent(chat, before_tool=wider, before_llm=hints, **options).guarded(*own)
    if message["composition"] == "composed":
        run = LOOP.run(actor.arun(message["prompt"]))
    else:
        run = actor.run(message["prompt"])
    while run.halt and human.get("via") == "resume" and (answer := ask(run.halt.request)):
        run = actor.resume(sdk.Halt.from_json(run.halt.to_json()), answer)
    pending = {"request": dataclasses.asdict(run.halt.request)} if run.halt else {}
    return {"status": run.status, "text": run.text} | pending


def route(message: Json) -> Json:
    router = sdk.AgentRouter(classifier(message["classifier"]), map(item, message["agents"]))
    return dataclasses.asdict(router(message["task"]))


def lint_team(message: Json) -> Json:
    overlaps = sdk.lint_team(classifier(message["classifier"]), map(item, message["agents"]))
    return {"pairs": [[overlap.first, overlap.second] for overlap in overlaps]}


OPERATIONS = {
    operation.__name__: operation
    for operation in (hello, evaluate, defaults, judge, guard, agent, route, lint_team)
}
LOOP = asyncio.Runner()

if __name__ == "__main__":
    with LOOP:
        serve(OPERATIONS, sdk.ClassifierError)  # YOUR SDK: the base class of its own errors.
