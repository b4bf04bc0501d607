"""Faults of any System One client."""

from .edits import Edit, Patch, before, fault

_RETRIED = "retry = status is None or status in (408, 429) or 500 <= status <= 599"
_BUDGET = "number < self.retries"


def state_sent_as(expression: str) -> list[Edit]:
    return [
        before("backends.systemone", "from collections.abc", "import json", indent=0),
        Edit("backends.systemone", '"state": state', f'"state": {expression}'),
    ]


PATCHES = {
    "doubled-slash": fault("request.shape", "classifier", "base_url.rstrip('/')", "base_url"),
    "no-bearer-scheme": fault("request.auth", "net.credentials", '"Bearer " + ', '"Token " + '),
    # With no refusal, there is none that names the question.
    "eleven-levels": fault(
        "request.limits", "questions", "MAX_LEVELS = 10", "MAX_LEVELS = 11", "request.limits-named"
    ),
    "nameless-refusal": fault("request.limits-named", "questions", "question {key!r}: ", ""),
    "nan-is-sent": fault(
        "request.invalid-input", "canonical", "False, allow_nan=False)", "False, allow_nan=True)"
    ),
    "0.0-for-0": Patch(
        state_sent_as("json.loads(json.dumps(state), parse_int=float)"), "state.values"
    ),
    "sorted-state": Patch(
        state_sent_as("json.loads(json.dumps(state, sort_keys=True))"), "state.order"
    ),
    "six-decimals": fault("decode.values", "decoding", "float(value)", "round(float(value), 6)"),
    "strict-members": Patch(
        [
            before(
                "decoding",
                'calibrated = reply.get("calibrated")',
                'if reply.keys() - {"model", "answers", "usage", "calibrated"}:',
                '    raise InvalidReplyError("an unknown member")',
            )
        ],
        "decode.extra-fields",
    ),
    "exact-sums": fault("decode.rounding", "decoding", "ROUNDING * len(shares)", "1e-9"),
    "any-choice": fault(
        "decode.rejects-invalid", "decoding", "max(probabilities.values()) - 2 * ROUNDING", "0"
    ),
    "501-is-final": fault(
        "retry.statuses", "net.endpoint", _RETRIED, f"{_RETRIED} and status != 501"
    ),
    "409-is-retried": fault("retry.statuses", "net.endpoint", "(408, 429)", "(408, 409, 429)"),
    "retries-only-when-told-when": Patch(
        [
            before(
                "net.endpoint",
                "if self.on_error is not None:",
                "retry = retry and (status is None or error.retry_after is not None)",
                indent=8,
            )
        ],
        "retry.statuses",
    ),
    "retry-after-in-ms": fault(
        "retry.after", "net.endpoint", "return float(header)", "return float(header) / 1000"
    ),
    "retry-after-is-parsed-blindly": fault(
        "retry.after-odd", "net.endpoint", "if _SECONDS.fullmatch(header):", "if header:"
    ),
    "one-retry-more": fault(
        "retry.budget", "net.endpoint", _BUDGET, f"{_BUDGET} + bool(self.retries)"
    ),
    "zero-retries-is-unset": fault(
        "retry.zero", "net.endpoint", _BUDGET, "number < (self.retries or 2)"
    ),
    "reset-is-final": Patch(
        [
            before(
                "net.endpoint",
                "if self.on_error is not None:",
                "retry = retry and type(error) is not TransportError",
                indent=8,
            )
        ],
        "retry.connection",
    ),
    "timeout-is-ignored": fault(
        "timeout.stall",
        "net.endpoint",
        "credentials, self.timeout,",
        "credentials, 60,",
        "timeout.whole-request",
    ),
    "timeout-for-each-read": Patch(
        [
            Edit("net.pools", "read(max_bytes, _remaining())", "read(max_bytes, timeout)"),
            Edit("net.attempt", "time.monotonic() > ends", "False"),
        ],
        "timeout.whole-request",
    ),
    "error-quotes-the-body": fault(
        "secret.not-disclosed", "net.endpoint", "credentials.mask(text)", "text"
    ),
    "log-quotes-reply-headers": fault(
        "secret.not-disclosed", "net.attempt", ".addFilter(_mask_debug_log)", ""
    ),
    "follows-redirects": Patch(
        [
            before(
                "net.endpoint",
                "if isinstance(reply, Reply) and 200",
                "if isinstance(reply, Reply) and reply.status in (307, 308):",
                '    url = _parsed(reply.headers["location"])',
                "    reply = await attempt(url, body, credentials, self.timeout, self.transport)",
                indent=12,
            )
        ],
        "secret.redirect",
    ),
}
