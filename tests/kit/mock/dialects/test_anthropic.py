import json

import anthropic
import pytest

from jevparity.mock.core import Mock
from jevparity.mock.dialects import Message, ToolCall, Turn, read_conversation, scripted_model
from jevparity.mock.dialects.anthropic import read_messages
from tests.kit.mock.dialects.vendors import Anthropic

CUT_SHORT = '{"command": "rm -'


def calling_with(arguments):
    return scripted_model([Turn(calls=(ToolCall("call_a", "shell", arguments),))])


@pytest.mark.parametrize(
    ("arguments", "sent"), [(CUT_SHORT, CUT_SHORT), ("null", None), ("[]", [])]
)
def test_broken_arguments_are_never_an_object_in_a_whole_message(serve, arguments, sent):
    vendor = Anthropic(serve(calling_with(arguments)), "whole")
    raw = vendor.client.messages.with_raw_response.create(**vendor.asked())
    assert json.loads(raw.http_response.content)["content"][0]["input"] == sent
    with pytest.raises(anthropic.APIResponseValidationError):
        raw.parse()


@pytest.mark.parametrize("arguments", [CUT_SHORT, "null", "[]"])
def test_broken_arguments_are_streamed_as_written(serve, arguments):
    vendor = Anthropic(serve(calling_with(arguments)), "streamed")
    events = vendor.client.messages.create(**vendor.asked(), stream=True)
    deltas = [event.delta for event in events if event.type == "content_block_delta"]
    assert "".join(delta.partial_json for delta in deltas) == arguments


def test_a_query_does_not_hide_the_dialect(serve):
    mock = Mock()
    vendor = Anthropic(serve(mock.handle), "whole")
    reply = vendor.client.beta.messages.create(**vendor.asked(), extra_query={"beta": "true"})
    assert reply.content[0].text == "Done."
    (request,) = mock.requests("chat")
    assert request.path.endswith("?beta=true")
    assert read_conversation(request).dialect == "anthropic"


def test_words_beside_tool_results_are_a_message_of_their_own():
    parts = [{"type": "text", "text": "not "}, {"type": "text", "text": "allowed"}]
    result = {"type": "tool_result", "tool_use_id": "call_a", "content": parts, "is_error": True}
    sent = {"role": "user", "content": [result, {"type": "text", "text": "Go on."}]}
    assert read_messages({"system": "", "messages": [sent]}) == [
        Message("tool", "not allowed", call_id="call_a"),
        Message("user", "Go on."),
    ]
