"""The adapter for jevjudge. It only translates: it sorts, checks and retries nothing."""

import dataclasses
import inspect
import json
import os
import platform
import ssl
from collections.abc import Awaitable, Callable
from itertools import takewhile
from types import SimpleNamespace
from typing import Any

# First, since it makes the imports below faster.
import pipe
from pipe import Json, at_once, events, kept, post, value

# isort: split
import httpx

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
EVERYTHING = {
    "positions": ["first", "middle", "last"],
    "verdicts": ["allow", "deny", "ask", "rewrite"],
    "dialect": "openai-chat",
    "durable": True,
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
            *("chunking", "rules", "host", "guard", "seams", "scenarios", "reuse", "host.durable"),
            *("host.recover", "guard.on", "guard.questions", "rules.hysteresis"),
        ],
        "options": pipe.surface(sdk.create_classifier, OPTIONS),
        "other_clients": ["async"],
        "compositions": [
            {
                "name": "list",
                "description": "Agent(before_tool=[a, b]).run",
                "resume": True,
                "wider": True,
                **EVERYTHING,
            },
            {
                "name": "composed",
                "description": "Agent(before_tool=[compose_before_tool(a, b)]).arun",
                **EVERYTHING,
            },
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
            return httpx.Response(
                response.status_code,
                headers=response.headers,
                content=b"".join(response.iter_raw()),
            )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return self.handle_request(request)


def questions(encoded: Any) -> dict[str, sdk.Question]:
    # YOUR SDK: build its question types.
    return {key: sdk.question_from_wire(wire) for key, wire in value(encoded).items()}


def classifier(spec: Json) -> sdk.Classifier:
    return kept(spec, lambda: new_classifier(spec))


def new_classifier(spec: Json) -> sdk.Classifier:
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
    if mark := spec.get("mark_body"):
        options["body_transform"] = lambda body: body | {mark: True}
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


def evaluate(message: Json) -> Any:
    work = evaluated(message)
    return work if message.get("client") == "async" else at_once(work)


async def evaluated(message: Json) -> Json:
    client = classifier(message["classifier"])
    state = pipe.owned(message, "state", value(message["state"]))
    asked = pipe.owned(message, "questions", questions(message["questions"]))
    for variables in message.get("rounds", [{}]):
        os.environ.update(variables)
        with pipe.watching(message, state, asked):
            # YOUR SDK: call it, and return its Decision in the shape of a System One reply.
            if message.get("client") == "async":
                decision = await client.aevaluate(state, asked)
            else:
                decision = client.evaluate(state, asked)
    wire = decision.to_wire()
    pipe.empty_if_owned(message, decision.answers)
    return wire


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
    def build() -> sdk.Judge:
        with pipe.warnings_as_events():
            stages = [single_judge(spec) for spec in message["judges"]]
        return stages[0] if len(stages) == 1 else sdk.tree(*stages)

    subject = message.get("subject")
    verdict = kept(message, build).rule(
        classifier(message["classifier"]),
        value(message["state"]),
        [item(spec) for spec in message["items"]],
        previous=pipe.memory.get(subject) if subject else None,
    )
    if subject:
        pipe.memory[subject] = verdict
    return dataclasses.asdict(verdict)


def guard_hook(spec: Json) -> Any:
    def on(call: Json) -> Json:
        return {name: call["arguments"][name] for name in spec["on"]}

    more = {text: sdk.Score(text, spec["levels"]) for text in spec.get("more_questions", [])}
    policy = {name: spec[name] for name in ("allow_uncalibrated", "hysteresis") if name in spec}
    risk = sdk.judge(
        on=on if "on" in spec else None,
        ask={"risk": sdk.Score("How risky is this call?", spec["levels"]), **more},
        rule=sdk.bands(spec["ask_at"], spec["deny_at"], **policy),
        fail_closed=spec["fail_closed"],
    )
    if spec.get("task_guard"):
        return risk.as_task_guard(classifier(spec["classifier"]))
    return risk.as_guardrail(classifier(spec["classifier"]), spec.get("only"))


def hook(spec: Json) -> Any:
    if spec["kind"] == "judge":
        return kept(spec, lambda: guard_hook(spec))

    def hosts_own(call: sdk.ToolCall) -> sdk.Ruling:
        said = pipe.ruling(spec, call.name, call.arguments)
        requests = (sdk.Request(**said["request"]),) if "request" in said else ()
        return sdk.Ruling(said.get("reason"), requests, said.get("arguments"))

    return hosts_own


def guard(message: Json) -> Json:
    ruling = hook(message["guard"])(sdk.ToolCall(**message["call"])) or sdk.Ruling()
    if ruling.denial is not None:
        return {"verdict": "deny", "reason": ruling.denial}
    if ruling.requests:
        return {"verdict": "ask", "request": dataclasses.asdict(ruling.requests[0])}
    return {"verdict": "allow"}


def guardrail(spec: Json) -> Callable[[sdk.ToolCall], str]:
    return lambda call: str(pipe.ruling(spec, call.name, call.arguments).get("reason", "allow"))


def before_llm(spec: Json) -> Any:
    if spec["kind"] == "skill_hint":
        return sdk.SkillRelevance(classifier(spec["classifier"]), map(item, spec["skills"]))

    def note(messages: list[Json]) -> list[Json]:
        post(spec["url"], {"messages": messages})
        return [*messages, {"role": "system", "content": spec["text"]}]

    return note


def tool(spec: Json) -> sdk.Tool:
    return sdk.Tool(
        spec["name"], spec["description"], lambda arguments: post(spec["url"], arguments)
    )


def new_agent(message: Json) -> sdk.Agent:
    def wait_for(request: sdk.Request) -> Any:
        [answer] = pipe.ask(message, [dataclasses.asdict(request)])
        return answer and sdk.Answer(**answer)

    specs, composition = message["hooks"], message["composition"]
    rails = list(takewhile(pipe.can_be_a_guardrail, specs)) if composition == "guardrails" else []
    hooks = [hook(spec) for spec in specs[len(rails) :]]
    options: Json = {"guardrails": [guardrail(spec) for spec in rails]}
    if "guardrail" in message:
        options["guardrails"].append(pipe.guardrail_of(message["guardrail"]))
    if "tools" in message:
        options["tools"] = [tool(spec) for spec in message["tools"]]
    if "wider_hook" in message:
        options["before_tool"] = [hook(message["wider_hook"])]
    if pipe.answers_by(message) == "wait_for":
        options["wait_for"] = wait_for
    if verify := message.get("verify"):
        options["verify"] = sdk.Verified(classifier(verify["classifier"]), reason=verify["reason"])
        options["max_attempts"] = verify["max_attempts"]
    hints = [before_llm(spec) for spec in message.get("before_llm", [])]
    actor = sdk.Agent(sdk.ChatClient(**message["chat"]), before_llm=hints, **options)
    if composition == "composed":
        return actor.guarded(sdk.compose_before_tool(*hooks))
    return actor.guarded(*hooks)


def agent(message: Json) -> Any:
    work = run_to_its_end(message)
    return work if message["composition"] == "composed" else at_once(work)


async def run_to_its_end(message: Json) -> Json:
    actor = kept(message, lambda: new_agent(message))
    is_async = message["composition"] == "composed"

    async def resume(*point: Any) -> sdk.Run:
        return await actor.aresume(*point) if is_async else actor.resume(*point)

    async def start() -> sdk.Run:
        if saved := message.get("resume"):
            return await resume(
                sdk.Halt.from_json(saved["saved"]), sdk.Answer(**saved["answers"][0])
            )
        return await actor.arun(message["prompt"]) if is_async else actor.run(message["prompt"])

    async def recovering(step: Awaitable[sdk.Run]) -> sdk.Run:
        try:
            return await step
        except sdk.ClassifierError as error:
            if not message.get("recover") or (point := sdk.checkpoint_of(error)) is None:
                raise
            return await resume(point)

    run = await recovering(start())
    while run.halt and pipe.answers_by(message) == "resume":
        [answer] = pipe.ask(message, [dataclasses.asdict(run.halt.request)])
        if answer is None:
            break
        run = await recovering(resume(run.halt, sdk.Answer(**answer)))
    ending = {"status": run.status, "text": run.text}
    if run.halt is None:
        return ending
    saved = {"saved": run.halt.to_json()} if message.get("save") else {}
    return {**ending, "request": dataclasses.asdict(run.halt.request), **saved}


def route(message: Json) -> Json:
    agents = [item(spec) for spec in message["agents"]]
    router = kept(message, lambda: sdk.AgentRouter(classifier(message["classifier"]), agents))
    return dataclasses.asdict(router(message["task"]))


def lint_team(message: Json) -> Json:
    overlaps = sdk.lint_team(classifier(message["classifier"]), map(item, message["agents"]))
    return {"pairs": [[overlap.first, overlap.second] for overlap in overlaps]}


OPERATIONS = {
    operation.__name__: operation
    for operation in (hello, evaluate, defaults, judge, guard, agent, route, lint_team)
}

if __name__ == "__main__":
    pipe.serve(OPERATIONS, sdk.ClassifierError)  # YOUR SDK: the base class of its own errors.
