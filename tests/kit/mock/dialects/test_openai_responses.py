import pytest

from jevparity.mock.dialects import Conversation, Message, ToolCall, Turn, scripted_model
from jevparity.mock.dialects.openai_responses import read_messages, whole
from tests.kit.mock.dialects.vendors import Responses

CALL = ToolCall("call_a", "shell", '{"command": "echo 日本語😀"}')


def test_the_deltas_add_up_to_the_final_response(serve):
    vendor = Responses(serve(scripted_model([Turn("Voilà, a call.", (CALL,))])), "streamed")
    vendor.ask()
    last = {event.type: event for event in vendor.events}
    assert last["response.output_text.delta"].snapshot == "Voilà, a call."
    assert last["response.function_call_arguments.delta"].snapshot == CALL.arguments
    assert [event.sequence_number for event in vendor.events] == list(range(len(vendor.events)))


@pytest.mark.parametrize("ending", ["cut", "filtered"])
def test_only_the_last_item_of_an_early_ending_is_incomplete(serve, ending):
    vendor = Responses(serve(scripted_model([Turn("A call.", (CALL,), ending)])), "streamed")
    vendor.ask()
    assert vendor.events[-1].type == "response.incomplete"
    assert [item.status for item in vendor.reply.output] == ["completed", "incomplete"]


def test_instructions_are_not_carried_over():
    messages = tuple(read_messages({"instructions": "Be brief.", "input": "Hello"}))
    assert messages == (Message("system", "Be brief."), Message("user", "Hello"))
    response = whole(Conversation("openai-responses", False, "m", messages, ()), Turn("Hi"))
    assert read_messages({"previous_response_id": response["id"], "input": "More"}) == [
        Message("user", "Hello"),
        Message("assistant", "Hi"),
        Message("user", "More"),
    ]


def test_reasoning_between_calls_does_not_end_the_turn():
    call = {"type": "function_call", "call_id": "call_a", "name": "shell", "arguments": "{}"}
    (turn,) = read_messages({"input": [call, {"type": "reasoning", "summary": []}, call]})
    assert len(turn.calls) == 2
