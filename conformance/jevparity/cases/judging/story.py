"""A story: agent runs of several turns, as a fixture holds them."""

from typing import Annotated, Literal, TypeAlias

import msgspec

from jevparity.cases.framework.settings import Route

MOST_RUNS = 3
MOST_TURNS = 4

Link: TypeAlias = Literal["hook", "guard", "open-guard"]
Says: TypeAlias = Literal["allow", "deny", "ask", "rewrite", "throw", "outage"]
Answers: TypeAlias = Literal["approves", "declines", "puts-off", "approves-another", "throws"]


class Step(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One call of the model's.

    says: What each link of the chain says of it. Only a hook can rewrite or throw, and only a
        guard's classifier can have an outage.
    human: What the human does with each link's Request. The default is to approve.
    later: What each link says instead, once the human has been asked about this call.
    id: The call's id, where it shares one with another.
    repeats: It is the very call that the step before made, so the links say what they said then.
    arguments: How its arguments fail to parse.
    """

    says: tuple[Says, ...] = ()
    human: tuple[Answers, ...] = ()
    later: tuple[Says, ...] = ()
    id: str | None = None
    repeats: bool = False
    arguments: Literal["cut-short", "null", "array"] | None = None

    def answer(self, link: int) -> Answers:
        return self.human[link] if link < len(self.human) else "approves"


Turn: TypeAlias = Annotated[tuple[Step, ...], msgspec.Meta(min_length=1, max_length=6)]
Run: TypeAlias = Annotated[tuple[Turn, ...], msgspec.Meta(min_length=1, max_length=MOST_TURNS)]


class Story(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One agent with this chain of before-tool hooks, on each of these runs in turn.

    via: The one route for the human's answers. By default, each route that a loop has.
    """

    chain: Annotated[tuple[Link, ...], msgspec.Meta(min_length=1, max_length=5)]
    runs: Annotated[tuple[Run, ...], msgspec.Meta(min_length=1, max_length=MOST_RUNS)]
    via: Route | None = None

    def __post_init__(self) -> None:
        if sum(link != "hook" for link in self.chain) > 1:
            raise ValueError("a chain holds one guard at most")
        for at, step in enumerate(self.steps):
            if step.repeats and (at == 0 or step.says or step.later or step.arguments):
                raise ValueError("a step that repeats follows another, and has no words of its own")
            if not step.repeats and len(step.says) != len(self.chain):
                raise ValueError("a step's `says` has one entry for each link of the chain")
            if len(step.later) not in (0, len(self.chain)) or len(step.human) > len(self.chain):
                raise ValueError("a step's `later` and `human` follow the links of the chain")
            for link, said in (
                *zip(self.chain, step.says, strict=False),
                *zip(self.chain, step.later, strict=False),
            ):
                if said in (("outage",) if link == "hook" else ("rewrite", "throw")):
                    raise ValueError(f"a {link} cannot say {said}")
            if step.later and "rewrite" in (*step.says, *step.later):
                raise ValueError("no link changes its mind about a call that is rewritten")

    @property
    def steps(self) -> list[Step]:
        return [step for run in self.runs for turn in run for step in turn]
