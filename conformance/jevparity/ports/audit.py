"""drivers/NAME/audit.toml: where in a real SDK each of its failures comes from.

An audit excuses nothing, and changes no outcome. It matches on requirement and cause, so a new
case that meets an old fault needs no new entry.
"""

from typing import Annotated, TypeAlias

import msgspec

from jevparity import catalogue
from jevparity.errors import KitError
from jevparity.files import DRIVERS, read_toml
from jevparity.ports.config import bundled_names, load_port
from jevparity.results import PortReport, Result

_Line: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A.+\Z")]


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One thing that the SDK does, and the failures that it explains."""

    requirement: str
    causes: Annotated[tuple[_Line, ...], msgspec.Meta(min_length=1)]
    """The report's words for each."""
    reason: _Line
    where: _Line
    """The file and function in the SDK's source, or the place in its docs."""
    deliberate: str = ""
    """Where the SDK's makers say that they chose this."""
    backed_by: str = ""
    """Where they ask for the same as the requirement does."""

    def explains(self, result: Result) -> bool:
        return result.requirement == self.requirement and result.cause in self.causes


class Audit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    faults: tuple[Fault, ...] = ()
    confirm_command: tuple[str, ...] | None = None
    """Runs a script of confirm/ that is neither Python nor JavaScript.

    It takes the placeholders of port.toml, and {requirement}.
    """

    def unexplained(self, port: PortReport) -> list[tuple[str, str]]:
        """The requirement and cause of each failure that has no entry."""
        return sorted(_failures(port) - self._listed())

    def stale(self, port: PortReport) -> list[tuple[str, str]]:
        """Each listed requirement and cause that a whole run did not meet."""
        return sorted(self._listed() - _failures(port))

    def _listed(self) -> set[tuple[str, str]]:
        return {(fault.requirement, cause) for fault in self.faults for cause in fault.causes}


def _failures(port: PortReport) -> set[tuple[str, str]]:
    return {(r.requirement, r.cause) for r in port.results if r.outcome in ("fail", "known")}


def real_sdks() -> list[str]:
    """The bundled drivers that test a published release of someone else's SDK."""
    return [name for name in bundled_names() if load_port(name).config.sdk.release]


def read_audit(driver: str) -> Audit:
    """A driver with no failures needs no file."""
    path = DRIVERS / driver / "audit.toml"
    try:
        audit = msgspec.convert(read_toml(path) if path.exists() else {}, Audit)
    except msgspec.ValidationError as error:
        raise KitError(f"{path}: {error}") from None
    for fault in audit.faults:
        catalogue.requirement(fault.requirement)
    return audit
