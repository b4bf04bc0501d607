"""What the kit sends. Each message names the class of the `ok` that answers it.

A name in brackets is the capability that an adapter must claim to be sent that field.
"""

from typing import Generic, Literal, TypeAlias, TypeVar

import msgspec

from jevparity.protocol import replies
from jevparity.protocol.handshake import Hello, HookVerdict
from jevparity.protocol.replies import PendingRequest
from jevparity.protocol.values import Value

Ok = TypeVar("Ok")
ItemKind: TypeAlias = Literal["tool", "skill", "agent", "a2a-skill"]


class _Part(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Chat(_Part, frozen=True):
    """A chat model. The base URL ends in /v1, and serves every dialect."""

    base_url: str
    model: str
    api_key_env: str


class Record(_Part, frozen=True):
    """response: A System One reply, as JSON text."""

    state: Value
    questions: Value
    response: str


class Options(_Part, frozen=True, kw_only=True):
    """What a case can choose of a `Classifier`."""

    model: str | None = None
    api_key_env: str | None = None
    style: Literal["systemone", "static", "llm", "custom"] | None = None
    timeout: float | None = None
    retries: int | None = None
    verbose: bool = False
    headers: dict[str, str] | None = None
    request_params: Value = None
    wrap_body: str | None = None
    mark_body: str | None = None
    transport: dict[str, str] | None = None
    on_error: tuple[Literal["retry", "fail"], ...] | None = None
    on_metric: bool = False
    records: tuple[Record, ...] | None = None
    evaluate: str | None = None
    chat: Chat | None = None
    keep: str | None = None


class Classifier(Options, frozen=True, kw_only=True):
    """Options for the SDK's constructor. Leave an absent one at the SDK's default.

    api_key_env: If the SDK takes the key itself, read this variable for it.
    timeout: In seconds.
    verbose: Turn on all of the SDK's logging, to stderr, for this message.
    wrap_body: A bodyTransform that keeps `model`, and moves the other members under this key.
    mark_body: [scenarios] A bodyTransform that adds this member, with the value true.
    transport: Inject a transport that adds these headers and sends the request.
    on_error: An onError that emits an event, and gives these answers in turn.
    on_metric: Emit an event for each metric.
    evaluate: A custom evaluate that POSTs {state, keys} to this URL, and builds its Decision from
        the reply.
    keep: [scenarios] Build the classifier once under this name, and use that one again.
    """

    base_url: str
    model: str
    api_key_env: str


class Item(_Part, frozen=True):
    """Build the SDK's own type of this kind, where it has one."""

    kind: ItemKind
    name: str
    description: str


class One(_Part, frozen=True, tag_field="kind", tag="one"):
    pass


class TopK(_Part, frozen=True, tag_field="kind", tag="top_k"):
    k: int


class AtLeast(_Part, frozen=True, tag_field="kind", tag="at_least"):
    threshold: float


class Bands(_Part, frozen=True, tag_field="kind", tag="bands"):
    ask_at: float
    deny_at: float
    expected: tuple[float, ...] | None = None
    hysteresis: float | None = None
    allow_uncalibrated: bool = False


Rule: TypeAlias = One | TopK | AtLeast | Bands


class SingleJudge(_Part, frozen=True):
    """One judge({on, ask, rule}).

    on: An `on` that keeps these keys of the state.
    choice_over: Ask one choice over the items, with these instructions, under the key `pick`.
    """

    rule: Rule
    on: tuple[str, ...] | None = None
    questions: Value = None
    choice_over: str | None = None


class GuardHook(_Part, frozen=True, tag_field="kind", tag="judge"):
    """The SDK's guard. It may word its own question.

    task_guard: Use the task-guard adapter.
    on: [guard.on] Show the classifier only these of the call's arguments.
    more_questions: [guard.questions] Ask a score with each of these instructions too, on the same
        levels, each under its instructions as its key.
    hysteresis: [rules.hysteresis] As for bands.
    keep: [scenarios] Build the guard once under this name, and use that one again.
    """

    classifier: Classifier
    levels: tuple[str, ...]
    ask_at: float
    deny_at: float
    fail_closed: bool
    only: tuple[str, ...] | None = None
    allow_uncalibrated: bool = False
    task_guard: bool = False
    on: tuple[str, ...] | None = None
    more_questions: tuple[str, ...] | None = None
    hysteresis: float | None = None
    keep: str | None = None


class HookRuling(_Part, frozen=True):
    """What a host's hook says: deny with a `reason`, ask with a `request`, or rewrite."""

    verdict: HookVerdict | Literal["throw"]
    reason: str | None = None
    request: PendingRequest | None = None
    arguments: dict[str, object] | None = None


class FixedHook(_Part, frozen=True, tag_field="kind", tag="fixed"):
    """A host's own hook. It looks up the call's `command` argument, and passes on any other."""

    rulings: dict[str, HookRuling]


class ScriptedHook(_Part, frozen=True, tag_field="kind", tag="scripted"):
    """[scenarios] A host's own hook, which POSTs {name, arguments} to `url` for each HookRuling.

    verdicts: All that it may say.
    """

    url: str
    verdicts: tuple[HookVerdict | Literal["throw"], ...]


class Tool(_Part, frozen=True):
    """To run it, POST its arguments to the URL and return the reply's text."""

    name: str
    description: str
    url: str


class ToolCall(_Part, frozen=True):
    """arguments: Strings; or, with [scenarios], any JSON."""

    id: str
    name: str
    arguments: dict[str, object]


class Guardrail(_Part, frozen=True):
    """One guardrail, which returns this value.

    throws: [scenarios] It fails instead, in the language's usual way.
    """

    returns: Value
    is_async: bool = msgspec.field(name="async")
    throws: bool = False


class Answer(_Part, frozen=True):
    """id: The Request's, or null if that had none."""

    id: str | None
    ok: bool


class Human(_Part, frozen=True):
    """POST a Request to the URL for an Answer, or a list of them for a list of Answers.

    Null is no Answer. With [scenarios], {"throw": true} means that the human's channel fails.

    via: `wait_for`: ask from inside the SDK's WaitFor. `resume`: ask after each halt, and resume
        with the Answers as they are, until there is none.
    """

    url: str
    via: Literal["wait_for", "resume"]


class SavedHalt(_Part, frozen=True):
    """answers: One for each pending Request, in their order. Null leaves one unanswered."""

    saved: str
    answers: tuple[Answer | None, ...]


class SkillHint(_Part, frozen=True, tag_field="kind", tag="skill_hint"):
    classifier: Classifier
    skills: tuple[Item, ...]


class Note(_Part, frozen=True, tag_field="kind", tag="note"):
    """POST {messages} to the URL, then append the text as a user message."""

    url: str
    text: str


class Verifier(_Part, frozen=True):
    classifier: Classifier
    reason: str
    max_attempts: int


class Message(_Part, Generic[Ok], frozen=True, kw_only=True, tag_field="op"):
    """The base of all messages. Each line also carries an `id`, which its reply repeats.

    scenario: [scenarios] Kept objects last while this stays the same from message to message.
    """

    scenario: str | None = None

    def ok_type(self) -> type[Ok]:
        raise NotImplementedError

    @property
    def op(self) -> str:
        return str(self.__struct_config__.tag)


class Greet(Message[Hello], frozen=True, tag="hello"):
    """The first message to each process."""

    protocol: int

    def ok_type(self) -> type[Hello]:
        return Hello


class Evaluate(Message[replies.Decision], frozen=True, tag="evaluate"):
    """Build a classifier and evaluate once.

    rounds: Build once. Then, for each entry, set these environment variables and evaluate. Return
        the last.
    client: One of the handshake's `other_clients`, to use in place of the first.
    in_place: [scenarios] Where values can be changed, act as a host that owns them: refill the last
        call's state and questions in place of making new ones, and empty the Decision once read.
    """

    classifier: Classifier
    state: Value
    questions: Value
    rounds: tuple[dict[str, str], ...] | None = None
    client: str | None = None
    in_place: bool = False

    def ok_type(self) -> type[replies.Decision]:
        return replies.Decision


class Defaults(Message[replies.DefaultOptions], frozen=True, tag="defaults"):
    """Read the defaults of a classifier built with no options. Send nothing."""

    def ok_type(self) -> type[replies.DefaultOptions]:
        return replies.DefaultOptions


class Judge(Message[replies.Verdict], frozen=True, tag="judge"):
    """Rule with one judge, or with a tree of several.

    keep: [scenarios] Build the judge once under this name, and use that one again.
    subject: [rules.hysteresis] Give the rule this subject's last Verdict, and remember the new one.
    """

    classifier: Classifier
    state: Value
    items: tuple[Item, ...]
    judges: tuple[SingleJudge, ...]
    keep: str | None = None
    subject: str | None = None

    def ok_type(self) -> type[replies.Verdict]:
        return replies.Verdict


class CallGuard(Message[replies.GuardRuling], frozen=True, tag="guard"):
    """Call the guard's hook once, outside any loop."""

    guard: GuardHook
    call: ToolCall

    def ok_type(self) -> type[replies.GuardRuling]:
        return replies.GuardRuling


class RunAgent(Message[replies.RunEnd], frozen=True, tag="agent"):
    """Run the SDK's agent loop, with its built-in tools off.

    composition: One of the handshake's.
    hooks: Before-tool hooks, in order.
    tools: If absent, give the SDK no toolkit.
    wider_hook: Set at a wider scope than the agent, such as its runtime.
    keep: [scenarios] Build the agent once under this name, and use that one again.
    save: [host.durable] If the run halts, return the halt as text, in `saved`.
    resume: [host.durable] Go on from this halt, in place of starting on the prompt.
    recover: [host.recover] If the run fails, go on once from where the SDK says that it stopped.
    """

    chat: Chat
    prompt: str
    composition: str
    hooks: tuple[GuardHook | FixedHook | ScriptedHook, ...]
    tools: tuple[Tool, ...] | None = None
    wider_hook: FixedHook | None = None
    guardrail: Guardrail | None = None
    human: Human | None = None
    before_llm: tuple[SkillHint | Note, ...] | None = None
    verify: Verifier | None = None
    keep: str | None = None
    save: bool = False
    resume: SavedHalt | None = None
    recover: bool = False

    def ok_type(self) -> type[replies.RunEnd]:
        return replies.RunEnd


class Route(Message[replies.Routing], frozen=True, tag="route"):
    """Route a task.

    keep: [scenarios] Build the router once under this name, and use that one again.
    """

    classifier: Classifier
    task: str
    agents: tuple[Item, ...]
    keep: str | None = None

    def ok_type(self) -> type[replies.Routing]:
        return replies.Routing


class LintTeam(Message[replies.Overlaps], frozen=True, tag="lint_team"):
    """Find overlapping remits."""

    classifier: Classifier
    agents: tuple[Item, ...]

    def ok_type(self) -> type[replies.Overlaps]:
        return replies.Overlaps


class Together(Message[replies.Endings[Ok]], Generic[Ok], frozen=True, tag="together"):
    """[scenarios] Start all of these messages at once, and reply when the last has ended."""

    messages: tuple[Message[Ok], ...]

    def ok_type(self) -> type[replies.Endings[Ok]]:
        each = self.messages[0].ok_type()
        return replies.Endings[each]  # type: ignore[valid-type]


OPERATIONS = (Greet, Evaluate, Defaults, Judge, CallGuard, RunAgent, Route, LintTeam, Together)
