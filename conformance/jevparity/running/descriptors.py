"""Enough file descriptors for a run.

With too few, the mock drops connections and the SDK cannot open any, and a sound port would fail.
"""

import resource
from contextlib import suppress

from jevparity.errors import KitError
from jevparity.ports.config import Port

_FOR_THE_KIT, _FOR_AN_ADAPTER = 64, 8
_USUAL_LIMIT, _AMPLE = 1024, 4096


def reserve_descriptors(ports: list[Port]) -> None:
    """Raise the limit, which adapters inherit, or else refuse the run."""
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY or allowed >= _AMPLE:
        return
    wanted = _AMPLE if ceiling == resource.RLIM_INFINITY else min(ceiling, _AMPLE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
        allowed = wanted
    adapters = sum(port.config.processes for port in ports)
    needed = min(_FOR_THE_KIT + _FOR_AN_ADAPTER * adapters, _USUAL_LIMIT)
    if allowed < needed:
        raise KitError(
            f"too few file descriptors: this run needs {needed}, and the limit on open files is "
            f"{allowed}; raise it with `ulimit -n`"
        )
