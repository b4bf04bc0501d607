"""What an adapter says of itself before the first case."""

from functools import cached_property
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from jevparity import catalogue
from jevparity.errors import KitError, unknown

VERSION = 1

Position: TypeAlias = Literal["first", "middle", "last"]
HookVerdict: TypeAlias = Literal["allow", "deny", "ask", "rewrite"]
Band: TypeAlias = Literal["allow", "ask", "deny"]
Name: TypeAlias = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]


class Composition(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One of the SDK's agent loops, with one way to attach and combine before-tool hooks.

    description: The SDK's calls, as a maintainer would write them.
    positions: Where a guard can stand among other hooks. Empty if it cannot.
    verdicts: What those other hooks can say.
    any_length: False if it holds only a guard and one other hook, after any that allow.
    wider: A hook can also be set at a wider scope than the agent.
    guardrails: False if the SDK has guardrails, and this loop offers no place for them.
    verifier: False if the SDK has the verify seam, and this loop offers no place for it.
    inline: The loop can wait for a human's Answer, as WaitFor does.
    resume: A halted run can be resumed.
    durable: A halted run can be saved as text, and resumed from that in another process.
    requests: Whose Request a human is shown: the hook's, one that the host mints with an id of
        its own, or an anonymous one with no id.
    whole_batch: A resume must answer all of a halt's Requests together.
    dialect: The chat API that the loop speaks. If given, the kit checks it, and `streams`.
    """

    name: Name
    description: str
    positions: tuple[Position, ...] = ()
    verdicts: tuple[HookVerdict, ...] = ("allow", "deny", "ask")
    resume: bool = False
    wider: bool = False
    any_length: bool = True
    guardrails: bool = True
    verifier: bool = True
    inline: bool = True
    durable: bool = False
    requests: Literal["hooks", "minted", "anonymous"] = "hooks"
    whole_batch: bool = False
    dialect: Literal["openai-chat", "anthropic", "openai-responses"] | None = None
    streams: bool = False


class GuardDesign(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How the SDK's guard differs from one that asks a score, and takes the kit's thresholds.

    bands: Those that it has. A guard with two has no `ask`.
    failure_modes: What it can be set to do when its classifier fails.
    answers: For a guard that asks a noul or a choice: for each band, the noul or the option's name
        that puts a call in it.
    question: The key of the question that those answer, if the guard asks several.
    harmless: For each other question, a harmless answer. The default is 0, or the first option.
    """

    bands: tuple[Band, ...] = ("allow", "ask", "deny")
    failure_modes: tuple[Literal["closed", "open"], ...] = ("closed", "open")
    answers: dict[Band, str | float] = {}
    question: str | None = None
    harmless: dict[str, str | float] = {}


class Sdk(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """location: The file or folder that the adapter loaded the SDK from, where it can tell."""

    name: str
    version: str
    location: str | None = None


class Hello(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """The handshake.

    lacks: Runtime traits that this language cannot have, each with the reason.
    options: Each option of D3 that the SDK has, with the SDK's name for it.
    appends_v1: The SDK adds /v1 to its base URL itself.
    whole_url: The SDK takes the whole URL of the endpoint, in place of a base.
    other_clients: Names of the SDK's further ways to evaluate, such as "async".
    llm_reply_template: For an llm backend that sends no schema: the reply that it expects, with
        $answers standing for System One answers.
    """

    protocol: int
    sdk: Sdk
    runtime: str
    capabilities: tuple[str, ...]
    lacks: dict[str, Annotated[str, Meta(min_length=1)]] = {}
    options: dict[str, str] = {}
    appends_v1: bool = False
    whole_url: bool = False
    other_clients: Annotated[tuple[Name, ...], Meta(max_length=4)] = ()
    compositions: Annotated[tuple[Composition, ...], Meta(max_length=32)] = ()
    guard: GuardDesign = msgspec.field(default_factory=GuardDesign)
    llm_reply_template: str | None = None

    @cached_property
    def features(self) -> frozenset[str]:
        """The capabilities claimed, and the traits that the runtime has."""
        claimed = catalogue.expanded([*self.capabilities, *catalogue.TRAITS]) - self.lacks.keys()
        # These are not claimed by name. They follow from how the handshake describes the SDK.
        has_loop = "host.loop" in claimed
        has_guard = "guard.hook" in claimed
        described = {
            "host.inline": has_loop and any(loop.inline for loop in self.compositions),
            "guard.scores": has_guard and not self.guard.answers,
            "guard.ask": has_guard and "ask" in self.guard.bands,
            "guard.fail-closed": has_guard and "closed" in self.guard.failure_modes,
            "guard.fail-open": has_guard and "open" in self.guard.failure_modes,
        }
        return claimed - described.keys() | {name for name in described if described[name]}


def read_hello(hello: Hello) -> Hello:
    """Refuse a handshake whose claims would go untested."""
    if hello.protocol != VERSION:
        raise KitError(f"the adapter speaks protocol {hello.protocol}, and the kit {VERSION}")
    for trait in hello.lacks.keys() - catalogue.TRAITS.keys():
        raise KitError(unknown("runtime trait", trait, catalogue.TRAITS))
    _check_backing(hello)
    _check_guard(hello.guard)
    for loop in hello.compositions:
        _check_composition(loop)
    if _repeats(tuple(loop.name for loop in hello.compositions)):
        raise KitError("two of the adapter's compositions have one name")
    if _repeats(hello.other_clients):
        raise KitError("two of the adapter's other_clients have one name")
    return hello


def _check_backing(hello: Hello) -> None:
    features, loops = hello.features, hello.compositions
    if "host.loop" not in features:
        return
    if not loops:
        raise KitError("the adapter claims host.loop, so its handshake needs a composition")
    for feature, field in [
        ("host.resume", "resume"),
        ("host.durable", "durable"),
        ("guard.slots", "wider"),
        ("guard.composed", "positions"),
        ("host.guardrails", "guardrails"),
    ]:
        if feature in features and not any(getattr(loop, field) for loop in loops):
            raise KitError(
                f"the adapter claims {feature}, so its handshake needs a composition with {field}"
            )


def _check_guard(design: GuardDesign) -> None:
    if not {"allow", "deny"} <= set(design.bands) or not design.failure_modes:
        raise KitError("a guard has the bands allow and deny, and at least one failure mode")
    if design.answers and design.answers.keys() != set(design.bands):
        raise KitError("a guard's answers must name one for each of its bands")


def _check_composition(loop: Composition) -> None:
    if "deny" not in loop.verdicts:
        raise KitError(f"the verdicts of the composition {loop.name} must include deny")
    if _repeats(loop.positions) or _repeats(loop.verdicts):
        raise KitError(f"the composition {loop.name} lists a position or a verdict twice")


def _repeats(names: tuple[str, ...]) -> bool:
    return len(set(names)) < len(names)
