"""The adapter behind `jevparity run FILE.py`. It runs on the user's Python, 3.10 or later.

Replies go to descriptor 3. The kit points 1 at stderr, so nothing that is printed can spoil one.
If it cannot start, its last line on stderr says why, and the kit shows that as the cause.
"""

import ast
import asyncio
import dis
import inspect
import json
import os
import platform
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

if sys.version_info < (3, 10):  # noqa: UP036 (the user chooses this interpreter)
    sys.exit(f"jevparity needs Python 3.10 or later, and this is {platform.python_version()}")

# Loaded by its path, since one of the file's neighbours may have the same name.
_PIPE = spec_from_file_location("our_pipe", Path(__file__).parents[1] / "pipes/python/pipe.py")
pipe = module_from_spec(_PIPE)
_PIPE.loader.exec_module(pipe)

FILE = Path(sys.argv[1])
CLAIMS = ("wire.retries", "wire.timeouts", "limits", "structured", "canonical", "chunking")
# What a client is built on, and so neither the SDK nor the home of its errors.
PLUMBING = {"aiohttp", "anyio", "h11", "httpcore", "httpx", "httpx2", "requests", "urllib3"}
PLUMBING |= {"httpcore2", "msgspec", "orjson", "pydantic", "pydantic_core", "tenacity"}
PLUMBING |= {"typing_extensions", *sys.stdlib_module_names}
TYPOS = (NameError, AttributeError, TypeError, LookupError, ImportError)

USER = ModuleType("jevparity_file")
LOOP = asyncio.new_event_loop()


def load() -> None:
    sys.modules[USER.__name__], USER.__file__ = USER, str(FILE)
    sys.path.insert(0, str(FILE.parent))
    try:
        exec(compile(FILE.read_bytes(), FILE, "exec"), vars(USER))
    except (Exception, SystemExit) as error:
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        why = " ".join(f"{type(error).__name__}: {error}".split())
        if isinstance(error, ImportError):
            why += f" (it ran on {sys.executable}: activate your environment, or give --python)"
        sys.exit(f"{FILE.name} could not be loaded: {why}")
    if not callable(optional("evaluate")):
        sys.exit(f"{FILE.name} must define evaluate(options, state, questions)")


def optional(name: str) -> object:
    return getattr(USER, name, None)


def listed(name: str) -> tuple:
    given = optional(name) or ()
    return tuple(given) if isinstance(given, list | tuple | set | frozenset) else (given,)


def handshake() -> dict:
    for claim in listed("CLAIMS"):
        if claim not in CLAIMS:
            sys.exit(f"CLAIMS has {claim!r}, which is none of {', '.join(CLAIMS)}")
    for error in listed("ERRORS"):
        if not (inspect.isclass(error) and issubclass(error, Exception)) or error is Exception:
            sys.exit(f"ERRORS has {error!r}, which is no error class of the SDK's own")
    return {
        "protocol": 1,
        "sdk": described_sdk(),
        "runtime": f"Python {platform.python_version()}",
        "capabilities": ["wire.requests", "scenarios", "reuse", *sorted(listed("CLAIMS"))],
        "appends_v1": bool(optional("APPENDS_V1")),
        "whole_url": bool(optional("WHOLE_URL")),
    }


def described_sdk() -> dict:
    """The package that the file names, or else its first import, or else the file itself."""
    named = optional("SDK")
    if named is not None and named not in sys.modules:
        sys.exit(f"SDK is {named!r}, which is not the name of an imported package")
    candidates = [named] if named else [name for name in imports() if name not in PLUMBING]
    name = next((name for name in candidates if name in sys.modules), FILE.name)
    module = sys.modules.get(name, USER)
    version = str(getattr(module, "__version__", "unknown"))
    location = getattr(module, "__file__", None) or next(iter(module.__path__))
    with suppress(metadata.PackageNotFoundError):
        installed = metadata.distribution(name)
        name, version = installed.name, installed.version
    return {"name": name, "version": version, "location": location}


def imports() -> Iterator[str]:
    for node in ast.walk(ast.parse(FILE.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def evaluate(message: dict) -> dict:
    spec = message["classifier"]
    # Through JSON, so that the values are plain ones and none is an enum.
    state, questions = json.loads(json.dumps(pipe.value([message["state"], message["questions"]])))
    state = pipe.owned(message, "state", state)
    questions = pipe.owned(message, "questions", questions)
    with typos_as_our_own():
        options = dict(pipe.kept(spec, lambda: options_for(spec)))
        with pipe.watching(message, state, questions):
            decision = called(USER.evaluate, options, state, questions)
    # What an SDK lets through of a bad reply need not be an object, and is still no refusal.
    plain = json.loads(json.dumps(decision, default=refuse_as_not_plain))
    return plain if isinstance(plain, dict) else {}


def options_for(spec: dict) -> dict:
    key = os.environ.get(spec["api_key_env"], "")
    options = {"base_url": spec["base_url"], "api_key": key, "model": spec["model"]}
    for name, claim in {"retries": "wire.retries", "timeout": "wire.timeouts"}.items():
        if name in spec and claim in listed("CLAIMS"):
            options[name] = spec[name]
    if create_client := optional("create_client"):
        options["client"] = called(create_client, dict(options))
    return options


def called(function: Callable, *arguments: object) -> object:
    """All async calls share one loop, since an SDK's objects are often bound to theirs."""
    result = function(*arguments)
    if inspect.isawaitable(result):
        return asyncio.run_coroutine_threadsafe(awaited(result), LOOP).result()
    return result


async def awaited(result: Awaitable) -> object:
    return await result


def refuse_as_not_plain(value: object) -> None:
    raise RuntimeError(f"evaluate must return plain dicts and lists, not {type(value).__name__}")


@contextmanager
def typos_as_our_own() -> Iterator[None]:
    """The pipe takes an error that starts in this file for the adapter's bug, not the SDK's."""
    try:
        yield
    except Exception as error:
        if type(error).__name__ == "Unrepresentable":
            raise pipe.Unrepresentable(str(error)) from None
        if line := line_of_typo(error):
            raise RuntimeError(f"{FILE.name}:{line}: {type(error).__name__}: {error}") from error
        raise


def line_of_typo(error: Exception) -> int | None:
    """Where the user's file tripped, if it did. What it raises on purpose is a refusal."""
    if not isinstance(error, TYPOS):
        return None
    entry = error.__traceback__
    # A wrong name is reported from __getattr__, where a class has one, and is the caller's slip.
    while entry.tb_next and entry.tb_next.tb_frame.f_code.co_name != "__getattr__":
        entry = entry.tb_next
    code = entry.tb_frame.f_code
    on_purpose = dis.opname[code.co_code[entry.tb_lasti]] == "RAISE_VARARGS"
    return entry.tb_lineno if code.co_filename == str(FILE) and not on_purpose else None


class ByItsPackage(type):
    def __instancecheck__(cls, error: object) -> bool:
        return type(error).__module__.partition(".")[0] not in PLUMBING


class AnyOwnError(metaclass=ByItsPackage):
    """With no ERRORS, any class is the SDK's own but Python's and the usual libraries'."""


def main() -> None:
    # The file gets an empty stdin, so that it cannot read our messages.
    messages = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=LOOP.run_forever, daemon=True).start()
    load()
    greeting = handshake()
    sys.stdin, sys.stdout = messages, os.fdopen(3, "w", encoding="utf-8")
    operations = {"hello": lambda _: greeting, "evaluate": evaluate}
    pipe.serve(operations, listed("ERRORS") or AnyOwnError)


if __name__ == "__main__":
    main()
