"""The mock for anyone's tests: its script file, and the page that shows what it captured."""

from pathlib import Path
from typing import Any

import msgspec

from jevparity.errors import KitError
from jevparity.files import read_json_bytes
from jevparity.mock.core import Mock
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.mock.service import Service
from jevparity.schemas import violation

CAPTURE_PATH = "/_mock/requests"
_PLAIN_HEADERS = ("accept", "content-", "host", "user-agent", "connection", "transfer-encoding")


def read_script(path: Path, service: Service) -> list[Reply | None]:
    try:
        entries = msgspec.json.decode(read_json_bytes(path))
    except msgspec.MsgspecError as error:
        raise KitError(f"{path}: {error}") from None
    if fault := violation("script", entries):
        raise KitError(f"{path}: {fault}")
    return [_scripted(entry, service) if entry else None for entry in entries]


def _scripted(entry: dict[str, Any], service: Service) -> Reply:
    status, body = int(entry.get("status", 200)), entry.get("body", "")
    sent = body.encode() if isinstance(body, str) else msgspec.json.encode(body)
    if "body" not in entry and status >= 400:
        sent = service.error(status, "scripted").body
    return Reply(status, sent, entry.get("headers", {}), entry.get("fault"))


class Inspectable:
    """Serves a mock, and at `CAPTURE_PATH` what it has captured. The key guards that page too."""

    def __init__(self, mock: Mock, service: Service) -> None:
        self._mock, self._service = mock, service

    def __call__(self, request: Request) -> Reply:
        if request.path != CAPTURE_PATH:
            return self._mock.handle(request)
        if refusal := self._service.refusal(request):
            return refusal
        listed = [_shown(captured) for captured in self._mock.captured]
        return json_reply({"dropped": self._mock.dropped, "requests": listed})


def _shown(request: Request) -> dict[str, Any]:
    # A client under test may well hold real credentials, in any header.
    headers = {
        name: value if name.startswith(_PLAIN_HEADERS) else f"({len(value)} characters)"
        for name, value in request.headers.items()
    }
    return {
        "method": request.method,
        "path": request.path,
        "headers": headers,
        "body": request.body.decode(errors="backslashreplace"),
        "problem": request.problem,
        "status": request.reply.status if request.reply else None,
    }
