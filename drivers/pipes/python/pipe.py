"""The adapter protocol for any Python SDK. Standard library only, and nothing here to change."""

import enum
import functools
import inspect
import json
import logging
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]
events: list[Json] = []
"""What the host's callbacks have received for the message in hand."""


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
        return (
            "".join(map(chr, content))
            .encode("utf-16", "surrogatepass")
            .decode("utf-16", "surrogatepass")
        )
    if kind == "symbol":
        return next(iter(enum.StrEnum("Symbol", {"NAME": content})))
    return int(content) if kind == "int" else float(content)


def post(url: str, payload: Any) -> str:
    """Call the mock, as a tool or a human does."""
    target = urlsplit(url)
    connection = _connection(target.netloc)
    connection.request("POST", target.path, json.dumps(payload).encode())
    return connection.getresponse().read().decode()


@functools.cache
def _connection(host: str) -> HTTPConnection:
    return HTTPConnection(host, timeout=30)


def surface(function: Callable[..., Any], names: Mapping[str, str]) -> dict[str, str]:
    """Those of D3's options that the function really takes."""
    parameters = inspect.signature(function).parameters
    return {option: name for option, name in names.items() if name in parameters}


def serve(operations: Mapping[str, Callable[[Json], Json]], own_error: type[BaseException]) -> None:
    """Answer messages until the input ends."""
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        message = json.loads(line)
        events.clear()
        reply: Json = {"id": message["id"]}
        try:
            if message.get("classifier", {}).get("verbose"):
                with _logging_everything():
                    reply["ok"] = operations[message["op"]](message)
            else:
                reply["ok"] = operations[message["op"]](message)
        except Exception as error:
            kind = "sdk" if isinstance(error, own_error) else "stray"
            cannot = message["op"] not in operations or isinstance(error, NotImplementedError)
            reply["error"] = {
                "kind": "adapter" if cannot else kind,
                "type": type(error).__name__,
                "message": str(error),
                "detail": "".join([repr(error), *traceback.format_exception(error, limit=0)]),
            }
        replies.write(json.dumps(reply | {"events": events}) + "\n")
        replies.flush()


@contextmanager
def warnings_as_events() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    warned = (w for w in caught if issubclass(w.category, UserWarning))
    events.extend({"event": "warning", "text": str(warning.message)} for warning in warned)


@contextmanager
def _logging_everything() -> Iterator[None]:
    logging.basicConfig()
    logging.root.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logging.root.setLevel(logging.WARNING)
