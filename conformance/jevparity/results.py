"""The one results model. report.json is this, and every other format is rendered from it."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec

from jevparity.catalogue import Level, ProfileName
from jevparity.errors import KitError
from jevparity.files import read_json_bytes, replacing
from jevparity.protocol import Hello
from jevparity.wire.diagnosis import ByteDiff

FORMAT = 1
SuiteVersion: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Outcome: TypeAlias = Literal["pass", "fail", "known", "unclaimed", "error"]


class Result(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One requirement, as one case found it. `error` means that nothing could be judged."""

    case: str
    requirement: str
    level: Level
    """Under the profiles that the port was held to."""
    outcome: Outcome
    cause: str = ""
    """Why it did not pass. Results with one cause are one finding."""
    evidence: tuple[tuple[str, str], ...] = ()
    diff: ByteDiff | None = None
    reason: str = ""
    """The maintainers' reason for a known failure."""
    since: int = 1
    incidental: bool = False
    """A breach that the case came across, of a requirement that it does not name."""
    deliberate: str = ""
    """For a known failure that is by design: where the maintainers say so."""


class KnownFailure(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    requirement: str
    reason: str
    cases: tuple[str, ...]
    """Names, or families of them such as `retry/status/{501,505..599}`."""
    port: str | None = None
    cause: str | None = None
    """The one way of failing that is covered. Without it, any is."""
    deliberate: str = ""
    """For a failure that is by design: where the maintainers say so."""


class Source(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Where the SDK under test came from."""

    origin: str
    commit: str | None = None
    dirty: bool = False
    content: str | None = None
    """A digest of the code that was tested. Shards merge only if theirs are equal."""
    loaded_from: str | None = None
    """Where the adapter says that it loaded the SDK from."""


class PortReport(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    name: str
    description: str = ""
    sample: bool = False
    source: Source
    hello: Hello | None = None
    """The adapter's handshake. Null if the port could not be built or started."""
    rerun: list[str]
    """The arguments of `jevparity run` that select this port and its fixtures."""
    requires: list[str] = []
    profiles: list[ProfileName] = []
    """The profiles that the port names. With none, they are inferred from its claims."""
    pinned_suite: SuiteVersion | None = None
    known_failures: list[KnownFailure] = []
    planned: int
    """How many results the whole suite gives for this port, incidental ones apart."""
    partial: str | None = None
    """Why only some cases were selected."""
    finished: bool
    digests: dict[str, str] = {}
    """For each canonical case, the digest of the captured bytes."""
    spellings: dict[str, str] = {}
    """How the port spelt numbers in state. An observation, never judged."""
    observations: dict[str, str] = {}
    """Other things that were recorded and never judged, each under a few words on what it is."""
    reproductions: dict[str, str] = {}
    results: list[Result]

    def __post_init__(self) -> None:
        # Hundreds of ports may be loaded at once, and their results repeat the same few names.
        for result in self.results:
            result.case, result.requirement = (
                sys.intern(result.case),
                sys.intern(result.requirement),
            )
            result.cause = sys.intern(result.cause)

    @property
    def is_whole(self) -> bool:
        """Whether the run selected every case, and came to its end."""
        return self.finished and not self.partial

    @property
    def judged_any(self) -> bool:
        return any(result.outcome in ("pass", "fail", "known") for result in self.results)


class Report(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """A run of the suite on one or more ports."""

    format: Literal[1]
    kit: str
    suite: SuiteVersion
    fixtures: str | None = None
    """A digest of the user's own fixtures, if any were added."""
    seed: int
    not_run: dict[str, str] = {}
    """Files among the user's fixtures that were not run, each with the reason."""
    ports: list[PortReport]
    complete: bool
    """False if the run was interrupted."""


class _Versioned(msgspec.Struct):
    format: int


def load_report(path: Path) -> Report:
    """Read report.json, or the folder that holds it."""
    path = path / "report.json" if path.is_dir() else path
    text = read_json_bytes(path)
    try:
        if (found := msgspec.json.decode(text, type=_Versioned).format) != FORMAT:
            raise KitError(f"{path}: format {found} is not one that this kit reads; upgrade it")
        return msgspec.json.decode(text, type=Report)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise KitError(f"{path}: not a whole jevparity report: {error}") from None


def save_report(report: Report, path: Path) -> None:
    """Write one result a line, so that the file can be read, searched and diffed."""
    encoded = msgspec.json.encode(report)
    with replacing(path) as stream:
        written, whole = 0, memoryview(encoded)
        # A quote inside a string is escaped, so this pattern is only ever the start of a result.
        for start in re.finditer(rb'\{"case":', encoded):
            stream.writelines([whole[written : start.start()], b"\n"])
            written = start.start()
        stream.writelines([whole[written:], b"\n"])
