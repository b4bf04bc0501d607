"""Prints one client's calls a second: `client_loop.py CLIENT ORIGIN FIXTURES CALLS`."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

client, origin, file, calls = sys.argv[1:]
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


def httpx() -> float:
    from httpx import Client

    post, url = Client().post, f"{origin}/v1/systemone"
    return rate(
        lambda s, q: post(url, json={"model": "m", "state": s, "questions": q}).json(), typed(dict)
    )


def jevjudge() -> float:
    from jevjudge import create_classifier, question_from_wire

    return rate(create_classifier(base_url=f"{origin}/v1").evaluate, typed(question_from_wire))


def typesafe() -> float:
    from typesafe_sdk import Choice, Noul, Score, TypeSafeClient

    types = {"noul": Noul, "choice": Choice, "score": Score}
    return rate(TypeSafeClient(base_url=origin).system_one, typed(lambda q: types[q["type"]](**q)))


def toolnexus() -> float:
    from toolnexus import create_classifier, question_from_wire

    async def awaited(work: list[Any]) -> float:
        evaluate = create_classifier(base_url=f"{origin}/v1").evaluate
        await evaluate(*work[0])
        started = time.perf_counter()
        for state, questions in work:
            await evaluate(state, questions)
        return len(work) / (time.perf_counter() - started)

    return asyncio.run(awaited(typed(question_from_wire)))


print({f.__name__: f for f in (httpx, jevjudge, typesafe, toolnexus)}[client]())
