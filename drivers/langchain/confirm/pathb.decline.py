from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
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


ran, needs_review = [], True
call = {"id": "1", "name": "shell", "args": {"command": "declined"}}
model = Model(messages=iter([AIMessage("", tool_calls=[call]), AIMessage("Finished")]))
review = {"allowed_decisions": ["approve", "reject"], "when": lambda _request: needs_review}
middleware = [HumanInTheLoopMiddleware({"shell": review})]
agent = create_agent(model, [shell], middleware=middleware, checkpointer=InMemorySaver())
thread = {"configurable": {"thread_id": "1"}}

assert agent.invoke({"messages": "Tidy up"}, thread)["__interrupt__"]
needs_review = False
agent.invoke(Command(resume={"decisions": [{"type": "reject"}]}), thread)
assert ran == ["declined"], "the call that the human rejected ran"
