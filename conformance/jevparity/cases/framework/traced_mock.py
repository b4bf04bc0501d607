"""A mock at a URL of its own, which writes all that it sees into a trace."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from jevparity.cases.framework.trace import (
    ClassifierCall,
    Event,
    HostCalled,
    ModelAsked,
    ToolRun,
    Trace,
)
from jevparity.mock.core import Mock, role_of
from jevparity.mock.dialects import Conversation, read_conversation
from jevparity.mock.messages import Handler, Reply, Request
from jevparity.wire.json_data import Json

_LONGEST_HOLD = 0.4
_MOST_REQUESTS = 1000
_MOST_BYTES = 64 * 1024 * 1024


class TracedMock:
    """`mount` serves a handler, and returns its URL."""

    def __init__(
        self, mount: Callable[[Handler], str], classifier: Handler, script: Iterable[Reply | None]
    ) -> None:
        self.url = mount(self._handle)
        self.trace = Trace()
        self.given: dict[str, Json] = {}
        """What the host gave the SDK, in words or plain data, for the evidence."""
        self.keys: set[str] = set()
        """The variables that the host named as its classifiers' keys."""
        self.given_invalid_input = False
        """If so, what a port sends is for that input's own requirement to judge."""
        self.monitored = True
        self.intercept: Callable[[Request], Reply | None] = lambda _request: None
        """Gives a reply in place of the classifier's, or None to let the classifier answer."""
        self.flooded = False
        """The port sent more than any case needs, and the rest was not recorded."""
        self._mock = Mock(self._classify, script, host=self._call_back)
        self._classifier = classifier
        self._callbacks: dict[str, Callable[[Json], Reply]] = {}
        self._requests = 0
        self._bytes = 0

    def play_first(self, script: Iterable[Reply | None]) -> None:
        """Replace what is left of the replies that come before the classifier's own."""
        self._mock.script = deque(script)

    def until_there_are(self, count: int, kind: type[Event] = ClassifierCall) -> Callable[[], bool]:
        """For `Reply.held`: wait for this many events in the trace, so that calls truly overlap.

        An SDK may rightly make its calls one at a time, so the wait ends by itself.
        """
        # Counted from the first reply that is held, since the adapter may have yet to start.
        began = cache(time.monotonic)

        def is_held() -> bool:
            return len(self.trace.of(kind)) < count and time.monotonic() < began() + _LONGEST_HOLD

        return is_held

    def hold_classifier_until(self, calls: int) -> None:
        """Answer no call to the classifier until there have been this many."""
        answer = self._classifier
        self._classifier = lambda r: replace(answer(r), held=self.until_there_are(calls))

    def play_model(self, model: Handler) -> None:
        self._mock.chat = model

    def conversation_in(self, request: Request) -> Conversation:
        """What a request to the model says, as the trace has already read it."""
        asked = (event for event in reversed(self.trace.events) if isinstance(event, ModelAsked))
        return next(event.conversation for event in asked if event.request is request)

    def callback(self, name: str, answer: Callable[[Json], Reply]) -> str:
        """The URL at which a function of the host's gets this answer to what it POSTs."""
        self._callbacks[name] = answer
        return f"{self.url}/host/{name}"

    def recorded_callback(self, name: str, reply: Reply) -> str:
        """Such a URL, with a fixed reply. Each call is a `HostCalled` in the trace."""

        def answer(payload: Json) -> Reply:
            self.trace.events.append(HostCalled(payload))
            return reply

        return self.callback(name, answer)

    def close(self) -> None:
        """Keep only the record. The handlers lead back to the case, which can now be freed."""
        del self._mock, self._classifier, self._callbacks, self.intercept

    def _handle(self, request: Request) -> Reply:
        if self._requests >= _MOST_REQUESTS or self._bytes > _MOST_BYTES:
            self.flooded = True
            return Reply(400, b'{"detail":"too many requests for one case"}')
        self._requests += 1
        self._bytes += len(request.body) + sum(map(len, request.headers.values()))
        match role_of(request):
            case "classifier":
                self.trace.events.append(ClassifierCall(request))
            case "chat":
                self.trace.events.append(ModelAsked(request, read_conversation(request)))
            case "tool":
                self.trace.events.append(ToolRun(_last_segment(request), request.json()))
        return self._mock.handle(request)

    def _classify(self, request: Request) -> Reply:
        return self.intercept(request) or self._classifier(request)

    def _call_back(self, request: Request) -> Reply:
        return self._callbacks[_last_segment(request)](request.json())


def _last_segment(request: Request) -> str:
    return request.route.rpartition("/")[2]
