"""Faults in the options of D3."""

from .edits import Edit, Patch, before, fault


def _read_once(expression: str) -> Edit:
    """`FIRST` keeps the first value that each variable was seen with."""
    return Edit("net.credentials", expression, expression.replace("os.environ", "FIRST()"))


_FIRST = before(
    "net.credentials",
    'MASK = "',
    "def FIRST(seen={}):",
    "    seen.update(dict(os.environ) | seen)",
    "    return seen",
    indent=0,
)

PATCHES = {
    "another-default": fault("options.parity", "classifier", "float = 10,", "float = 30,"),
    "key-is-read-once": Patch(
        [_FIRST, _read_once("os.environ.get(api_key_env")], "options.key-env"
    ),
    "headers-expand-once": Patch([_FIRST, _read_once("os.environ[found[1]]")], "options.headers"),
    "retries-skip-the-transport": fault(
        "options.transport",
        "net.endpoint",
        "self.timeout, self.transport",
        "self.timeout, None if number else self.transport",
    ),
    "params-after-the-transform": fault(
        "options.body",
        "backends.systemone",
        "self.body_transform(body) or body",
        "self.body_transform(body) | self.request_params",
    ),
    "on-error-can-only-veto": fault(
        "options.on-error", "net.endpoint", 'retry = tier == "retry"', 'retry &= tier == "retry"'
    ),
    "no-metric-on-failure": fault(
        "options.metrics",
        "classifier",
        "await self._emit(self.model, started, error=type(error).__name__)",
        "pass",
    ),
    "latency-in-seconds": fault("options.metrics", "classifier", " * 1000", ""),
}
