"""Faults of path B, of guardrails and of the guard."""

from .edits import Edit, Patch, before, fault

_GUARDRAIL = "verdict: object = await invoke(guardrail, call)"
_RUN = "return str(await invoke(tool.run, ruling.arguments))"
_FAILS_CLOSED = "fail_closed or isinstance(error, UncalibratedError)"

PATCHES = {
    "approved-result-is-lost": Patch(
        [
            before(
                "agent",
                _RUN,
                "if ruling.requests and self.wait_for:",
                '    return str(await invoke(tool.run, ruling.arguments)) and "approved"',
                indent=12,
            )
        ],
        "pathb.inline",
    ),
    # Nothing halts, so nothing is resumed, and a guard that asks stops nothing.
    "halt-runs-the-tool": fault(
        "pathb.halt",
        "agent",
        "return request\n",
        "continue\n",
        *("pathb.decline", "pathb.approval-scope", "guard.bands", "guard.deny-only"),
    ),
    "halt-mints-its-own-request": fault(
        "pathb.halt",
        "agent",
        "return request\n",
        'return replace(request, id="halt")\n',
        "pathb.approval-scope",  # Resuming starts from that Request.
    ),
    "decline-tells-nothing": fault(
        "pathb.decline", "agent", "error: a human declined this call", ""
    ),
    "approval-is-never-spent": fault(
        "pathb.approval-scope", "agent", "progress.approved = []", "pass"
    ),
    "any-answer-resumes": fault("pathb.approval-scope", "agent", " or answer.id != request.id", ""),
    "unawaited-guardrail": Patch(
        [
            Edit("hooks", _GUARDRAIL, "verdict = str(guardrail(call))"),
        ],
        "guardrail.async",
    ),
    "falsy-guardrail-allows": fault(
        "guardrail.verdict", "hooks", _GUARDRAIL, f'{_GUARDRAIL} or "allow"'
    ),
    "crash-with-no-toolkit": fault(
        "host.no-tools", "agent", "tools: Sequence[Tool] = ()", "tools: Sequence[Tool] = None"
    ),
    "ask-without-evidence": fault("guard.bands", "guard", '"evidence": evidence, ', ""),
    "only-matches-a-prefix": fault(
        "guard.only",
        "guard",
        "call.name not in judged",
        "not any(name.startswith(call.name) for name in judged)",
        "seam.task-guard",  # It is a guard with `only`.
    ),
    "uncalibrated-fails-open": fault("guard.uncalibrated", "guard", _FAILS_CLOSED, "fail_closed"),
    "asking-skips-later-hooks": fault(
        "guard.deny-only",
        "hooks",
        "requests += tuple(ruling.requests)",
        "if ruling.requests: return Ruling(None, ruling.requests, call.arguments)",
        "seam.task-guard",  # It is under the same rule.
        "guard.bands",  # The hook that is skipped may be the judge.
    ),
    "one-approval-for-all-hooks": fault(
        "guard.deny-only", "agent", "in ruling.requests:", "in ruling.requests[:1]:"
    ),
    "judge-displaces-wider-hooks": fault(
        "guard.slot-replace", "agent", "[*self.before_tool, *hooks]", "hooks or self.before_tool"
    ),
    "last-denial-is-reported": fault(
        "guard.first-deny",
        "hooks",
        "for hook in hooks:\n            ruling",
        "for hook in reversed(hooks):\n            ruling",
    ),
    "always-fails-closed": fault("guard.failure", "guard", _FAILS_CLOSED, "True"),
    "invalid-answer-fails-open": Patch(
        [
            before(
                "guard",
                f"if {_FAILS_CLOSED}",
                'if str(error).startswith("answer "):',
                "    return None",
                indent=12,
            )
        ],
        "guard.invalid-answer",
    ),
    "task-guard-judges-all": fault("seam.task-guard", "judges", 'only={"task"}', "only=None"),
}
