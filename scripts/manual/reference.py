"""docs/requirements.md and docs/glossary.md."""

from jevparity import catalogue
from jevparity.reports.glossary import GLOSSARY

from . import ADR_URL, rendered

_ADR_SECTIONS = {
    "Correction": "corrections-after-the-spike",
    "D1": "d1-three-layers-only-the-core-is-a-contract",
    "D2": "d2-classifier--the-core-contract-new-specmd-8b",
    "D3": "d3-clientoptions-for-the-classifier--same-idiom-as-the-llm-client",
    "D4": "d4-judge--the-composable-surface",
    "D5": "d5-explicitly-not-doing",
    "D7": "d7-documentation--the-judge-gets-its-own-pages-not-a-paragraph-bolted-onto-an-existing-one",  # noqa: E501
    "Gate": "gate--met-2026-09-20",
}
_OWN_GROUNDS = {"identical bytes": "#identical-bytes", "safety": "#safety", "ruling": "#ruling"}


def requirements_page() -> str:
    groups: dict[str, list[catalogue.Requirement]] = {}
    for requirement in catalogue.REQUIREMENTS.values():
        groups.setdefault(_group(requirement), []).append(requirement)
    group_of = {name: group for group, names in catalogue.GROUPS.items() for name in names}
    return rendered(
        "requirements.md", catalogue=catalogue, groups=groups, group_of=group_of, linked=_linked
    )


def glossary_page() -> str:
    return rendered("glossary.md", sections=GLOSSARY)


def _group(requirement: catalogue.Requirement) -> str:
    group = (requirement.capability or "rules").partition(".")[0]
    return "wire" if group in ("limits", "reuse") else group


def _linked(grounds: str) -> str:
    return ", ".join(f"[{ground}]({_address(ground)})" for ground in grounds.split(", "))


def _address(ground: str) -> str:
    if ground in _OWN_GROUNDS:
        return _OWN_GROUNDS[ground]
    section = _ADR_SECTIONS.get(ground.split()[0])
    return f"{ADR_URL}#{section}" if section else ADR_URL
