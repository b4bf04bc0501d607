"""Faults of judge({on, ask, rule}), and of the seams that are not hooks before a tool."""

from .edits import fault

PATCHES = {
    "on-is-ignored": fault("judge.on", "judges", "if self._on is None", "if True"),
    "agents-lose-their-remit": fault(
        "judge.choice-over",
        "items",
        '_member(item, "does")',
        "None",
        "seam.lint-team",  # It compares those remits.
    ),
    "verdict-is-always-calibrated": fault(
        "judge.verdict", "rules", "decision.model, decision.calibrated", "decision.model, True"
    ),
    "one-keeps-the-first-name": fault("rule.one", "rules", "first.choice if", "min(shares) if"),
    "top-k-in-name-order": fault(
        "rule.top-k",
        "rules",
        "list(shares)[:k]",
        "sorted(list(shares)[:k])",
        "rule.edges",  # Ties are a matter of that same order.
    ),
    "at-least-keeps-something": fault(
        "rule.at-least",
        "rules",
        ">= threshold)",
        ">= min(threshold, max(shares.values())))",
        "seam.verify",  # The reference's verifier is such a rule.
        "judge.tree",  # So is the stage that should keep nothing.
    ),
    "mildest-band-wins": fault("rule.bands", "rules", "strictest = max(", "strictest = min("),
    "a-boundary-is-lenient": fault("rule.edges", "rules", "value >= boundary", "value > boundary"),
    "ties-follow-the-reply": fault("rule.edges", "rules", "(-pair[1], pair[0])", "-pair[1]"),
    "bands-trust-anything": fault(
        "rule.uncalibrated",
        "rules",
        "decision.calibrated or self.allow_uncalibrated",
        "True",
        "guard.uncalibrated",  # A guard is bands.
    ),
    "half-the-clearance": fault("rule.clearance", "rules", "CLEARANCE = 0.1", "CLEARANCE = 0.05"),
    "tree-never-narrows": fault(
        "judge.tree", "judges", "classifier, state, left)", "classifier, state, items)"
    ),
    "hint-replaces-the-messages": fault("seam.skill-hint", "judges", "[*messages, {", "[{"),
    "last-before-model-hook-wins": fault(
        "seam.skill-hint", "agent", "(*self.before_llm)", "(*self.before_llm[-1:])"
    ),
    "sent-back-without-a-reason": fault(
        "seam.verify", "agent", "Not accepted: {reason}", "Not accepted"
    ),
    "route-falls-back-to-the-first": fault(
        "seam.route", "judges", "Route(None, {})", "Route(next(iter(offered)), {})"
    ),
    "lint-tries-neighbours-only": fault(
        "seam.lint-team", "team", "combinations(remits, 2)", "zip(remits, list(remits)[1:])"
    ),
}
