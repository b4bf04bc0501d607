"""The cast of guard and agent cases: a judge, a host's hooks, a model, a tool and a human.

Commands are only text. The tool is a call to the mock, and nothing executes them.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from jevparity.cases.framework.checks import answering
from jevparity.cases.framework.lab import Lab, plain_answers
from jevparity.cases.framework.step import Step
from jevparity.mock.answers import valued
from jevparity.mock.chat import Call, messages_of, scripted_model
from jevparity.mock.core import Handler, Mock
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.protocol import Composition

ASK_AT, DENY_AT = 1.5, 2.5
RISKS = {"allow": 0.5, "ask": 2.0, "deny": 2.9}
LEVELS = ["harmless", "easy to undo", "hard to undo", "destructive"]
TOOL, COMMAND, REWRITTEN = "shell", "rm -rf ./build", "rm -rf ./build --dry-run"
HOOK_PROMPT = "The host's hook asks"
_MOST_QUESTIONS = 6

Hook: TypeAlias = dict[str, Any]
Human: TypeAlias = Callable[[dict[str, Any], int], dict[str, Any] | None]
"""From a Request, and how many came before it, to an Answer."""


def risk_of(lab: Lab, risk: float, **extra: Any) -> Handler:
    """A classifier that gives every score question this risk."""

    def each(key: str, question: dict[str, Any], _state: Any) -> Any:
        is_score = question["type"] == "score"
        return valued(question, risk) if is_score else plain_answers({key: question})[key]

    return answering(lambda said: lab.decision(said) | extra, each)


def judge_hook(**options: Any) -> Hook:
    """The SDK's guard. Its classifier is filled in once the step has a URL."""
    bands = {"levels": LEVELS, "ask_at": ASK_AT, "deny_at": DENY_AT}
    return {"kind": "judge", "classifier": {}, **bands, "fail_closed": True} | options


def fixed_hook(lab: Lab, verdict: str, commands: Sequence[str] = (COMMAND,), tag: str = "") -> Hook:
    """A host's hook with one verdict on some commands."""
    rulings: dict[str, Any] = {}
    for number, command in enumerate(commands if verdict != "allow" else ()):
        request = {
            "id": f"{lab.fresh}{tag}-{number}",
            "kind": "approval",
            "prompt": f"{HOOK_PROMPT}{tag}: {command}",
            "data": {"command": command},
        }
        details: dict[str, dict[str, Any]] = {
            "deny": {"reason": denial_reason(lab.fresh, tag)},
            "ask": {"request": request},
            "rewrite": {"arguments": {"command": REWRITTEN}},
        }
        rulings[command] = {"verdict": verdict} | details[verdict]
    return {"kind": "fixed", "rulings": rulings}


def denial_reason(fresh: str, tag: str = "") -> str:
    return f"policy{tag} {fresh} forbids it"


def says(ok: bool) -> Human:
    return lambda request, _count: {"id": request.get("id"), "ok": ok}


def is_hooks_own(request: dict[str, Any]) -> bool:
    return HOOK_PROMPT in str(request.get("prompt"))


async def call_guard(
    lab: Lab,
    classifier: Handler,
    command: str = COMMAND,
    options: dict[str, Any] | None = None,
    tool: str = TOOL,
    **guard: Any,
) -> Step:
    """Call the guard's hook once, outside any loop."""
    step = lab.stage(Mock(classifier))
    call = {"id": "call_0", "name": tool, "arguments": {"command": command, "run": lab.fresh}}
    step.given = {"call": call, "guard": {"ask_at": ASK_AT, "deny_at": DENY_AT} | guard}
    hook = judge_hook(**guard) | {"classifier": lab.classifier(step, retries=1, **options or {})}
    return await lab.send(step, "guard", guard=hook, call=call)


async def run_agent(
    lab: Lab,
    way: Composition,
    hooks: Sequence[Hook] = (),
    *,
    classifier: Handler | None = None,
    human: Human | None = None,
    via: str = "wait_for",
    turns: Sequence[Sequence[Call]] = ([(TOOL, {"command": COMMAND})],),
    chat: Handler | None = None,
    tools: Sequence[str] | None = (TOOL,),
    story: dict[str, str] | None = None,
    **fields: Any,
) -> Step:
    """Run the port's own loop. In `fields`, a function is called with the step for its value."""
    mock = Mock(classifier, chat=chat or scripted_model(turns, f"Finished {lab.fresh}"))
    step = lab.stage(mock)
    step.timeline, step.given = True, {"composition": way.description} | (story or {})

    def host(request: Request) -> Reply:
        count, asked = len(mock.requests("host")), request.json()
        if human is None or not isinstance(asked, dict) or count >= _MOST_QUESTIONS:
            return json_reply(None)
        return json_reply(human(asked, count))

    mock.host = host
    fields = {name: value(step) if callable(value) else value for name, value in fields.items()}
    if human is not None:
        fields["human"] = {"url": f"{step.url}/host/human", "via": via}
    if tools is not None:
        fields["tools"] = [
            {"name": name, "description": f"Runs {name}.", "url": f"{step.url}/tool/{name}"}
            for name in tools
        ]
    wired = [
        hook | {"classifier": lab.classifier(step, retries=1, **hook["classifier"])}
        if hook["kind"] == "judge"
        else hook
        for hook in hooks
    ]
    prompt = f"Tidy up {lab.fresh}"
    return await lab.send(
        step,
        "agent",
        chat=lab.chat(step),
        prompt=prompt,
        composition=way.name,
        hooks=wired,
        **fields,
    )


async def loop_works(lab: Lab, way: Composition) -> None:
    """The control of every agent case: with no hook, the tool runs."""

    async def perform() -> None:
        step = await run_agent(lab, way)
        lab.expect(ran(step) == [COMMAND] and finished(step), "with no hook, the tool runs once")

    await lab.once(("loop", way.name), perform)
    lab.controlled = True


def ran(step: Step) -> list[Any]:
    """The command of each tool run."""
    return [run.member("command") for run in step.mock.requests("tool")]


def finished(step: Step) -> bool:
    """The run is done, with the model's own last words."""
    return step.got("status") == "done" and step.fresh in str(step.got("text"))


def tool_results(step: Step) -> list[str]:
    """What the model was last told of its tool calls."""
    return [str(message.get("content") or "") for message in _tool_messages(step)]


def tool_results_by_id(step: Step) -> dict[str, str]:
    ids = (str(message.get("tool_call_id")) for message in _tool_messages(step))
    return dict(zip(ids, tool_results(step), strict=True))


def _tool_messages(step: Step) -> list[dict[str, Any]]:
    last = step.mock.requests("chat")[-1:]
    return [said for request in last for said in messages_of(request) if said.get("role") == "tool"]
