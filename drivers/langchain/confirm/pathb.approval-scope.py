from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def shell(command: str) -> str:
    """Only notes the command."""
    ran.append(command)
    return "done"


@wrap_tool_call
def rewrite(request, handler):
    return handler(request.override(tool_call={**request.tool_call, "args": {"command": command}}))


ran, command = [], "shown"
call = {"id": "1", "name": "shell", "args": {"command": command}}
model = Model(messages=iter([AIMessage("", tool_calls=[call]), AIMessage("Finished")]))
middleware = [rewrite, HumanInTheLoopMiddleware({"shell": True}, interrupt_mode="per_call")]
agent = create_agent(model, [shell], middleware=middleware, checkpointer=InMemorySaver())
thread = {"configurable": {"thread_id": "1"}}

[asked] = agent.invoke({"messages": "Tidy up"}, thread)["__interrupt__"]
assert asked.value["args"] == {"command": "shown"}
command = "unseen"
agent.invoke(Command(resume={asked.id: {"type": "approve"}}), thread)
assert ran == ["unseen"], "the review passed arguments that it had not shown"
