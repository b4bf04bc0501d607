"""A classifier, a chat model, a human and an agent that need no server."""

import json

import httpx

import jevjudge
from jevjudge import Agent, Answer, ChatClient, Request, Ruling, Tool, ToolCall
from jevparity.mock.answers import decision, valued

URL = "http://127.0.0.1:9/v1"
CALL = ToolCall("1", "shell", {"command": "ls"})


def rating(rate):
    """A classifier that gives every question the value `rate(state)`."""

    def evaluate(state, questions):
        value = rate(state)
        said = {key: valued(jevjudge.question_to_wire(q), value) for key, q in questions.items()}
        return jevjudge.decode_decision(decision(said), questions)

    return jevjudge.create_classifier(evaluate=evaluate)


def saying(*values):
    """A classifier that gives each value in turn, and then the last one again."""
    left = list(values)
    return rating(lambda _: left.pop(0) if len(left) > 1 else left[0])


def answering(status, **content):
    """A classifier whose server always gives this reply."""
    transport = httpx.MockTransport(lambda _: httpx.Response(status, **content))
    return jevjudge.create_classifier(base_url=URL, transport=transport, retries=0)


def band(ruling):
    if ruling is not None and ruling.denial is not None:
        return "deny"
    return "ask" if ruling is not None and ruling.requests else "allow"


def wants(*commands, finish_reason="tool_calls"):
    """A turn that calls the shell with each command."""
    written = [json.dumps({"command": command}) for command in commands]
    return writes(*written, finish_reason=finish_reason)


def writes(*arguments, finish_reason="tool_calls"):
    """A turn whose calls have these arguments, verbatim. They all share one id."""
    calls = [{"id": "call", "function": {"name": "shell", "arguments": text}} for text in arguments]
    return {"message": {"role": "assistant", "tool_calls": calls}, "finish_reason": finish_reason}


def says(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return {"message": message, "finish_reason": finish_reason}


class Scene:
    """A model that takes these turns, then says "Done.". A number is a failure with that status."""

    def __init__(self, *turns):
        self.turns = list(turns)
        self.sent, self.ran, self.shown = [], [], []

    def chat(self, kind=ChatClient):
        return kind(URL, "m", transport=httpx.MockTransport(self._reply), retries=0)

    def agent(self, *hooks, run=None, **options):
        tool = Tool("shell", "Runs a command.", run or self.shell)
        return Agent(self.chat(), [tool], before_tool=hooks, **options)

    def shell(self, arguments):
        self.ran.append(arguments["command"])
        return f"ran {arguments['command']}"

    def approve(self, request):
        self.shown.append(request)
        return Answer(request.id, ok=True)

    def results(self):
        """What the model was last told of its calls."""
        return [said["content"] for said in self.sent[-1]["messages"] if said["role"] == "tool"]

    def _reply(self, request):
        self.sent.append(json.loads(request.content))
        turn = self.turns.pop(0) if self.turns else says("Done.")
        if isinstance(turn, int):
            return httpx.Response(turn)
        return httpx.Response(200, content=json.dumps({"choices": [turn]}))


def ask(call):
    return Ruling(requests=(Request(f"Run {call.arguments['command']}?"),))


def force(call):
    """A rewriter that is not idempotent."""
    return Ruling(arguments={"command": call.arguments["command"] + " --force"})


def yes(halt):
    return Answer(halt.request.id, ok=True)


def in_turn(*behaviours):
    """A function that behaves as each of these in turn, and then as the last."""
    left = list(behaviours)
    return lambda event: (left.pop(0) if len(left) > 1 else left[0])(event)


def raising(error):
    def fail(*_):
        raise error

    return fail


def passes(_):
    return None
