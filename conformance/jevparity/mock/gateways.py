"""The hosts that serve Jev, and how they differ: paths, models, wrappers and error shapes."""

import re

from jevparity.mock.answers import MODEL
from jevparity.mock.messages import Reply, json_reply
from jevparity.wire import limits
from jevparity.wire.json_data import Json, JsonObject, members

LONG_CONTEXT_HEADER = "typesafe-danger-zone-long-context"
_OWN_MODELS = ("jev-latest", "jev-preview", "jev-1.13.0", "jev-1.13", MODEL)


class Gateway:
    """TypeSafe's own service. The others override what they do differently."""

    base_path = "/v1"
    models: tuple[str, ...] | None = _OWN_MODELS
    """None where the names are not known, so that any is served."""
    has_own_fields = False
    """Whether a body may have top-level fields beside the service's, such as for routing."""
    input_member: str | None = None
    """The member that holds the state and the questions, if the body itself does not."""
    failure_status = 500
    """The status of a failure that a script gives none."""

    @property
    def route(self) -> str:
        return f"{self.base_path}/systemone"

    def evaluates_at(self, path: str) -> bool:
        return path == self.route

    def not_found(self, path: str) -> Reply:
        return self.error(404, f"no such path as {path}; POST to {self.route}")

    def budget(self, headers: dict[str, str]) -> limits.Budget:
        is_long = headers.get(LONG_CONTEXT_HEADER, "").lower() not in ("", "0", "false")
        return limits.LONG_BUDGET if is_long else limits.USUAL_BUDGET

    def wrapped(self, decision: JsonObject) -> JsonObject:
        return decision

    def error(self, status: int, message: str, detail: Json = None) -> Reply:
        """A refusal. `detail` is what TypeSafe says in place of a kind and a message."""
        kind = "authentication_error" if status in (401, 403) else "api_error"
        return json_reply({"detail": detail or {"error_type": kind, "message": message}}, status)


class _OpenRouter(Gateway):
    base_path = "/api/v1"
    models = ("typesafe/jev-1.13", *_OWN_MODELS)
    has_own_fields = True

    def evaluates_at(self, path: str) -> bool:
        return path in (self.route, "/api/alpha/decisions")

    def not_found(self, path: str) -> Reply:
        if path.startswith("/api/"):
            return super().not_found(path)
        page = b"<!DOCTYPE html><title>A mock</title><p>The API is under /api/v1.</p>"
        return Reply(200, page, {"Content-Type": "text/html; charset=utf-8"})

    def wrapped(self, decision: JsonObject) -> JsonObject:
        usage = {"cost": 0, **members(decision.get("usage"))}
        return {"id": "mock", "provider": "mock", **decision, "usage": usage}

    def error(self, status: int, message: str, detail: Json = None) -> Reply:
        return json_reply({"error": {"message": message, "code": status}}, status)


class _Vercel(Gateway):
    base_path = "/typesafe/v1"
    models = ("typesafe-ai/jev", *_OWN_MODELS)
    has_own_fields = True


class _Cloudflare(Gateway):
    base_path = "/client/v4/accounts/mock/ai"
    models = None
    has_own_fields = True
    input_member = "input"
    failure_status = 200

    @property
    def route(self) -> str:
        return f"{self.base_path}/run"

    def evaluates_at(self, path: str) -> bool:
        return re.fullmatch("/client/v4/accounts/[^/]+/ai/run", path) is not None

    def budget(self, headers: dict[str, str]) -> limits.Budget:
        return limits.Budget(question=32_000, request=32_000)

    def wrapped(self, decision: JsonObject) -> JsonObject:
        return {"success": True, "errors": [], "result": decision}

    def error(self, status: int, message: str, detail: Json = None) -> Reply:
        failure = {"success": False, "errors": [{"code": status, "message": message}]}
        # What the model refuses comes as a 200, which a client that trusts the status misreads.
        return json_reply({**failure, "result": None}, 200 if status == 400 else status)


GATEWAYS: dict[str, Gateway] = {
    "typesafe": Gateway(),
    "openrouter": _OpenRouter(),
    "vercel": _Vercel(),
    "cloudflare": _Cloudflare(),
}
