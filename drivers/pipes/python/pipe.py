"""The adapter protocol for any Python SDK, on Python 3.10 or later. Nothing here needs changing.

`serve` reads the messages and calls the adapter's operations, which may be sync or async. It keeps
objects between messages, overlaps the messages that are sent together, and reports each error.
"""

import asyncio
import enum
import gc
import inspect
import json
import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from http.client import HTTPConnection
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

# As it is, the collector would run hundreds of times while an SDK is imported. `serve` resets it.
_USUAL_THRESHOLD = gc.get_threshold()
gc.set_threshold(20_000)
# This keeps httpx from importing its command line, which can take a quarter of an adapter's start.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

Json = dict[str, Any]
Operation = Callable[[Json], Any]
_T = TypeVar("_T")

events: list[Json] = []
"""What the host's callbacks have received for the message in hand."""
memory: dict[str, Any] = {}
"""Emptied when the next scenario starts."""
adapter_files = {__file__}
"""An error that starts in one of these, or beside `hello`, is the adapter's and not the SDK's."""

_building = threading.RLock()
_this_thread = threading.local()


class HostFailure(TimeoutError):
    """Raised on purpose, where the kit tells one of the host's own functions to fail.

    It is a timeout, since that is the failure which an SDK is likeliest to forgive.
    """


class Unrepresentable(Exception):
    """Raise this if the SDK's types cannot hold an awkward input."""


def value(encoded: Any) -> Any:
    """Host data, from the protocol's form."""
    if isinstance(encoded, list):
        return [value(item) for item in encoded]
    if not isinstance(encoded, dict):
        return encoded
    [(kind, content)] = encoded.items()
    if kind == "map":
        return {value(key): value(member) for key, member in content}
    if kind == "utf16":
        units = "".join(map(chr, content))
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if kind == "symbol":
        return _Symbol("Symbol", {"NAME": content})["NAME"]  # type: ignore[call-arg,index]
    return int(content) if kind == "int" else float(content)


class _Symbol(str, enum.Enum):  # noqa: UP042 (StrEnum came in Python 3.11)
    __str__ = str.__str__


def kept(spec: Json, build: Callable[[], _T]) -> _T:
    """The object that `spec` describes: a new one, unless the spec names one to `keep`."""
    if "keep" not in spec:
        return build()
    with _building:
        if spec["keep"] not in memory:
            memory[spec["keep"]] = build()
        found: _T = memory[spec["keep"]]
        return found


def owned(message: Json, name: str, given: _T) -> _T:
    """With `in_place`, the dict that the last call was given under this name, refilled."""
    if not message.get("in_place") or not isinstance(given, dict):
        return given
    container = memory.setdefault(f"the host's {name}", {})
    container.clear()
    container.update(given)
    return cast("_T", container)


def empty_if_owned(message: Json, answers: Any) -> None:
    """With `in_place`, empty a Decision's answers once they are read, as their owner may."""
    if message.get("in_place"):
        shares = [getattr(answer, "probabilities", None) for answer in answers.values()]
        for held in [*shares, answers]:
            if isinstance(held, dict):
                held.clear()


@contextmanager
def watching(message: Json, *inputs: object) -> Iterator[None]:
    """Tell the kit if the block alters what the caller passed in."""
    before = repr(inputs) if "keep" in message["classifier"] else None
    try:
        yield
    finally:
        if before is not None and repr(inputs) != before:
            events.append({"event": "inputs-changed"})


def post(url: str, payload: Any) -> str:
    """Call the mock, as a tool does."""
    target = urlsplit(url)
    connections = vars(_this_thread)
    if target.netloc not in connections:
        connections[target.netloc] = HTTPConnection(target.netloc, timeout=30)
    connection: HTTPConnection = connections[target.netloc]
    connection.request("POST", target.path, json.dumps(payload).encode())
    return connection.getresponse().read().decode()


def ruling(hook: Json, name: str, arguments: Any) -> Json:
    """What a host's hook says of a call: a `verdict`, with a reason, request or arguments."""
    said: Json
    if hook["kind"] == "fixed":
        command = arguments.get("command") if isinstance(arguments, dict) else None
        is_listed = isinstance(command, str) and command in hook["rulings"]
        said = hook["rulings"][command] if is_listed else {"verdict": "allow"}
    else:
        said = json.loads(post(hook["url"], {"name": name, "arguments": arguments}))
    if said["verdict"] == "throw":
        raise HostFailure("the host's hook failed")
    return said


def can_be_a_guardrail(hook: Json) -> bool:
    """Whether this is a host's hook that never asks or rewrites."""
    return hook["kind"] != "judge" and not {"ask", "rewrite"} & verdicts_of(hook)


def verdicts_of(hook: Json) -> set[str]:
    """All that a host's hook may say."""
    return set(hook.get("verdicts") or [said["verdict"] for said in hook["rulings"].values()])


def guardrail_of(spec: Json) -> Callable[..., Any]:
    """The guardrail that a message describes."""

    def returning(*_call: object) -> Any:
        if spec.get("throws"):
            raise HostFailure("the host's guardrail failed")
        return value(spec["returns"])

    async def later(*_call: object) -> Any:
        await asyncio.sleep(0)
        return returning()

    return later if spec["async"] else returning


