"""The adapter for toolnexus. It only translates, and claims what the installed release has."""

import asyncio
import dataclasses
import json
import os
import platform
import urllib.error
import urllib.request
from collections.abc import Awaitable, Callable
from functools import partial
from importlib.metadata import version
from itertools import takewhile
from typing import Any

import halting
import pipe
import toolnexus as tn
from pipe import Json, events, kept, post, value
from toolnexus import agents

OPTIONS = {
    **{name: name for name in ("style", "model", "headers", "timeout", "retries", "client")},
    "baseUrl": "base_url",
    "apiKeyEnv": "api_key_env",
    "transport": "http_transport",
    "onError": "on_error",
    "requestParams": "request_params",
    "onMetric": "on_metric",
    "bodyTransform": "body_transform",
    "evaluate": "evaluate",
}
GUARD = "ToolGuardClassifier(c).as_hook(next)"
AS_HOOK = {
    "any_length": False,
    "positions": ["first"],
    "verdicts": ["allow", "deny", "ask", "rewrite"],
    "dialect": "openai-chat",
}
AFTER_GUARDRAILS = AS_HOOK | {"positions": ["middle", "last"], "verdicts": ["allow", "deny"]}


def client_loop(dialect: str, method: str) -> Json:
    style = dialect.removesuffix("-chat")
    return AS_HOOK | {
        "description": f'create_client(style="{style}", hooks={GUARD}).{method}',
        "guardrails": False,
        "verifier": False,
        "dialect": dialect,
        "streams": method == "stream",
    }


# The client has the four loops. Agent.run and Agent.loop wrap a client's run, so one style will do.
COMPOSITIONS: dict[str, Json] = {
    "agent-as-hook": AS_HOOK
    | {"description": f"Agent(hooks={GUARD}).run", "resume": True, "wider": True},
    "client-as-hook": client_loop("openai-chat", "run"),
    "client-stream": client_loop("openai-chat", "stream"),
    "client-anthropic": client_loop("anthropic", "run"),
    "client-anthropic-stream": client_loop("anthropic", "stream"),
    "loop-as-hook": AS_HOOK | {"description": f"Agent(hooks={GUARD}).loop(...).run", "wider": True},
    "agent-guardrails": AFTER_GUARDRAILS
    | {"description": f"Agent(guardrails=[g], hooks={GUARD}).run", "resume": True},
    "loop-guardrails": AFTER_GUARDRAILS
    | {"description": f"Agent(guardrails=[g], hooks={GUARD}).loop(...).run"},
}
OWN_ERRORS = tuple(
    getattr(module, name)
    for module, name in [(tn, "ClassifierError"), (tn.client, "ProviderError"), (tn, "RunTimeout")]
    if hasattr(module, name)
)
Start = Callable[[str], Awaitable[Any]]
"""Runs an agent on a prompt."""


def hello(_: Json) -> Json:
    claims = ["host", "scenarios"]
    if hasattr(tn, "create_classifier"):
        claims += ["wire", "reuse", "limits", "canonical", "options", "static", "custom", "llm"]
    if hasattr(tn, "ToolGuardClassifier"):
        claims += ["guard.hook", "guard.composed", "guard.slots", "seams.route", "seams.verify"]
    return {
        "protocol": 1,
        "sdk": {"name": "toolnexus", "version": version("toolnexus"), "location": tn.__file__},
        "runtime": f"Python {platform.python_version()}",
        "capabilities": claims,
        "options": pipe.surface(tn.create_classifier, OPTIONS) if "wire" in claims else {},
        "llm_reply_template": '{"answers": $answers}',
        "compositions": [{"name": name, **loop} for name, loop in COMPOSITIONS.items()],
    }


@dataclasses.dataclass
class Tagging:
    extra: dict[str, str]

    def post(self, url: str, headers: dict[str, str], body: bytes, timeout: float) -> Any:
        request = urllib.request.Request(url, body, headers | self.extra)
        try:
            response = urllib.request.urlopen(request, timeout=timeout)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            delay = response.headers.get("Retry-After")
            return tn.ClassifierResponse(response.status, response.read(), delay)


def question(wire: Json) -> Any:
    instructions, criteria = wire["instructions"], wire.get("criteria")
    if wire["type"] == "noul":
        if criteria is not None and len(criteria) == 1:
            raise pipe.Unrepresentable("NoulCriteria always has a string for both sides")
        return tn.NoulQuestion(
            instructions, None if criteria is None else tn.NoulCriteria(**criteria)
        )
    return {"choice": tn.ChoiceQuestion, "score": tn.ScoreQuestion}[wire["type"]](
        instructions, criteria
    )


