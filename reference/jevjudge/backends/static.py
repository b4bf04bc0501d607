"""Recorded decisions, replayed with no key and no network."""

import json
import os
import tempfile
import threading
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

# One save at a time, so that an older set of records never replaces a newer one.
_saving = threading.Lock()


@dataclass(frozen=True, slots=True)
class Record:
    """A state, its questions, and the reply that they got, as it was on the wire."""

    state: Content
    questions: Questions
    response: Mapping[str, Any]


class Corpus:
    """Records, keyed on the state and the questions whatever their key order.

    Threads may add, replay and save at once.
    """

    def __init__(self, records: Iterable[Record] = ()) -> None:
        # Kept as JSON text, so that nothing is shared with whoever gave or gets a record.
        self._entries: dict[bytes, str] = {}
        for record in records:
            self.add(record)

    def __iter__(self) -> Iterator[Record]:
        return map(_record, self._snapshot())

    def add(self, record: Record) -> None:
        """Keep a copy of a record, in place of any earlier one for the same request."""
        key = _key(record.state, record.questions)
        self._entries[key] = json.dumps(_entry(record))

    async def replay(self, state: Content, questions: Questions) -> Decision:
        """The recorded Decision. A miss is an error, never a live call."""
        entry = self._entries.get(_key(state, questions))
        if entry is None:
            raise MissingRecordError(f"no record has this state and the questions {[*questions]}")
        return decode_decision(json.loads(entry)["response"], questions)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Corpus":
        """Read a file that `save` wrote."""
        return cls(map(_record, read_document(Path(path), "corpus")["entries"]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the records as JSON, replacing the file in one step."""
        target = Path(path)
        with _saving, tempfile.TemporaryDirectory(dir=target.parent) as folder:
            entries = self._snapshot()
            document = {"format": 1, "name": target.stem, "why": "Recorded.", "entries": entries}
            text = json.dumps(document, indent=1, ensure_ascii=False) + "\n"
            draft = Path(folder, target.name)
            # A lone surrogate in a reply is written as \udXXX, which JSON reads back.
            draft.write_text(text, "utf-8", errors="backslashreplace")
            draft.replace(target)

    def _snapshot(self) -> list[dict[str, Any]]:
        return [json.loads(entry) for entry in self._entries.copy().values()]


def _entry(record: Record) -> dict[str, Any]:
    response = dict(record.response) if isinstance(record.response, Mapping) else {}
    request = {
        "model": response.get("model"),
        "state": record.state,
        "questions": questions_to_wire(record.questions),
    }
    return {"request": request, "response": response}


def _record(entry: dict[str, Any]) -> Record:
    request = entry["request"]
    questions = {key: question_from_wire(wire) for key, wire in request["questions"].items()}
    return Record(request["state"], questions, entry["response"])


def _key(state: Content, questions: Questions) -> bytes:
    # Through JSON first, so that a state keys the same before and after it is saved.
    return canonical_json([json.loads(verbatim_json(state)), questions_to_wire(questions)])
