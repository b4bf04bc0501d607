"""Prints one client's calls a second: `client_loop.py CLIENT ORIGIN FIXTURES CALLS AT_ONCE`.

A call that fails ends it, and so the benchmark.
"""

import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

client, origin, file, calls, at_once = sys.argv[1:]
requests = [entry["request"] for entry in json.loads(Path(file).read_bytes())["entries"]]
os.environ |= {"TYPESAFE_API_KEY": "fake-key", "no_proxy": "*"}


def typed(build: Callable[[Any], Any]) -> list[Any]:
    """The calls to make, with their questions built beforehand."""
    built = [(r["state"], {key: build(q) for key, q in r["questions"].items()}) for r in requests]
    return list(islice(cycle(built), int(calls)))


def rate(call: Callable[..., object], work: list[Any]) -> float:
    call(*work[0])
    started = time.perf_counter()
    for state, questions in work:
        call(state, questions)
    return len(work) / (time.perf_counter() - started)


async def async_rate(call: Callable[..., Awaitable[object]], work: list[Any]) -> float:
    """So many workers share the calls. With one for each call, they all start at once."""
    await call(*work[0])
    left = iter(work)

    async def worker() -> None:
        for state, questions in left:
            await call(state, questions)

    started = time.perf_counter()
    await asyncio.gather(*(worker() for _ in range(int(at_once))))
    return len(work) / (time.perf_counter() - started)


def httpx() -> float:
    from httpx import Client

    post, url = Client().post, f"{origin}/v1/systemone"
    return rate(
        lambda s, q: post(url, json={"model": "m", "state": s, "questions": q}).json(), typed(dict)
    )


def jevjudge() -> float:
    from jevjudge import create_classifier, question_from_wire

    return rate(create_classifier(base_url=f"{origin}/v1").evaluate, typed(question_from_wire))


def jevjudge_async() -> float:
    from jevjudge import create_classifier, question_from_wire

    evaluate = create_classifier(base_url=f"{origin}/v1").aevaluate
    return asyncio.run(async_rate(evaluate, typed(question_from_wire)))


def typesafe_question(wire: dict[str, Any]) -> object:
    import typesafe_sdk

    return getattr(typesafe_sdk, wire["type"].title())(**wire)


def typesafe() -> float:
    from typesafe_sdk import TypeSafeClient

    return rate(TypeSafeClient(base_url=origin).system_one, typed(typesafe_question))


def typesafe_async() -> float:
    from typesafe_sdk import AsyncTypeSafeClient

    evaluate = AsyncTypeSafeClient(base_url=origin).system_one
    return asyncio.run(async_rate(evaluate, typed(typesafe_question)))


def toolnexus() -> float:
    from toolnexus import create_classifier, question_from_wire

    evaluate = create_classifier(base_url=f"{origin}/v1").evaluate
    return asyncio.run(async_rate(evaluate, typed(question_from_wire)))


CLIENTS = httpx, jevjudge, jevjudge_async, typesafe, typesafe_async, toolnexus
print({measure.__name__: measure for measure in CLIENTS}[client]())