def questions(encoded: Any) -> Json:
    return {key: question(wire) for key, wire in value(encoded).items()}


def decision(wire: Json) -> Any:
    types = {"noul": tn.NoulAnswer, "choice": tn.ChoiceAnswer, "score": tn.ScoreAnswer}
    answers = {key: types[answer["type"]](**answer) for key, answer in wire["answers"].items()}
    usage = tn.ClassifierUsage(**wire["usage"])
    return tn.Decision(wire["model"], answers, usage, wire.get("calibrated", True))


def chat(spec: Json, style: str = "openai") -> Json:
    key = os.environ[spec["api_key_env"]]
    return {"base_url": spec["base_url"], "model": spec["model"], "style": style, "api_key": key}


def on_metric(metric: Json) -> None:
    tokens = {
        "input_tokens": metric.get("prompt_tokens"),
        "output_tokens": metric.get("completion_tokens"),
    }
    facts = {"name": metric["event"], "model": metric.get("model"), "ms": metric.get("ms")}
    events.append({"event": "metric", "text": repr(metric)} | facts | tokens)


def classifier(spec: Json) -> Any:
    return kept(spec, lambda: new_classifier(spec))


def new_classifier(spec: Json) -> Any:
    plain = ("style", "base_url", "model", "api_key_env", "timeout", "retries", "headers")
    options = {name: spec[name] for name in plain if name in spec}
    if "records" in spec:
        options["decisions"] = [
            tn.RecordedDecision(value(r["state"]), questions(r["questions"]), r["response"])
            for r in spec["records"]
        ]
    if "chat" in spec:
        options["client"] = tn.create_client(**chat(spec["chat"]))
    if "request_params" in spec:
        options["request_params"] = value(spec["request_params"])
    if wrapper := spec.get("wrap_body"):
        options["body_transform"] = lambda body: {"model": body.pop("model"), wrapper: body}
    if mark := spec.get("mark_body"):
        options["body_transform"] = lambda body: body | {mark: True}
    if "transport" in spec:
        options["http_transport"] = Tagging(spec["transport"])
    if "on_error" in spec:
        tiers = iter(spec["on_error"])

        def on_error(info: Json) -> Any:
            events.append({"event": "on_error", "status": info.get("status"), "text": repr(info)})
            return next(tiers, "fail")

        options["on_error"] = on_error
    if spec.get("on_metric"):
        options["on_metric"] = on_metric
    if url := spec.get("evaluate"):
        options["evaluate"] = lambda state, asked: decision(
            json.loads(post(url, {"state": state, "keys": list(asked)}))
        )
    return tn.create_classifier(**options)


async def evaluate(message: Json) -> Json:
    client = classifier(message["classifier"])
    state = pipe.owned(message, "state", value(message["state"]))
    asked = pipe.owned(message, "questions", questions(message["questions"]))
    for variables in message.get("rounds", [{}]):
        os.environ.update(variables)
        with pipe.watching(message, state, asked):
            found = await client.evaluate(state, asked)
    read = dataclasses.asdict(found)
    pipe.empty_if_owned(message, found.answers)
    return read


async def defaults(_: Json) -> Json:
    built = tn.create_classifier()
    return {n: getattr(built, n) for n in ("style", "base_url", "model", "api_key_env", "timeout")}


def tool_guard(spec: Json) -> Any:
    return tn.ToolGuardClassifier(
        classifier(spec["classifier"]),
        on_error="closed" if spec["fail_closed"] else "open",
        ask_at=spec["ask_at"],
        deny_at=spec["deny_at"],
    )


def hook(specs: list[Json]) -> Any:
    """One before_tool from a list. The SDK chains hooks only through a judge's `next`."""
    if not specs:
        return None
    spec, *rest = specs
    if spec["kind"] == "judge":
        return kept(spec, lambda: tool_guard(spec)).as_hook(hook(rest))
    if rest:
        raise NotImplementedError("toolnexus cannot put another hook after this one")

    async def hosts_own(event: Json) -> Json | None:
        said = await asyncio.to_thread(pipe.ruling, spec, event["name"], event["args"])
        if said["verdict"] == "ask":
            return {"result": tn.pending(**said["request"])}
        if said["verdict"] == "deny":
            return {"result": tn.ToolResult(output=said["reason"], is_error=True)}
        return {"args": said["arguments"]} if said["verdict"] == "rewrite" else None

    return hosts_own


