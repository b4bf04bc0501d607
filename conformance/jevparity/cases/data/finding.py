"""Finds what the files under some paths hold: written fixtures, and recorded calls."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from jevparity.cases.data import recognising
from jevparity.cases.data.recognising import Members, fixture_kind
from jevparity.errors import KitError, unknown
from jevparity.files import read_bytes, read_json_bytes
from jevparity.mock.images import BadImage, image_digests
from jevparity.mock.recordings import calls
from jevparity.mock.recordings.cassettes import LIST_KEYS, read_cassette
from jevparity.mock.recordings.exchanges import Credentials, Recording
from jevparity.mock.recordings.har import read_har
from jevparity.mock.recordings.pairs import response_beside
from jevparity.mock.service import shape_fault
from jevparity.schemas import violation
from jevparity.wire import json_data
from jevparity.wire.canonical import NotJson
from jevparity.wire.limits import MAX_DEPTH, nests_too_deeply
from jevparity.wire.parsing import parse, raw_items, raw_members, refuse_repeated_keys

_OTHER_KIND = "another kind of file: it has no request with questions"
# Other YAML is never parsed, since a template or a local tag would then stop the run.
_YAML_CASSETTE = re.compile(
    rb"""^(\xef\xbb\xbf)?(["']?(http_)?interactions["']?:|- +(request|response):)""", re.M
)


@dataclass(frozen=True, slots=True)
class Source:
    """A file. `label` is its name in reports."""

    path: Path
    label: str

    @property
    def stem(self) -> str:
        return _printable(self.path.stem)


@dataclass(frozen=True, slots=True)
class Written:
    """What someone wrote as a fixture. `since` is that of the file around it."""

    source: Source
    name: str
    text: bytes
    since: int = 1


@dataclass(frozen=True, slots=True)
class Recorded:
    """A call that was recorded. `number` is its place among its file's exchanges."""

    source: Source
    name: str
    number: int
    call: calls.Call
    credentials: Credentials = field(default_factory=Credentials)
    is_own_file: bool = False
    """Whether it is a request's body saved by itself, which someone chose and may have typed."""


@dataclass(frozen=True, slots=True)
class Note:
    """What was passed over, and why."""

    path: Path
    what: str
    why: str


class Search:
    """A search of files, and of folders at any depth, which notes all that it passes over."""

    def __init__(self) -> None:
        self._files: dict[Source, str] = {}
        self._exchanges: defaultdict[tuple[Source, str], list[int]] = defaultdict(list)
        self._unchecked: list[Note] = []
        self._responses: set[Path] = set()

    def under(self, path: Path) -> Iterator[Written | Recorded]:
        if not path.exists():
            raise KitError(f"{path}: no such file or folder of fixtures")
        for source in _sources(path):
            suffix = source.path.suffix.lower()
            if suffix in (".json", ".har"):
                found = self._in_json(source, read_json_bytes(source.path))
            elif suffix in (".yaml", ".yml"):
                found = self._in_yaml(source, read_bytes(source.path))
            else:
                self._files[source] = "not a .json, .har, .yaml or .yml file"
                continue
            try:
                yield from found
            except (KitError, NotJson) as fault:
                raise KitError(f"{source.path}: {fault}") from None

    def skip(self, source: Source, number: int, reason: str) -> None:
        """Note an exchange that is of no use."""
        self._exchanges[source, reason].append(number)

    def is_response(self, path: Path) -> bool:
        """Whether a file was read as the response beside a request."""
        return path.resolve() in self._responses

    def passed_over(self) -> Iterator[Note]:
        """Each file, and each file's exchanges that share a reason."""
        yield from self._unchecked
        for source, reason in self._files.items():
            if not self.is_response(source.path):
                yield Note(source.path, source.label, reason)
        for (source, reason), numbers in self._exchanges.items():
            many = f"{len(numbers):,} exchanges, from number {numbers[0]}"
            which = many if len(numbers) > 1 else f"1 exchange, number {numbers[0]}"
            yield Note(source.path, f"{source.label}: {which}", reason)

    def _in_yaml(self, source: Source, content: bytes) -> Iterator[Recorded]:
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise KitError("not UTF-8; save it as UTF-8")
        if not _YAML_CASSETTE.search(content):
            self._files[source] = "another kind of file: a cassette has `interactions`"
            return
        # Imported late, since most runs have no cassette and should start quickly.
        from jevparity.mock.recordings.yaml_items import yaml_items

        yield from self._calls(source, read_cassette(yaml_items(content, LIST_KEYS)))

    def _in_json(self, source: Source, text: bytes) -> Iterator[Written | Recorded]:
        members, listed = raw_members(text), raw_items(text)
        if (interactions := _interactions(members, listed)) is not None:
            yield from self._calls(source, read_cassette(map(_decoded, interactions)))
        elif source.path.suffix.lower() == ".har" or _is_har(members):
            yield from self._calls(source, read_har(text))
        elif key := recognising.misspelt_entries(members):
            raise KitError(unknown("key", key, ["entries"]))
        elif recognising.holds_fixtures(members.get("entries", text if listed else b"")):
            yield from _entries(source, text, members)
            for key in filter(recognising.is_expectation, members):
                what = f"{source.label}: the {key} of {_name(members) or source.stem}"
                self._unchecked.append(Note(source.path, what, recognising.UNCHECKED))
        elif fixture_kind(members) and not recognising.is_wrapped_body(members):
            yield _written(source, _name(members) or source.stem, text, members)
        elif recognising.is_request_body(members):
            yield self._saved_call(source, text)
        else:
            self._files[source] = _OTHER_KIND

    def _calls(self, source: Source, recording: Recording) -> Iterator[Recorded]:
        if not recording.exchanges:
            self._files[source] = "nothing was recorded in it"
        for number, call in calls.calls_in(recording, partial(self.skip, source)):
            yield Recorded(source, f"{source.stem}/{number}", number, call, recording.credentials)

    def _saved_call(self, source: Source, text: bytes) -> Recorded:
        """A request's body. People write these too, so a faulty one is refused and not skipped."""
        body = json_data.members(parse(text))
        request = calls.unwrapped_request(body)
        if misspelling := recognising.misspelt_key(body, recognising.REQUEST_KEYS):
            raise KitError(misspelling)
        if fault := shape_fault(request):
            raise KitError(f"not a valid request: {'.'.join(fault[0])} {fault[1]}")
        if nests_too_deeply(request):
            raise KitError(f"it nests deeper than {MAX_DEPTH} levels")
        try:
            image_digests(request)
        except BadImage as error:
            raise KitError(f"not a valid request: {error}") from None
        response = None
        if beside := response_beside(source.path):
            self._responses.add(beside.resolve())
            response = calls.unwrapped_response(read_json_bytes(beside))
        elif "response" in body:
            response = bytes(raw_members(text)["response"])
        return Recorded(source, source.stem, 1, calls.Call(request, response), is_own_file=True)


def _sources(path: Path) -> list[Source]:
    if not path.is_dir():
        return [Source(path, _printable(path.name))]
    found = ((file, file.relative_to(path).as_posix()) for file in sorted(path.rglob("*")))
    return [
        Source(file, _printable(label))
        for file, label in found
        if "/." not in f"/{label}" and file.is_file()
    ]


def _printable(file_name: str) -> str:
    return file_name.encode(errors="backslashreplace").decode()


def _interactions(members: Members, listed: list[msgspec.Raw]) -> list[msgspec.Raw] | None:
    """A cassette's list, or None if the file is no cassette."""
    key = next((key for key in LIST_KEYS if key in members), None)
    interactions = raw_items(members[key]) if key else listed
    if not interactions:
        return [] if key else None
    request = raw_members(raw_members(interactions[0]).get("request", b""))
    return interactions if {"uri", "url"} & request.keys() else None


def _decoded(interaction: msgspec.Raw) -> object:
    try:
        return msgspec.json.decode(interaction)
    except msgspec.MsgspecError as error:
        raise KitError(f"an interaction cannot be read: {error}") from None


def _is_har(members: Members) -> bool:
    return raw_members(members.get("log", b"")).keys() >= {"version", "entries"}


def _entries(source: Source, text: bytes, members: Members) -> Iterator[Written]:
    """The fixtures of a file that lists them. Every entry must then be one."""
    if members:
        refuse_repeated_keys(text, members)
    if fixture_kind({key: raw for key, raw in members.items() if key != "entries"}):
        raise KitError("it has `entries`, and is a fixture itself; make that one an entry")
    listed = raw_items(members.get("entries", text))
    if not listed:
        raise KitError("`entries` must be a list")
    if misspelling := recognising.misspelt_key(members, ("format", "since")):
        raise KitError(misspelling)
    head = {key: parse(bytes(members[key])) for key in ("format", "since") if key in members}
    if fault := violation("fixture#collection", {**head, "entries": []}):
        raise KitError(fault)
    since = msgspec.convert(head.get("since", 1), int, strict=False)
    stem = _name(members) or source.stem
    for number, raw in enumerate(listed, 1):
        entry = raw_members(raw)
        name = f"{stem}/{_name(entry) or number}"
        yield _written(source, name, bytes(raw), {**members, **entry}, since)


def _written(source: Source, name: str, text: bytes, members: Members, since: int = 1) -> Written:
    if "format" not in members and "request" not in members and {"rule", "chain"} & members.keys():
        raise KitError(f'faulty fixture {name!r}: a rule or a chain needs `"format": 1`')
    return Written(source, name, text, since)


def _name(members: Members) -> str | None:
    text = bytes(members.get("name", b""))
    return msgspec.json.decode(text, type=str) if text.startswith(b'"') else None
