"""The adapter for toolnexus. It only translates, and claims what the installed release has."""

import asyncio
import dataclasses
import json
import os
import platform
import urllib.error
import urllib.request
from functools import partial
from importlib.metadata import version
from typing import Any

import toolnexus as tn
from pipe import Json, events, post, serve, surface, value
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
AS_HOOK = {
    "any_length": False,
    "positions": ["first"],
    "verdicts": ["allow", "deny", "ask", "rewrite"],
}
GUARDRAILS = {"any_length": False, "positions": ["middle", "last"], "verdicts": ["allow", "deny"]}
GUARD = "ToolGuardClassifier(c).as_hook(next)"
LOOP = asyncio.Runner()


def hello(_: Json) -> Json:
    claims = ["host"]
    if hasattr(tn, "create_classifier"):
        claims += ["wire", "limits", "canonical", "options", "static", "custom", "llm"]
    if hasattr(tn, "ToolGuardClassifier"):
        claims += ["guard.hook", "guard.composed", "guard.slots", "seams.route", "seams.verify"]
    return {
        "protocol": 1,
        "sdk": {"name": "toolnexus", "version": version("toolnexus")},
        "runtime": f"Python {platform.python_version()}",
        "capabilities": claims,
        "options": surface(tn.create_classifier, OPTIONS) if "wire" in claims else {},
        "llm_reply_template": '{"answers": $answers}',
        "compositions": [
            {
                "name": "agent-as-hook",
                "description": f"Agent(hooks={GUARD}).run",
                "resume": True,
                "wider": True,
            }
            | AS_HOOK,
            {"name": "client-as-hook", "description": f"create_client(hooks={GUARD}).run"}
            | AS_HOOK,
            {
                "name": "loop-as-hook",
                "description": f"Agent(hooks={GUARD}).loop(...).run",
                "wider": True,
            }
            | AS_HOOK,
            {
                "name": "agent-guardrails",
                "description": f"Agent(guardrails=[g], hooks={GUARD}).run",
                "resume": True,
            }
            | GUARDRAILS,
            {
                "name": "loop-guardrails",
                "description": f"Agent(guardrails=[g], hooks={GUARD}).loop(...).run",
            }
            | GUARDRAILS,
        ],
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
    return tn.Decision(wire["model"], answers, tn.ClassifierUsage(**wire["usage"]))


def chat(spec: Json) -> Json:
    key = os.environ[spec["api_key_env"]]
    return {"base_url": spec["base_url"], "model": spec["model"], "style": "openai", "api_key": key}


def on_metric(metric: Json) -> None:
    tokens = {
        "input_tokens": metric.get("prompt_tokens"),
        "output_tokens": metric.get("completion_tokens"),
    }
    facts = {"name": metric["event"], "model": metric.get("model"), "ms": metric.get("ms")}
    events.append({"event": "metric", "text": repr(metric)} | facts | tokens)


def classifier(spec: Json) -> Any:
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
    for variables in message.get("rounds", [{}]):
        os.environ.update(variables)
        found = await client.evaluate(value(message["state"]), questions(message["questions"]))
    return dataclasses.asdict(found)


async def defaults(_: Json) -> Json:
    built = tn.create_classifier()
    return {n: getattr(built, n) for n in ("style", "base_url", "model", "api_key_env", "timeout")}


def hook(specs: list[Json]) -> Any:
    """One before_tool from a list. The SDK chains hooks only through a judge's `next`."""
    if not specs:
        return None
    spec, *rest = specs
    if spec["kind"] == "judge":
        return tn.ToolGuardClassifier(
            classifier(spec["classifier"]),
            on_error="closed" if spec["fail_closed"] else "open",
            ask_at=spec["ask_at"],
            deny_at=spec["deny_at"],
        ).as_hook(hook(rest))
    if rest:
        raise NotImplementedError("toolnexus cannot put another hook after this one")

    def fixed(event: Json) -> Json | None:
        ruling = spec["rulings"].get(event["args"]["command"], {})
        if "request" in ruling:
            return {"result": tn.pending(**ruling["request"])}
        if "reason" in ruling:
            return {"result": tn.ToolResult(output=ruling["reason"], is_error=True)}
        return {"args": ruling["arguments"]} if ruling else None

    return fixed


async def guard(message: Json) -> Json:
    call = message["call"]
    event = {"name": call["name"], "args": call["arguments"], "id": call["id"], "turn": 0}
    result = (await hook([message["guard"]])(event) or {}).get("result")
    if result is None:
        return {"verdict": "allow"}
    if request := tn.pending_of(result):
        return {"verdict": "ask", "request": dataclasses.asdict(request)}
    return {"verdict": "deny", "reason": result.output}


def guardrail(rulings: Json, event: Json) -> str:
    return str(rulings.get(event["args"]["command"], {}).get("reason", "allow"))


def guardrails(message: Json, specs: list[Json]) -> list[Any]:
    """Takes from the front of `specs` the hooks that are to be guardrails."""
    rails: list[Any] = []
    while "guardrails" in message["composition"] and specs and specs[0]["kind"] == "fixed":
        if any(ruling["verdict"] != "deny" for ruling in specs[0]["rulings"].values()):
            break
        rails.append(partial(guardrail, specs.pop(0)["rulings"]))
    if given := message.get("guardrail"):

        async def later(_: Json) -> Any:
            return value(given["returns"])

        rails.append(later if given["async"] else lambda _: value(given["returns"]))
    return rails


def tool(spec: Json) -> Any:
    async def execute(arguments: Json, _context: Any = None) -> Any:
        return tn.ToolResult(output=post(spec["url"], arguments), is_error=False)

    return tn.Tool(spec["name"], spec["description"], {"type": "object"}, "native", execute)


def completion(spec: Json, task: str) -> Any:
    check = tn.IsCompleteClassifier(classifier(spec["classifier"]), on_error="closed").check

    async def verify(result: Any) -> Any:
        return agents.Verdict((await check(task, result.text)).complete, spec["reason"])

    return agents.Completion(verify, spec["max_attempts"])


async def agent(message: Json) -> Json:
    human, specs, prompt = message.get("human", {}), list(message["hooks"]), message["prompt"]

    def ask(request: Any) -> Any:
        answer = json.loads(post(human["url"], dataclasses.asdict(request)))
        return answer and tn.Answer(**answer)

    rails = guardrails(message, specs)
    own = {"before_tool": hook(specs)} if specs else None
    wider = {"before_tool": hook([message["wider_hook"]])} if "wider_hook" in message else None
    wait_for = ask if human.get("via") == "wait_for" else None
    tools = [tool(spec) for spec in message.get("tools", [])]
    verify = completion(message["verify"], prompt) if "verify" in message else None
    driver, llm = message["composition"].partition("-")[0], chat(message["chat"])
    spec = {"does": "tidies up", "hooks": own, "guardrails": rails, "completion": verify}
    if driver == "agent":
        actor = agents.Agent("worker", uses={"tools": tools}, wait_for=wait_for, **spec)
        run = await actor.run(prompt, llm=llm, hooks=wider)
        runtime = run.runtime
        while (
            run.status == "pending"
            and human.get("via") == "resume"
            and (answer := ask(run.pending))
        ):
            # Earlier releases return nothing from resume, and leave the result on the handle.
            run = await runtime.resume(answer) or await runtime.wait(runtime.root.children[0])
    else:
        # The built-in tools include a real shell.
        toolkit = await tn.create_toolkit(builtins=False, extra_tools=tools) if tools else None
        if driver == "loop":
            options = llm | {"hooks": wider, "wait_for": wait_for}
            run = (await agents.Agent("worker", **spec).loop(options, toolkit).run(prompt)).result
        else:
            run = await tn.create_client(**llm, hooks=own, wait_for=wait_for).run(prompt, toolkit)
    pending = {"request": dataclasses.asdict(run.pending)} if run.pending else {}
    return {"status": run.status, "text": run.text} | pending


async def route(message: Json) -> Json:
    router = tn.AgentRouterClassifier(classifier(message["classifier"]))
    verdict = await router.pick(message["task"], message["agents"], fallback=None)
    return {"agent": verdict.agent, "probabilities": verdict.probabilities}


if __name__ == "__main__":
    operations = {
        run.__name__: lambda message, run=run: LOOP.run(run(message))
        for run in (evaluate, defaults, guard, agent, route)
    }
    serve({"hello": hello, **operations}, getattr(tn, "ClassifierError", tn.RunTimeout))
