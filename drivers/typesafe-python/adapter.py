"""The adapter for typesafe-sdk. It is all that a port needs to claim `wire`."""

import os
import platform
from importlib.metadata import version

import typesafe_sdk as sdk
from pipe import Json, serve, surface, value

OPTIONS = {
    **{name: name for name in ("model", "headers", "transport", "timeout")},
    "baseUrl": "base_url",
    "retries": "retry",
}
TYPES = {"noul": sdk.Noul, "choice": sdk.Choice, "score": sdk.Score}


def hello(_: Json) -> Json:
    return {
        "protocol": 1,
        "sdk": {"name": "typesafe-sdk", "version": version("typesafe-sdk")},
        "runtime": f"Python {platform.python_version()}",
        "capabilities": ["wire", "structured"],
        "options": surface(sdk.TypeSafeClient, OPTIONS),
        "appends_v1": True,
    }


def evaluate(message: Json) -> Json:
    spec = message["classifier"]
    with sdk.TypeSafeClient(
        api_key=os.environ[spec["api_key_env"]],
        base_url=spec["base_url"],
        model=spec["model"],
        timeout=spec.get("timeout"),
        retry=sdk.RetryPolicy(max_retries=spec["retries"]) if "retries" in spec else None,
    ) as client:
        asked = {key: TYPES[q["type"]](**q) for key, q in value(message["questions"]).items()}
        return dict(client.system_one(value(message["state"]), asked).model_dump())


if __name__ == "__main__":
    serve({"hello": hello, "evaluate": evaluate}, sdk.TypeSafeError)
