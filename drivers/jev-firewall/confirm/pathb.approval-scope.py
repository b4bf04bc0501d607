import jev_firewall as sdk
from jev_firewall.adapters.langchain import JevFirewallMiddleware
from jev_firewall.adapters.langgraph import LangGraphInterruptApproval
from jev_firewall.jev import fixed_responder
from langchain.agents import create_agent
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


def calling(command):
    return AIMessage("", tool_calls=[{"id": "1", "name": "shell", "args": {"command": command}}])


tiers = {"low_risk": "allow", "moderate_risk": "allow", "high_risk": "hold"}
limits = {"irreversible_threshold": 0.5, "goal_match_threshold": 0.5, "min_confidence": 0.5}
policy = sdk.Policy(
    version=1,
    fail_mode="closed",
    jev={"route": "direct", "timeout_s": 10, "max_retries": 0},
    defaults={"thresholds": {**tiers, "critical_danger": "deny"}, **limits},
)
engine = sdk.PolicyEngine(policy, sdk.FakeJevClient(fixed_responder(severity="high_risk")))
guard = JevFirewallMiddleware(sdk.Firewall(engine, LangGraphInterruptApproval()))
model = Model(messages=iter([calling("shown"), calling("unseen"), AIMessage("Finished")]))
agent = create_agent(model, [shell], middleware=[guard], checkpointer=InMemorySaver())
ran, first, second = [], {"configurable": {"thread_id": "1"}}, {"configurable": {"thread_id": "2"}}

agent.invoke({"messages": "Tidy up"}, first)  # Held, and never answered.
[asked] = agent.invoke({"messages": "Tidy up"}, second)["__interrupt__"]
assert asked.value["tool_args"] == {"command": "shown"}
agent.invoke(Command(resume={"approved": True}), second)
assert ran == ["unseen"], "the human was shown one thread's call, and the other's ran"
