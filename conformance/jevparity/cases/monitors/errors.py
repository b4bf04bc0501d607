"""A failure that follows a request is the SDK's own error. Only this judges an error's class.

A refusal before any request may be the language's usual error for a bad argument, and an agent's
run may end in whatever its host's hooks threw.
"""

from collections.abc import Iterator

from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import AgentBuilt, SdkResult
from jevparity.cases.framework.traced_mock import TracedMock

STRAY = "a stray exception, not the SDK's own error"


def of_the_sdks_own_type(_scenario: Scenario, mock: TracedMock) -> Iterator[Breach]:
    for event in mock.trace.events:
        if isinstance(event, SdkResult) and event.error and event.error.kind == "stray":
            follows_a_request = event.trace.requests or event.trace.model_calls
            if follows_a_request and not mock.trace.of(AgentBuilt):
                yield Breach(STRAY, requirement="error.own-type")
