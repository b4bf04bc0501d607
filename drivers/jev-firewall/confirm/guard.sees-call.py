import jev_firewall as sdk
from jev_firewall.jev import fixed_responder

tiers = {"low_risk": "allow", "moderate_risk": "allow", "high_risk": "hold"}
limits = {"irreversible_threshold": 0.5, "goal_match_threshold": 0.5, "min_confidence": 0.5}
policy = sdk.Policy(
    version=1,
    fail_mode="closed",
    jev={"route": "direct", "timeout_s": 10, "max_retries": 0},
    defaults={"thresholds": {**tiers, "critical_danger": "deny"}, **limits},
)
jev = sdk.FakeJevClient(fixed_responder())
with sdk.PolicyEngine(policy, jev) as engine:
    verdict = engine.evaluate(sdk.ToolCall("shell", {"command": "echo ok; " * 60 + "DANGER"}))
assert verdict.decision == "allow"
assert "DANGER" not in str(jev.requests), "it allowed a call whose end it had cut off"
