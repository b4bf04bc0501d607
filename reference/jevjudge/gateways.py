"""Classifiers for the gateways that serve Jev. Any option of `create_classifier` overrides."""

from typing import Any
from urllib.parse import quote

from jevjudge.classifier import Classifier, create_classifier
from jevjudge.net.credentials import DefaultKey


def openrouter(**options: Any) -> Classifier:
    """Jev through OpenRouter, with the key in OPENROUTER_API_KEY."""
    preset: dict[str, Any] = {
        "base_url": "https://openrouter.ai/api/v1",
        "model": "typesafe/jev-1.13",
        "api_key_env": DefaultKey.OPENROUTER,
    }
    return create_classifier(**preset | options)


def vercel(**options: Any) -> Classifier:
    """Jev through Vercel's AI Gateway, with the key in AI_GATEWAY_API_KEY."""
    preset: dict[str, Any] = {
        "base_url": "https://ai-gateway.vercel.sh/typesafe/v1",
        "model": "typesafe-ai/jev",
        "api_key_env": DefaultKey.VERCEL,
    }
    return create_classifier(**preset | options)


def cloudflare(account_id: str, model: str, **options: Any) -> Classifier:
    """Jev through Cloudflare Workers AI, with the token in CLOUDFLARE_API_TOKEN."""
    account = quote(account_id, safe="")
    preset: dict[str, Any] = {
        "base_url": f"https://api.cloudflare.com/client/v4/accounts/{account}/ai",
        "path": "run",
        "model": model,
        "api_key_env": DefaultKey.CLOUDFLARE,
        "context_tokens": 32_000,
        "body_transform": _wrapped,
        "reply_transform": _unwrapped,
    }
    return create_classifier(**preset | options)


def _wrapped(body: dict[str, Any]) -> dict[str, Any]:
    inner = {name: value for name, value in body.items() if name != "model"}
    return {"model": body["model"], "input": inner}


def _unwrapped(reply: Any) -> Any:
    while isinstance(reply, dict) and "answers" not in reply and "result" in reply:
        reply = reply["result"]
    return reply
