"""Writes the files that are derived from code and data. A test holds that they are current."""

import json
from pathlib import Path

import msgspec
from manual import DOCS, ROOT, reference, scoreboard

from jevparity.protocol.schema import protocol_schema
from jevparity.results import Report


def report_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(Report), indent=2) + "\n"


def generated() -> dict[Path, str]:
    return {
        ROOT / "fixtures/schemas/protocol.json": json.dumps(protocol_schema(), indent=2) + "\n",
        ROOT / "fixtures/schemas/report.json": report_schema(),
        DOCS / "requirements.md": reference.requirements_page(),
        DOCS / "glossary.md": reference.glossary_page(),
        **scoreboard.files(scoreboard.committed_sdks()),
    }


def write_generated() -> None:
    files = generated()
    for left_over in set(scoreboard.FOLDER.iterdir()) - files.keys():
        left_over.unlink()
    for path, content in files.items():
        path.write_text(content, "utf-8")


if __name__ == "__main__":
    write_generated()
