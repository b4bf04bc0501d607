"""Bands as a before-tool hook. It can ask or deny; it has no way to allow over another hook."""

import functools
from collections.abc import Awaitable, Callable, Collection

from jevjudge.effects import Seam
from jevjudge.errors import ConfigurationError, UncalibratedError
from jevjudge.hooks import Request, Ruling, ToolCall
from jevjudge.rules import Verdict

_REMEMBERED_CALLS = 1024


def guard_hook(
    rule: Callable[[dict[str, object], Verdict | None], Awaitable[Verdict]],
    only: Collection[str] | None,
    fail_closed: bool,
) -> Seam[ToolCall, Ruling | None]:
    """Judge `{"tool", "arguments"}` for each call, or only for the tools named."""
    judged = {only} if isinstance(only, str) else only

    @functools.lru_cache(_REMEMBERED_CALLS)
    def last_verdict(_call: int) -> list[Verdict]:
        """The slot that hysteresis reads, one for each distinct call."""
        return []

    async def hook(call: ToolCall) -> Ruling | None:
        if judged is not None and call.name not in judged:
            return None
        subject: dict[str, object] = {"tool": call.name, "arguments": call.arguments}
        slot = last_verdict(hash(repr(subject)))
        try:
            verdict = await rule(subject, slot[0] if slot else None)
        except ConfigurationError:
            raise  # The host's mistake. Failing open would hide it for good.
        except Exception as error:
            if fail_closed or isinstance(error, UncalibratedError):
                return Ruling(denial=f"the judge could not rule ({type(error).__name__})")
            return None
        slot[:] = [verdict]
        return _ruling(call, subject, verdict)

    return Seam(hook)


def _ruling(call: ToolCall, subject: dict[str, object], verdict: Verdict) -> Ruling | None:
    if verdict.kept == ("allow",):
        return None
    evidence = dict(verdict.evidence)
    if verdict.kept == ("ask",):
        data = {"evidence": evidence, "model": verdict.model, "calibrated": verdict.calibrated}
        return Ruling(requests=(Request(f"Approve this call to {call.name}?", subject | data),))
    return Ruling(denial=f"the judge rated this call {evidence}")
