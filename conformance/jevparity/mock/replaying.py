"""Recorded replies, found by what was asked."""

import hashlib
from collections.abc import Iterable

import msgspec

from jevparity.mock.images import image_digests, with_images_renamed
from jevparity.wire.canonical import canonical
from jevparity.wire.json_data import Json, JsonObject, members


class Recorded:
    """Replies by state, questions and images. Of several, the last from the same model wins."""

    def __init__(self, recordings: Iterable[tuple[JsonObject, JsonObject]]) -> None:
        self.models: set[str] = set()
        self._replies: dict[tuple[bytes, str | None], bytes] = {}
        for request, response in recordings:
            asked, model = _digest(request), str(request.get("model"))
            reply = msgspec.json.encode(response)
            self._replies[asked, model] = self._replies[asked, None] = reply
            if "model" in request:
                self.models.add(model)

    def reply_to(self, request: JsonObject) -> JsonObject | None:
        asked, model = _digest(request), str(request.get("model"))
        reply = self._replies.get((asked, model)) or self._replies.get((asked, None))
        return members(msgspec.json.decode(reply)) if reply else None


def asked_in(request: JsonObject) -> tuple[Json, JsonObject]:
    """The state and the questions, alike for requests that mean the same."""
    # One official SDK writes an absent member as null. Both name each image at random.
    questions = {
        key: {name: value for name, value in members(question).items() if value is not None}
        for key, question in members(request["questions"]).items()
    }
    digests = image_digests(request)
    state = with_images_renamed(request["state"], digests)
    return state, members(with_images_renamed(questions, digests))


def _digest(request: JsonObject) -> bytes:
    return hashlib.sha256(canonical(asked_in(request))).digest()
