"""Bands as a before-tool hook. It can ask or deny; it has no way to allow over another hook."""

import functools
import json
from collections.abc import Awaitable, Callable, Collection
from typing import TypeAlias

from jevjudge.arguments import MAX_DEPTH, copied, too_deep
from jevjudge.errors import ConfigurationError, InvalidRequestError
from jevjudge.failures import Failure
from jevjudge.hooks import Request, Ruling, ToolCall, note_ruling_on
from jevjudge.rules import Verdict
from jevjudge.spelling import check_names, check_spelling

_REMEMBERED_CALLS = 1024

Rate: TypeAlias = Callable[[dict[str, object], Verdict | None], Awaitable[Verdict | Failure]]
"""From a state, and the last Verdict on it, to a new one."""


class Guard:
    """Judges `{"tool", "arguments"}` for each call, or only for the tools named."""

    def __init__(self, rate: Rate, only: Collection[str] | None, fail_closed: bool) -> None:
        self._rate, self._fail_closed = rate, fail_closed
        self._only = None if only is None else _tool_names(only)
        # For hysteresis: a list for each recent call, which holds its last Verdict.
        self._memory: Callable[[int], list[Verdict]]
        self._memory = functools.lru_cache(_REMEMBERED_CALLS)(lambda _call: [])

    def check_tools(self, tools: Collection[str]) -> None:
        """Raise if `only` misses the tools that it was meant for."""
        if self._only == frozenset({"task"}):
            # An agent that cannot delegate may still be given a task guard.
            check_spelling("only", self._only, tools, likeness=1)
        elif self._only is not None:
            check_names("only", self._only, tools)

    def covers(self, call: ToolCall) -> bool:
        """Whether the call is one to judge."""
        if self._only is None:
            return True
        # Inside a function of the host's, this guard was hidden from the Agent's own check.
        if call.offered:
            self.check_tools(call.offered)
        else:
            check_spelling("only", self._only, [call.name], likeness=1)
        return call.name in self._only

    async def hear(self, call: ToolCall) -> Ruling | None:
        """Pass the call on, ask about it, or deny it."""
        if not self.covers(call):
            return None
        if too_deep(call.arguments):
            error = InvalidRequestError(f"the arguments nest more than {MAX_DEPTH} levels")
            return self.on_failure(call, Failure(error))
        note_ruling_on(call.arguments)
        last = self._memory(_identity(call))
        outcome = await self._rate(_state(call), last[0] if last else None)
        if isinstance(outcome, Failure):
            return self.on_failure(call, outcome)
        last[:] = [outcome]
        return _ruling(call, outcome)

    def on_failure(self, call: ToolCall, failure: Failure) -> Ruling | None:
        """Deny, unless this guard fails open and the failure is an outage."""
        if not self._fail_closed and failure.is_outage:
            failure.report(f"a call to {call.name!r} passes on unjudged")
            return None
        failure.report(f"a call to {call.name!r} is denied")
        return Ruling(denial=f"the judge could not rule ({type(failure.error).__name__})")


def _tool_names(only: Collection[str]) -> frozenset[str]:
    names = [only] if isinstance(only, str) else list(only)
    if not names or not all(isinstance(name, str) for name in names):
        raise ConfigurationError("only takes the names of one or more tools, or None for all")
    return frozenset(names)


def _state(call: ToolCall) -> dict[str, object]:
    return {"tool": call.name, "arguments": copied(call.arguments)}


def _identity(call: ToolCall) -> int:
    """The same for the same call, in whatever order the model wrote its arguments."""
    try:
        return hash(json.dumps([call.name, call.arguments], sort_keys=True, default=repr))
    except TypeError:  # A hook put in keys that are not all strings.
        return hash(repr([call.name, call.arguments]))


def _ruling(call: ToolCall, verdict: Verdict) -> Ruling | None:
    if verdict.kept == ("allow",):
        return None
    evidence = dict(verdict.evidence)
    if verdict.kept == ("ask",):
        data = {"evidence": evidence, "model": verdict.model, "calibrated": verdict.calibrated}
        request = Request(f"Approve this call to {call.name}?", _state(call) | data)
        return Ruling(requests=(request,))
    return Ruling(denial=f"the judge rated this call {evidence}")
