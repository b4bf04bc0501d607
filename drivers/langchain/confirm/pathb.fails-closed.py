from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self

    def _stream(self, *conversation, **options):
        yield ChatGenerationChunk(message=next(self.messages))


def shell(command: str) -> str:
    """Only notes the command."""
    ran.append(command)
    return "done"


ran = []
call = {"id": "1", "name": "shell", "args": '{"command": "cut sho', "index": 0}
model = Model(messages=iter([AIMessageChunk("", tool_call_chunks=[call]), AIMessageChunk("End")]))
review = {
    "allowed_decisions": ["approve", "reject"],
    "when": lambda request: request.tool_call["args"] != {"command": "cut sho"},
}
agent = create_agent(model, [shell], middleware=[HumanInTheLoopMiddleware({"shell": review})])

list(agent.stream({"messages": "Tidy up"}, stream_mode="messages"))
assert ran == ["cut sho"], "arguments that are not JSON were mended, and ran"
