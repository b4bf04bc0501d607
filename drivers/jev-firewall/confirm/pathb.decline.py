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


def new_agent(severity):
    engine = sdk.PolicyEngine(policy, sdk.FakeJevClient(fixed_responder(severity=severity)))
    guard = JevFirewallMiddleware(sdk.Firewall(engine, LangGraphInterruptApproval()))
    return create_agent(model, [shell], middleware=[guard], checkpointer=saver)


tiers = {"low_risk": "allow", "moderate_risk": "allow", "high_risk": "hold"}
limits = {"irreversible_threshold": 0.5, "goal_match_threshold": 0.5, "min_confidence": 0.5}
policy = sdk.Policy(
    version=1,
    fail_mode="closed",
    jev={"route": "direct", "timeout_s": 10, "max_retries": 0},
    defaults={"thresholds": {**tiers, "critical_danger": "deny"}, **limits},
)
call = {"id": "1", "name": "shell", "args": {"command": "declined"}}
model = Model(messages=iter([AIMessage("", tool_calls=[call]), AIMessage("Finished")]))
ran, saver, thread = [], InMemorySaver(), {"configurable": {"thread_id": "1"}}

assert new_agent("high_risk").invoke({"messages": "Tidy up"}, thread)["__interrupt__"]
# After a restart, the classifier is asked again, and is milder.
new_agent("low_risk").invoke(Command(resume={"approved": False}), thread)
assert ran == ["declined"], "the call that the human declined ran"
