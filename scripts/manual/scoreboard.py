"""docs/scoreboard.md, with a page and a badge for each SDK in docs/scoreboard/."""

from dataclasses import dataclass
from pathlib import Path

from jevparity.catalogue import PROFILES, REQUIREMENTS, ProfileName
from jevparity.files import DRIVERS
from jevparity.gating.profiles import ADR
from jevparity.ports.audit import read_audit
from jevparity.reports.harm import harm_rank
from jevparity.reports.headline import Answer, worst
from jevparity.reports.output import badge_of

from . import DOCS, rendered, verdicts
from .scoring import Sdk, belongs_to

FOLDER = DOCS / "scoreboard"
_TITLES: dict[ProfileName, str] = {
    "client": "Jev clients",
    "approvals": "Agent loops that ask a human",
    "guard": "Guards",
    ADR: "Ports of ADR 0020",
}


@dataclass(frozen=True)
class Table:
    profile: ProfileName
    title: str
    sdks: list[Sdk]
    requirements: list[str]


def committed_sdks() -> list[Sdk]:
    return [Sdk(verdict, read_audit(verdict.driver)) for verdict in verdicts.load()]


def files(sdks: list[Sdk]) -> dict[Path, str]:
    sdks = sorted(sdks, key=lambda sdk: (sdk.verdict.language, sdk.verdict.driver))
    tables = [table for profile in _TITLES if (table := _table(profile, sdks)).sdks]
    suites = sorted({sdk.verdict.suite for sdk in sdks})
    written = {
        DOCS / "scoreboard.md": rendered("scoreboard.md", sdks=sdks, tables=tables, suites=suites)
    }
    for sdk in sdks:
        driver = sdk.verdict.driver
        scripts = {path.stem: path.name for path in (DRIVERS / driver / "confirm").glob("*.*")}
        written[FOLDER / f"{driver}.md"] = rendered(
            "sdk.md", sdk=sdk, scripts=scripts, requirements=REQUIREMENTS
        )
        written[FOLDER / f"{driver}.svg"] = _badge(sdk)
    return written


def _table(profile: ProfileName, sdks: list[Sdk]) -> Table:
    held = [sdk for sdk in sdks if profile in sdk.verdict.profiles]
    tried = {
        name
        for sdk in held
        for name in (*sdk.verdict.judged, *(entry.requirement for entry in sdk.entries))
        if sdk.counts_against(profile, name) and not _is_in_another_table(sdk, profile, name)
    }
    return Table(profile, _TITLES[profile], held, sorted(sorted(tried), key=harm_rank))


def _is_in_another_table(sdk: Sdk, profile: ProfileName, requirement: str) -> bool:
    """The ADR takes in every requirement, so its table shows only what the others do not."""
    others = (held for held in sdk.verdict.profiles if held != ADR)
    return profile == ADR and any(belongs_to(held, requirement) for held in others)


def _badge(sdk: Sdk) -> str:
    verdict = sdk.verdict
    profiles = [ADR] if ADR in verdict.profiles else verdict.profiles
    scores = {PROFILES[profile].title: sdk.score(profile) for profile in profiles}
    words = "; ".join(f"{title}: {score.words}" for title, score in scores.items())
    answer = worst([score.answer for score in scores.values()] or [Answer.AS_CLAIMED])
    return badge_of(f"{verdict.package} {verdict.version}", words or "no profile", answer)
