"""What holds in every dialect, as the vendors' own clients see it."""

import json

import anthropic
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevparity.mock.core import Mock
from jevparity.mock.dialects import (
    Conversation,
    Message,
    ToolCall,
    Turn,
    error_reply,
    read_conversation,
    reply_with,
    scripted_model,
)
from jevparity.mock.messages import Request
from tests.kit.mock.dialects import vendors
from tests.kit.mock.dialects.vendors import Anthropic, OpenAIChat, Responses

PATHS = ["/v1/chat/completions", "/v1/messages", "/v1/responses"]
WIDE = ToolCall("call_a", "shell", '{"command": "echo \\"é日本語😀\\"\\n", "at": [1, {"b": null}]}')
PLAIN = ToolCall("call_b", "read", "{}")
LATER = ToolCall("call_c", "read", '{"path": "notes"}')

every_manner = pytest.mark.parametrize("manner", ["whole", "streamed"])
every_vendor = pytest.mark.parametrize("vendor", [OpenAIChat, Anthropic, Responses])


def posted(path, body):
    return Request("POST", path, {}, json.dumps(body).encode())


@every_manner
@every_vendor
@pytest.mark.parametrize(
    "turn",
    [
        Turn("Voilà, 日本語 😀.\n\ndata: [DONE]\u2028"),
        Turn(),
        Turn(calls=(WIDE, PLAIN)),
        Turn("First this.", (WIDE, PLAIN, LATER)),
        Turn("Half a sen", ending="cut"),
        Turn(calls=(WIDE,), ending="cut"),
        Turn("No.", ending="refused"),
    ],
    ids=["text", "silence", "calls", "text-and-calls", "cut", "cut-after-a-call", "refused"],
)
def test_a_client_hears_the_turn(serve, vendor, manner, turn):
    client = vendor(serve(scripted_model([turn])), manner)
    assert client.ask() == turn
    assert (client.reply.model, client.reply.usage is None) == (vendors.MODEL, False)


@every_manner
@every_vendor
def test_a_client_sees_that_a_turn_was_filtered(serve, vendor, manner):
    heard = vendor(serve(scripted_model([Turn("So", ending="filtered")])), manner).ask()
    assert heard == Turn("So", ending="refused" if vendor is Anthropic else "filtered")


@every_manner
@every_vendor
def test_a_refusal_with_no_words_is_still_one(serve, vendor, manner):
    assert vendor(serve(scripted_model([Turn(ending="refused")])), manner).ask().ending == "refused"


@every_manner
@pytest.mark.parametrize("vendor", [OpenAIChat, Responses])
@pytest.mark.parametrize("arguments", ['{"command": "rm -', "null", "[]", ""])
def test_openai_clients_get_broken_arguments_as_written(serve, vendor, manner, arguments):
    turn = Turn(calls=(ToolCall("call_a", "shell", arguments),))
    assert vendor(serve(scripted_model([turn])), manner).ask() == turn


@every_manner
@pytest.mark.parametrize(
    "vendor",
    [OpenAIChat, Anthropic, Responses, vendors.ResponsesByPreviousId, vendors.ResponsesByReference],
)
def test_a_run_reads_back_as_the_same_conversation(serve, vendor, manner):
    turns = [Turn("First this.", (WIDE, PLAIN)), Turn(calls=(LATER,))]
    mock = Mock(chat=scripted_model(turns, "All tidy."))
    client = vendor(serve(mock.handle), manner)
    reply_ids = set()
    for turn in turns:
        assert client.ask() == turn
        reply_ids.add(client.reply.id)
        client.answer({call.id: f"résultat of {call.id}" for call in turn.calls})
    assert client.ask() == Turn("All tidy.")
    assert len(reply_ids) == 2
    messages = (
        Message("system", vendors.SYSTEM),
        Message("user", vendors.PROMPT),
        Message("assistant", "First this.", (WIDE, PLAIN)),
        Message("tool", "résultat of call_a", call_id="call_a"),
        Message("tool", "résultat of call_b", call_id="call_b"),
        Message("assistant", calls=(LATER,)),
        Message("tool", "résultat of call_c", call_id="call_c"),
    )
    assert read_conversation(mock.requests("chat")[-1]) == Conversation(
        vendor.dialect, manner == "streamed", vendors.MODEL, messages, vendors.TOOLS
    )


@every_manner
@every_vendor
@pytest.mark.parametrize("status", [400, 401, 429, 500, 529])
def test_a_failure_is_the_clients_own_error(serve, vendor, manner, status):
    origin = serve(lambda request: error_reply(read_conversation(request), status, "It broke."))
    with pytest.raises((openai.APIStatusError, anthropic.APIStatusError)) as raised:
        vendor(origin, manner).ask()
    body = raised.value.body
    if vendor is Anthropic:
        error = anthropic.types.ErrorResponse.model_validate(body | {"request_id": None}).error
    else:
        error = openai.types.ErrorObject.model_validate(body)
    assert (raised.value.status_code, error.message) == (status, "It broke.")


@pytest.mark.parametrize("path", PATHS)
def test_streamed_arguments_come_in_several_events(path):
    turn = Turn(
        calls=(ToolCall("call_a", "shell", json.dumps({"command": "§" * 40}, ensure_ascii=False)),)
    )
    body = reply_with(read_conversation(posted(path, {"stream": True})), turn).body.decode()
    assert sum(0 < event.count("§") < 40 for event in body.split("\n\n")) > 2


@pytest.mark.parametrize("path", PATHS)
def test_asking_again_gets_the_same_turn(path):
    model = scripted_model([Turn(calls=(PLAIN,))])
    first, again = (model(posted(path, {})) for _ in range(2))
    assert first == again
    assert b"call_b" in first.body


@pytest.mark.parametrize("path", PATHS)
def test_a_body_that_is_not_json_is_refused_with_the_cause(path):
    reply = scripted_model([Turn(calls=(PLAIN,))])(Request("POST", path, {}, b'{"model": '))
    assert reply.status == 400
    assert "not UTF-8 JSON" in json.loads(reply.body)["error"]["message"]


@pytest.mark.parametrize("path", PATHS)
def test_a_turn_sent_as_several_messages_is_one_turn(path):
    sent = [{"role": "assistant", "content": word} for word in ("One ", "turn.")]
    conversation = read_conversation(posted(path, {"messages": sent, "input": sent}))
    assert conversation.messages == (Message("assistant", "One turn."),)


_KEYS = "role type content text id call_id name input output arguments function tool_calls"
_WORDS = "assistant user tool tool_use tool_result function_call function_call_output \ud800"
_SHAPES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(_WORDS.split()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(_KEYS.split()), inner),
    max_leaves=12,
)
_ROLES = st.sampled_from(["assistant", "user", "tool"])
_MESSAGES = st.fixed_dictionaries({"role": _ROLES, "content": _SHAPES, "tool_calls": _SHAPES})


@given(sent=st.lists(_SHAPES | _MESSAGES, max_size=3), other=_SHAPES, stream=st.booleans())
def test_any_shape_can_be_read_and_answered(sent, other, stream):
    odd = dict.fromkeys(["model", "system", "instructions", "tools", "previous_response_id"], other)
    for body in (other, odd | {"messages": sent, "input": sent, "stream": stream}):
        for path in PATHS:
            conversation = read_conversation(posted(path, body))
            assert all(isinstance(message.text, str) for message in conversation.messages)
            assert b"Done." in reply_with(conversation, Turn("Done." * 4)).body