async def guard(message: Json) -> Json:
    call = message["call"]
    event = {"name": call["name"], "args": call["arguments"], "id": call["id"], "turn": 0}
    result = (await hook([message["guard"]])(event) or {}).get("result")
    if result is None:
        return {"verdict": "allow"}
    if request := tn.pending_of(result):
        return {"verdict": "ask", "request": dataclasses.asdict(request)}
    return {"verdict": "deny", "reason": result.output}


def guardrail(spec: Json) -> Callable[[Json], str]:
    return lambda event: str(pipe.ruling(spec, event["name"], event["args"]).get("reason", "allow"))


def tool(spec: Json) -> Any:
    async def execute(arguments: Json, _context: Any = None) -> Any:
        return tn.ToolResult(output=await halting.run_tool(spec, arguments), is_error=False)

    return tn.Tool(spec["name"], spec["description"], {"type": "object"}, "native", execute)


def completion(spec: Json, task: str) -> Any:
    check = tn.IsCompleteClassifier(classifier(spec["classifier"]), on_error="closed").check

    async def verify(result: Any) -> Any:
        return agents.Verdict((await check(task, result.text)).complete, spec["reason"])

    return agents.Completion(verify, spec["max_attempts"])


async def answer_to(message: Json, request: Any) -> Any:
    [answer] = await halting.ask(message, [dataclasses.asdict(request)])
    return answer and tn.Answer(**answer)


def agent_options(message: Json) -> Json:
    specs = message["hooks"]
    has_rails = message["composition"].endswith("guardrails")
    rails = [guardrail(spec) for spec in takewhile(pipe.can_be_a_guardrail, specs) if has_rails]
    own = hook(specs[len(rails) :])
    if "guardrail" in message:
        rails.append(pipe.guardrail_of(message["guardrail"]))
    verify = completion(message["verify"], message["prompt"]) if "verify" in message else None
    hooks = {"before_tool": own} if own else None
    return {"does": "tidies up", "hooks": hooks, "guardrails": rails, "completion": verify}


async def new_agent(message: Json) -> Start:
    name = message["composition"]
    loop, options = COMPOSITIONS[name], agent_options(message)
    llm = chat(message["chat"], loop["dialect"].removesuffix("-chat"))
    wider = {"before_tool": hook([message["wider_hook"]])} if "wider_hook" in message else None
    wait_for = partial(answer_to, message) if pipe.answers_by(message) == "wait_for" else None
    tools = [tool(spec) for spec in message.get("tools", [])]
    if name.startswith("agent"):
        actor = agents.Agent("worker", uses={"tools": tools}, wait_for=wait_for, **options)
        return partial(actor.run, llm=llm, hooks=wider)

    # The built-in tools include a real shell.
    toolkit = await tn.create_toolkit(builtins=False, extra_tools=tools) if tools else None
    if name.startswith("loop"):
        shared = llm | {"hooks": wider, "wait_for": wait_for}
        return partial(result_of_loop, agents.Agent("worker", **options).loop(shared, toolkit))
    client = tn.create_client(**llm, hooks=options["hooks"], wait_for=wait_for)
    run = partial(result_of_stream, client) if loop["streams"] else client.run
    return partial(run, toolkit=toolkit)


async def result_of_loop(loop: Any, prompt: str) -> Any:
    return (await loop.run(prompt)).result


async def result_of_stream(client: Any, prompt: str, toolkit: Any) -> Any:
    *_, done = [event async for event in client.stream(prompt, toolkit)]
    return done["result"]


async def agent(message: Json) -> Json:
    start = await kept(message, lambda: asyncio.create_task(new_agent(message)))
    first = run = await start(message["prompt"])
    while run.status == "pending" and pipe.answers_by(message) == "resume":
        if not (answer := await answer_to(message, run.pending)):
            break
        runtime = first.runtime
        # Earlier releases return nothing from resume, and leave the result on the handle.
        run = await runtime.resume(answer) or await runtime.wait(runtime.root.children[0])
    pending = {"request": dataclasses.asdict(run.pending)} if run.pending else {}
    return {"status": run.status, "text": run.text} | pending


async def route(message: Json) -> Json:
    router = kept(message, lambda: tn.AgentRouterClassifier(classifier(message["classifier"])))
    verdict = await router.pick(message["task"], message["agents"], fallback=None)
    return {"agent": verdict.agent, "probabilities": verdict.probabilities}


if __name__ == "__main__":
    operations = (hello, evaluate, defaults, guard, agent, route)
    pipe.serve({operation.__name__: operation for operation in operations}, OWN_ERRORS)
