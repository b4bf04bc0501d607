"""Recorded decisions, replayed with no key and no network."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jevjudge.canonical import canonical_json, verbatim_json
from jevjudge.decision import Decision
from jevjudge.decoding import decode_decision
from jevjudge.documents import read_document
from jevjudge.errors import MissingRecordError
from jevjudge.questions import Content, Questions, question_from_wire, questions_to_wire


@dataclass(frozen=True, slots=True)
class Record:
    """A state, its questions, and the reply that they got, as it was on the wire."""

    state: Content
    questions: Questions
    response: Mapping[str, Any]


class Corpus:
    """Records, keyed on the state and the questions whatever their key order."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._records: dict[bytes, Record] = {}
        for record in records:
            self.add(record)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records.values())

    def add(self, record: Record) -> None:
        """Keep a copy of a record, in place of any earlier one for the same request."""
        state = json.loads(verbatim_json(record.state))
        kept = Record(state, dict(record.questions), record.response)
        self._records[_key(state, record.questions)] = kept

    async def replay(self, state: Content, questions: Questions) -> Decision:
        """The recorded Decision. A miss is an error, never a live call."""
        record = self._records.get(_key(state, questions))
        if record is None:
            raise MissingRecordError(f"no record has this state and the questions {[*questions]}")
        return decode_decision(json.loads(json.dumps(record.response)), questions)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Corpus":
        """Read a file that `save` wrote."""
        return cls(
            Record(
                entry["request"]["state"],
                {key: question_from_wire(q) for key, q in entry["request"]["questions"].items()},
                entry["response"],
            )
            for entry in read_document(Path(path), "corpus")["entries"]
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the records as JSON, replacing the file in one step."""
        entries = [
            {
                "request": {
                    "model": record.response.get("model"),
                    "state": record.state,
                    "questions": questions_to_wire(record.questions),
                },
                "response": record.response,
            }
            for record in self
        ]
        target = Path(path)
        document = {"format": 1, "name": target.stem, "why": "Recorded.", "entries": entries}
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n", "utf-8")
            draft.replace(target)


def _key(state: Content, questions: Questions) -> bytes:
    # Through JSON first, so that a state keys the same before and after it is saved.
    return canonical_json([json.loads(verbatim_json(state)), questions_to_wire(questions)])
