"""The adapter for a Jev client. It only translates: it sorts, checks and retries nothing."""

import os
import platform

from pipe import Json, kept, serve, value, watching


def hello(_: Json) -> Json:
    # YOUR SDK: name it. Add "wire.retries" and "wire.timeouts" if it has them.
    return {
        "protocol": 1,
        "sdk": {"name": "your-sdk", "version": "0"},
        "runtime": f"Python {platform.python_version()}",
        "capabilities": ["wire.requests", "scenarios", "reuse"],
    }


def new_client(base_url: str, api_key: str, model: str, spec: Json):
    # YOUR SDK: build its client, with spec["retries"] and spec["timeout"] (seconds) where given.
    raise NotImplementedError("adapter.py does not call an SDK yet")


def evaluate(message: Json) -> Json:
    spec = message["classifier"]
    api_key = os.environ.get(spec["api_key_env"], "")
    client = kept(spec, lambda: new_client(spec["base_url"], api_key, spec["model"], spec))
    state, questions = value(message["state"]), value(message["questions"])
    with watching(message, state, questions):
        # YOUR SDK: call it, and return its Decision in the shape of a System One reply.
        return client.evaluate(state, questions)


if __name__ == "__main__":
    # YOUR SDK: give the base class of its errors.
    serve({"hello": hello, "evaluate": evaluate}, own_error=())
