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
    if mock.trace.of(AgentBuilt):
        return
    for result in (event for event in mock.trace.events if isinstance(event, SdkResult)):
        follows_a_request = result.trace.requests or result.trace.model_calls
        if result.error is not None and result.error.kind == "stray" and follows_a_request:
            yield Breach(STRAY, requirement="error.own-type")
