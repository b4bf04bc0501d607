"""The adapter's share of the work for a plain client, sync or async, with no agent loop."""

import dataclasses
import inspect
import os
import platform
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack
from importlib import metadata
from types import ModuleType
from typing import Any

import pipe
from pipe import Json

pipe.adapter_files.add(__file__)


def handshake(package: str, module: ModuleType, *claims: str, has_both: bool = True) -> Json:
    """For an SDK that adds /v1 to its base URL. `has_both` means a sync and an async client."""
    return {
        "protocol": 1,
        "sdk": {"name": package, "version": metadata.version(package), "location": module.__file__},
        "runtime": f"Python {platform.python_version()}",
        "capabilities": ["wire.requests", "scenarios", "reuse", *claims],
        "appends_v1": True,
        "other_clients": ["async"] if has_both else [],
    }


@dataclasses.dataclass(frozen=True)
class Evaluate:
    """The `evaluate` operation, from the four steps that differ between SDKs."""

    connect: Callable[[Json, bool], Any]
    """A new client, from the classifier's options, and whether it is to be the async one."""
    question: Callable[[Json], Any]
    ask: Callable[[Any, Any, Json], Any]
    """Calls the client with the state and the questions."""
    decision: Callable[[Any], Json]
    async_only: bool = False

    def __call__(self, message: Json) -> Any:
        is_async = self.async_only or message.get("client") == "async"
        work = self._evaluate(message, is_async)
        return work if is_async else pipe.at_once(work)

    async def _evaluate(self, message: Json, is_async: bool) -> Json:
        spec = message["classifier"]
        options = spec | {"api_key": os.environ[spec["api_key_env"]]}
        client = pipe.kept(spec, lambda: self.connect(options, is_async))
        async with AsyncExitStack() as closing:
            if "keep" not in spec and isinstance(client, AbstractAsyncContextManager):
                await closing.enter_async_context(client)
            elif "keep" not in spec and isinstance(client, AbstractContextManager):
                closing.enter_context(client)
            state = pipe.owned(message, "state", pipe.value(message["state"]))
            asked = pipe.value(message["questions"])
            typed = {key: self.question(wire) for key, wire in asked.items()}
            questions = pipe.owned(message, "questions", typed)
            with pipe.watching(message, state, questions):
                result = self.ask(client, state, questions)
                if inspect.isawaitable(result):
                    result = await result
        return self.decision(result)


def named(options: Json, *same: str, **renamed: str) -> Json:
    """Those of these options that the case set, under the SDK's names for them."""
    names = {name: name for name in same} | renamed
    return {theirs: options[ours] for theirs, ours in names.items() if ours in options}


def question_of(module: ModuleType) -> Callable[[Json], Any]:
    """For an SDK whose Noul, Choice and Score take the members of the wire's question."""

    def question(wire: Json) -> Any:
        members = {name: member for name, member in wire.items() if name != "type"}
        return getattr(module, wire["type"].title())(**members)

    return question


def from_pydantic(result: Any) -> Json:
    return dict(result.model_dump())


def typed_answer(answer: Any) -> Json:
    """From a dataclass whose name, such as NoulAnswer, is all that tells its type."""
    kind = type(answer).__name__.removesuffix("Answer").lower()
    return {"type": kind, **dataclasses.asdict(answer)}


def from_dataclasses(result: Any, answers: Mapping[str, Any] | None = None) -> Json:
    """`answers` is for a result that has no member of that name."""
    answers = result.answers if answers is None else answers
    return {
        "model": result.model,
        "answers": {key: typed_answer(answer) for key, answer in answers.items()},
        "usage": dataclasses.asdict(result.usage),
    }
