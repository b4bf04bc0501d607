"""Classifiers for the gateways that serve Jev. Any option of `create_classifier` overrides."""

import json
from typing import Any

from jevjudge.canonical import canonical_json
from jevjudge.classifier import Classifier, create_classifier


def openrouter(**options: Any) -> Classifier:
    """Jev through OpenRouter, with the key in OPENROUTER_API_KEY."""
    preset: dict[str, Any] = {
        "base_url": "https://openrouter.ai/api/v1",
        "model": "typesafe/jev-1.13",
        "api_key_env": "OPENROUTER_API_KEY",
    }
    return create_classifier(**preset | options)


def cloudflare(account_id: str, model: str, **options: Any) -> Classifier:
    """Jev through Cloudflare Workers AI, with the token in CLOUDFLARE_API_TOKEN."""
    preset: dict[str, Any] = {
        "base_url": f"https://api.cloudflare.com/client/v4/accounts/{account_id}/ai",
        "path": "run",
        "model": model,
        "api_key_env": "CLOUDFLARE_API_TOKEN",
        "body_transform": _wrapped,
        "reply_transform": _unwrapped,
    }
    return create_classifier(**preset | options)


def _wrapped(body: dict[str, Any]) -> dict[str, Any]:
    # Only a top-level `questions` is sorted on the way out, so it is sorted here.
    inner = body | {"questions": json.loads(canonical_json(body["questions"]))}
    return {"model": inner.pop("model"), "input": inner}


def _unwrapped(reply: Any) -> Any:
    while isinstance(reply, dict) and "answers" not in reply and "result" in reply:
        reply = reply["result"]
    return reply
