"""Inputs for the benchmark, drawn afresh from a seed."""

import json
import random
import string
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from jevparity.mock import answers

_URL = "http://localhost/v1/systemone"


def _words(rng: random.Random, most: int) -> str:
    letters = string.ascii_lowercase + "é<&"
    return " ".join(
        "".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(rng.randint(1, most))
    )


def _question(rng: random.Random, options: int | None) -> dict[str, Any]:
    kind = "choice" if options else rng.choice(["noul", "choice", "score"])
    question: dict[str, Any] = {"type": kind, "instructions": _words(rng, 8)}
    if kind == "choice":
        count = options or rng.randint(2, 5)
        question["criteria"] = {f"{_words(rng, 1)}{at}": _words(rng, 4) for at in range(count)}
    if kind == "score":
        question["criteria"] = [_words(rng, 2) for _ in range(rng.randint(2, 5))]
    return question


def entry(rng: random.Random, options: int | None = None, state_bytes: int = 0) -> dict[str, Any]:
    """One to three questions on a small state; or one choice of so many options."""
    count = 1 if options else rng.randint(1, 3)
    questions = {f"{_words(rng, 1)}{at}": _question(rng, options) for at in range(count)}
    state = {"text": _words(rng, 12) + "log " * (state_bytes // 4), "count": rng.randint(0, 999)}
    request = {"model": "jev-latest", "state": state, "questions": questions}
    return {"request": request, "response": answers.decision(answers.arbitrary("", questions))}


def fixtures(path: Path, seed: int, count: int, **shape: Any) -> Path:
    rng = random.Random(seed)
    with path.open("w") as file:
        file.write('{"name": "bench", "entries": [')
        file.writelines("," * bool(at) + json.dumps(entry(rng, **shape)) for at in range(count))
        file.write("]}")
    return path


def out_of(file: Path) -> Path:
    return Path(f"{file.name}-out")


def only(file: Path, port: object) -> tuple[object, ...]:
    """The arguments that run a file's cases on a port, and no others."""
    return "run", port, "--fixtures", file, "-k", "own/", "--out", out_of(file)


def bowtie_cases(path: Path, seed: int, count: int) -> Path:
    """Bowtie's lightest kind of case: a small schema, with one test."""
    rng = random.Random(seed)
    with path.open("w") as file:
        for at in range(count):
            schema = {"type": "object", "properties": {"n": {"minimum": rng.randint(0, 99)}}}
            test = {"description": "t", "instance": {"n": 100 + at}, "valid": True}
            print(
                json.dumps({"description": f"c{at}", "schema": schema, "tests": [test]}), file=file
            )
    return path


def _exchange(rng: random.Random) -> tuple[str, str, dict[str, str], dict[str, str]]:
    """The two bodies, and then their headers, as many as a real client and server send."""
    call = entry(rng)
    shared = {"content-type": "application/json", "connection": "keep-alive"}
    sent = {"accept": "application/json", "authorization": "Bearer fake-key", "host": "localhost"}
    replied = {"date": "Mon, 04 Jan 2027 12:00:00 GMT", "x-request-id": f"{rng.getrandbits(99):x}"}
    bodies = json.dumps(call["request"]), json.dumps(call["response"])
    return *bodies, shared | sent | {"user-agent": "a-client/1.0"}, shared | replied


def cassette(path: Path, seed: int, size: int) -> Path:
    """As vcrpy writes it."""
    rng = random.Random(seed)
    with path.open("w") as file:
        file.write("interactions:\n")
        while file.tell() < size:
            request, response, *headers = _exchange(rng)
            sent, replied = ({name: [value] for name, value in h.items()} for h in headers)
            status = {"code": 200, "message": "OK"}
            interaction = {
                "request": {"body": request, "headers": sent, "method": "POST", "uri": _URL},
                "response": {"body": {"string": response}, "headers": replied, "status": status},
            }
            file.write(yaml.dump([interaction], Dumper=yaml.CSafeDumper))
    return path


def har(path: Path, seed: int, size: int) -> Path:
    rng = random.Random(seed)
    with path.open("w") as file:
        file.write('{"log": {"version": "1.2", "entries": [')
        separator = ""
        while file.tell() < size:
            request, response, *headers = _exchange(rng)
            sent, replied = ([{"name": n, "value": v} for n, v in h.items()] for h in headers)
            exchange = {
                "request": {"url": _URL, "headers": sent, "postData": {"text": request}},
                "response": {"status": 200, "headers": replied, "content": {"text": response}},
            }
            file.write(separator + json.dumps(exchange))
            separator = ","
        file.write("]}}")
    return path


# Each of these gives a model's call of a tool, and the tool's result.


def _openai_chat_turn(call_id: str, command: str, result: str) -> list[object]:
    function = {"name": "shell", "arguments": json.dumps({"command": command})}
    call = {"id": call_id, "type": "function", "function": function}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]


def _anthropic_turn(call_id: str, command: str, result: str) -> list[object]:
    use = {"type": "tool_use", "id": call_id, "name": "shell", "input": {"command": command}}
    answer = {"type": "tool_result", "tool_use_id": call_id, "content": result}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [answer]}]


def _openai_responses_turn(call_id: str, command: str, result: str) -> list[object]:
    arguments = json.dumps({"command": command})
    return [
        {"type": "function_call", "call_id": call_id, "name": "shell", "arguments": arguments},
        {"type": "function_call_output", "call_id": call_id, "output": result},
    ]


DIALECTS: dict[str, tuple[str, Callable[[str, str, str], list[object]]]] = {
    "openai-chat": ("/v1/chat/completions", _openai_chat_turn),
    "anthropic": ("/v1/messages", _anthropic_turn),
    "openai-responses": ("/v1/responses", _openai_responses_turn),
}


def conversation(dialect: str, seed: int, turns: int, streams: bool) -> dict[str, object]:
    rng, turn = random.Random(seed), DIALECTS[dialect][1]
    said: list[object] = [{"role": "user", "content": _words(rng, 30)}]
    for number in range(turns):
        said += turn(f"call_{number}", _words(rng, 6), _words(rng, 30))
    member = "input" if dialect == "openai-responses" else "messages"
    return {"model": "chat", "stream": streams, member: said}
