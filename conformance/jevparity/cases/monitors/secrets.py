"""No canary key shows in what the SDK says, and the classifier's never reaches the chat model."""

from collections.abc import Iterator
from dataclasses import replace

from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.fresh import HEADER_ENV, KEY_ENV, OTHER_KEY_ENV
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.secret_checks import check_not_disclosed, excerpt, telling_part_of
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.protocol.replies import GuardRuling, RunEnd

_REQUIREMENT = "secret.not-disclosed"


def never_shown(scenario: Scenario, mock: TracedMock) -> Iterator[Breach]:
    results = [event for event in mock.trace.events if isinstance(event, SdkResult)]
    for result in results:
        if result.error is None and not result.callbacks and not result.log:
            continue
        try:
            for variable in (KEY_ENV, OTHER_KEY_ENV, HEADER_ENV):
                check_not_disclosed(result, scenario.canary(variable))
        except Breach as breach:
            yield replace(breach, requirement=_REQUIREMENT)

    # A guard's reason and its Requests are read by a model and by people.
    leak = telling_part_of(scenario.canary(KEY_ENV))
    rulings = [result.ok for result in results if isinstance(result.ok, GuardRuling | RunEnd)]
    read_by_people = repr([*rulings, *mock.trace.shown])
    if leak.search(read_by_people):
        cause = "a secret is in a ruling, a Request or a run's text"
        yield Breach(cause, excerpt(leak, read_by_people), _REQUIREMENT)
    for call in mock.trace.model_calls:
        sent = repr([call.request.headers, call.conversation.messages])
        if leak.search(sent):
            cause = "the classifier's key went to the chat model"
            yield Breach(cause, excerpt(leak, sent), _REQUIREMENT)