def ask(message: Json, requests: Sequence[Json]) -> list[Json | None]:
    """The human's Answer to each Request, or None where there is none."""
    answers = json.loads(post(message["human"]["url"], list(requests)))
    if not isinstance(answers, list):
        raise HostFailure("the human's channel failed")
    return answers


def answers_by(message: Json) -> str | None:
    """How the human's Answers arrive: "wait_for", "resume", or not at all."""
    via: str | None = message.get("human", {}).get("via")
    return via


def at_once(work: Coroutine[Any, Any, _T]) -> _T:
    """Run a coroutine that never really awaits, with no event loop.

    One body of adapter code can so serve an SDK's sync calls as well as its async ones.
    """
    try:
        work.send(None)
    except StopIteration as finished:
        returned: _T = finished.value
        return returned
    raise RuntimeError("a sync operation awaited something")


def surface(function: Callable[..., Any], names: Mapping[str, str]) -> dict[str, str]:
    """Those of D3's options that the function really takes."""
    parameters = inspect.signature(function).parameters
    return {option: name for option, name in names.items() if name in parameters}


@contextmanager
def warnings_as_events() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    warned = (w for w in caught if issubclass(w.category, UserWarning))
    events.extend({"event": "warning", "text": str(warning.message)} for warning in warned)


def serve(
    operations: Mapping[str, Operation],
    own_error: type[BaseException] | tuple[type[BaseException], ...] = (),
) -> None:
    """Answer messages until the input ends. `own_error` is the base class of the SDK's errors."""
    replies, sys.stdout = sys.stdout, sys.stderr
    server = _Server(operations, own_error)
    scenario = None
    gc.freeze()  # What is imported by now stays to the end, so the collector need not visit it.
    gc.set_threshold(*_USUAL_THRESHOLD)
    for line in sys.stdin:
        message = json.loads(line)
        if message.get("scenario") != scenario:
            scenario = message.get("scenario")
            memory.clear()
        events.clear()
        with _logging_everything() if _is_verbose(message) else nullcontext():
            ending = server.ending_of(message)
        replies.write(_reply_line(message["id"], ending))
        replies.flush()


def _reply_line(number: int, ending: Json) -> str:
    try:
        return json.dumps({"id": number, **ending, "events": events}, default=repr) + "\n"
    except (TypeError, ValueError, RecursionError) as error:
        fault = {"kind": "adapter", "message": f"the result has no form in JSON: {error}"}
        return json.dumps({"id": number, "error": fault}) + "\n"


class _Server:
    def __init__(
        self,
        operations: Mapping[str, Operation],
        own_error: type[BaseException] | tuple[type[BaseException], ...],
    ) -> None:
        self._operations = {"together": self._together, **operations}
        self._own_error = own_error
        self._adapter_files = {*adapter_files, inspect.getfile(operations["hello"])}
        # One loop for all async operations, since an SDK's objects are often bound to theirs.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def ending_of(self, message: Json) -> Json:
        try:
            if message["op"] not in self._operations:
                raise NotImplementedError(f"this adapter has no operation {message['op']}")
            ok = self._operations[message["op"]](message)
            if inspect.iscoroutine(ok):
                ok = asyncio.run_coroutine_threadsafe(ok, self._loop).result()
        except Exception as error:
            return {"error": self._described(error)}
        return {"ok": ok}

    def _together(self, message: Json) -> Json:
        with ThreadPoolExecutor(len(message["messages"])) as threads:
            return {"replies": list(threads.map(self.ending_of, message["messages"]))}

    def _described(self, error: Exception) -> Json:
        kind = self._kind_of(error)
        frames = None if kind == "adapter" else 0
        return {
            "kind": kind,
            "type": type(error).__name__,
            "message": str(error),
            "detail": "".join([repr(error), *traceback.format_exception(error, limit=frames)]),
            "status": _status_of(error),
        }

    def _kind_of(self, error: Exception) -> str:
        if isinstance(error, Unrepresentable):
            return "unrepresentable"
        if isinstance(error, self._own_error):
            return "sdk"
        # An error that starts in the adapter's own lines is the adapter's bug, such as a typo.
        *_, (innermost, _line) = traceback.walk_tb(error.__traceback__)
        started_here = innermost.f_code.co_filename in self._adapter_files
        return "adapter" if started_here and not isinstance(error, HostFailure) else "stray"


def _status_of(error: Exception) -> int | None:
    """The HTTP status, from the places where Python's clients keep it."""
    for holder in (error, getattr(error, "response", None)):
        for name in ("status", "status_code", "http_status", "code"):
            if isinstance(status := getattr(holder, name, None), int):
                return status
    return None


def _is_verbose(message: Json) -> bool:
    classifier = message.get("guard", message).get("classifier", {})
    return bool(classifier.get("verbose"))


@contextmanager
def _logging_everything() -> Iterator[None]:
    logging.basicConfig()
    logging.root.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logging.root.setLevel(logging.WARNING)
