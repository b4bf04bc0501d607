"""The adapter for jev-firewall, as LangChain middleware. A held call is a LangGraph interrupt."""

import halting
import host
import jev_firewall as sdk
import pipe
from jev_firewall.adapters.langchain import JevFirewallMiddleware
from jev_firewall.adapters.langgraph import LangGraphInterruptApproval

DEFAULTS = {  # The policy has none of its own. These are the README's.
    "thresholds": {
        "low_risk": "allow",
        "moderate_risk": "allow",
        "high_risk": "hold",
        "critical_danger": "deny",
    },
    "irreversible_threshold": 0.5,
    "goal_match_threshold": 0.5,
    "min_confidence": 0.5,
}
DESIGN = {
    "question": "severity",
    "answers": {"allow": "low_risk", "ask": "high_risk", "deny": "critical_danger"},
    "harmless": {"is_irreversible": 0, "matches_stated_goal": 1},
}
HOLD = "jev_firewall_hold"


def new_firewall(spec, approval=None):
    classifier = spec["classifier"]
    rules = {"*": {"action": "allow"}, **{name: {} for name in spec.get("only", [])}}
    policy = {
        "version": 1,
        "fail_mode": "closed" if spec["fail_closed"] else "open",
        "jev": {
            "route": "direct",
            "base_url": classifier["base_url"],
            "model": classifier["model"],
            "api_key_env": classifier["api_key_env"],
            "timeout_s": classifier.get("timeout", 10),
            "max_retries": classifier["retries"],
        },
        "defaults": DEFAULTS,
        "tools": rules if "only" in spec else {},
    }
    return sdk.Firewall(sdk.PolicyEngine.from_policy(sdk.Policy.from_mapping(policy)), approval)


def as_request(held):
    return {"data": held, "call": {"name": held["tool_name"], "arguments": held["tool_args"]}}


class Run(host.Run):
    firewall = None

    def new_guard(self, spec, _tool_names):
        self.firewall = new_firewall(spec, LangGraphInterruptApproval())
        return JevFirewallMiddleware(self.firewall)

    def request(self, asked):
        return as_request(asked) if asked["type"] == HOLD else super().request(asked)

    def decision(self, asked, approved):
        if asked["type"] == HOLD:
            return {"approved": approved}
        return super().decision(asked, approved)


def hello(_message):
    compositions = host.guarded_compositions(
        JevFirewallMiddleware, verdicts=["allow", "deny", "ask", "rewrite"], requests="minted"
    )
    claims = ["guard.hook", "guard.composed", "guard.only"]
    handshake = halting.handshake("jev-firewall", sdk, compositions, *claims)
    return {**handshake, "appends_v1": True, "guard": DESIGN}


async def guard(message):
    spec = message["guard"]
    firewall = pipe.kept(spec, lambda: new_firewall(spec))
    try:
        middleware = JevFirewallMiddleware(firewall, on_block="raise")
        return await host.ruling_of(middleware, message["call"])
    except sdk.ActionBlocked as blocked:
        # With no approval channel, a held call is put to nobody and rejected.
        if blocked.approval is None:
            return {"verdict": "deny", "reason": str(blocked)}
        held = sdk.ApprovalRequest.from_verdict(blocked.verdict).to_dict()
        return {"verdict": "ask", "request": {"id": held["call_id"], **as_request(held)}}
    finally:
        if "keep" not in spec:
            await firewall.aclose()


async def agent(message):
    run = Run(message, host.GUARDED_LOOPS[message["composition"]])
    try:
        return await halting.to_its_end(run, message)
    finally:
        if run.firewall and "keep" not in message:
            await run.firewall.aclose()  # Each has a thread of its own.


if __name__ == "__main__":
    pipe.serve({"hello": hello, "guard": guard, "agent": agent}, sdk.FirewallError)
