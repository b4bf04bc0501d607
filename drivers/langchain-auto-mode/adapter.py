"""The adapter for langchain-typesafe's AutoModeMiddleware. It allows or blocks, and never asks."""

import os
from unittest.mock import patch

import halting
import host
import langchain_typesafe as sdk
import pipe
from langchain_typesafe.client import TypeSafeError
from langchain_typesafe.experimental.middleware import AutoModeMiddleware

DESIGN = {
    "bands": ["allow", "deny"],
    "failure_modes": ["closed"],
    "answers": {"allow": 0.05, "deny": 0.95},
}


def new_guard(spec, tool_names):
    options = spec["classifier"]
    # It builds its classifier from the environment, where no model or timeout can be set.
    key, url = os.environ[options["api_key_env"]], options["base_url"]
    with patch.dict(os.environ, TYPESAFE_API_KEY=key, TYPESAFE_BASE_URL=url):
        middleware = AutoModeMiddleware(tools=spec.get("only", tool_names))
    chosen = {name: options[name] for name in ("base_url", "model", "timeout") if name in options}
    middleware.classifier = sdk.TypeSafeClassifier(api_key=key, **chosen)
    return middleware


class Run(host.Run):
    new_guard = staticmethod(new_guard)


def hello(_message):
    compositions = host.guarded_compositions(
        AutoModeMiddleware, verdicts=["allow", "deny", "rewrite"]
    )
    return {
        **halting.handshake("langchain-typesafe", sdk, []),
        "capabilities": ["host.loop", "scenarios", "guard.hook", "guard.composed", "guard.only"],
        "compositions": compositions,
        "appends_v1": True,
        "guard": DESIGN,
    }


async def guard(message):
    spec, call = message["guard"], message["call"]
    return await host.ruling_of(pipe.kept(spec, lambda: new_guard(spec, [call["name"]])), call)


async def agent(message):
    run = Run(message, host.GUARDED_LOOPS[message["composition"]])
    return await halting.to_its_end(run, message)


if __name__ == "__main__":
    pipe.serve({"hello": hello, "guard": guard, "agent": agent}, TypeSafeError)
