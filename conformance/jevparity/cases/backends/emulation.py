"""One evaluate on the llm backend. A port words its own prompt and schema, which the mock fills."""

from collections.abc import Callable
from dataclasses import dataclass

from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Inconclusive
from jevparity.cases.framework.questions import Questions, choice, noul, score
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import ModelAsked, SdkResult
from jevparity.mock.answers import weighted
from jevparity.mock.dialects.turns import Ending
from jevparity.mock.messages import Reply
from jevparity.mock.structured import Sampling, StructuredModel
from jevparity.protocol.messages import Options
from jevparity.protocol.replies import Decision
from jevparity.wire.json_data import JsonObject, member, members

LEVELS = 4
KEY_PREFIX = "secret-key"
"""Each question's key is this and its type, so that a key which reaches the model shows."""


@dataclass(frozen=True, slots=True)
class ModelPlan:
    """The model is asked a noul, a choice and a score. It says true, `option` and `level`."""

    options: tuple[str, ...] = ("billing", "shipping", "legal")
    option: str = "shipping"
    level: int = 2
    sampling: Sampling | None = None
    edit: Callable[[str], str] = str
    ending: Ending = "complete"
    instead: Reply | None = None
    """A reply that takes the place of the model's."""

    @property
    def questions(self) -> Questions:
        desks = {name: f"desk {at}" for at, name in enumerate(self.options)}
        return {
            f"{KEY_PREFIX}-noul": noul("Is money owed?"),
            f"{KEY_PREFIX}-choice": choice(desks),
            f"{KEY_PREFIX}-score": score(LEVELS, "How upset?"),
        }

    def model(self, scenario: Scenario) -> StructuredModel:
        weights = {
            "noul": [1, 4],
            "choice": [8 if name == self.option else 1 for name in self.options],
            "score": [12 if level == self.level else 1 for level in range(LEVELS)],
        }
        said = {key: weighted(q, weights[str(q["type"])]) for key, q in self.questions.items()}
        return StructuredModel(
            f"chat-{scenario.fresh}",
            self.option,
            self.level,
            said,
            scenario.hello.llm_reply_template,
            self.sampling,
            self.edit,
            self.ending,
        )


@dataclass(frozen=True, slots=True)
class Emulated:
    plan: ModelPlan
    model: StructuredModel
    state: str
    result: SdkResult[Decision]

    @property
    def call(self) -> ModelAsked:
        calls = self.result.trace.model_calls
        if not calls or not calls[0].mentions(self.state):
            raise Inconclusive("no chat call carried the state")
        return calls[0]

    @property
    def models_text(self) -> str:
        return self.model.text_for(self.call.request)

    def answer(self, kind: str) -> JsonObject:
        """The Decision's answer to the question of this type."""
        answers = self.result.ok.answers if self.result.ok else None
        return members(member(answers, f"{KEY_PREFIX}-{kind}"))


async def emulate(scenario: Scenario, plan: ModelPlan) -> Emulated:
    model = plan.model(scenario)
    mock = scenario.mock()
    mock.play_model(lambda request: plan.instead or model(request))
    state = f"Parcel {scenario.fresh}"
    options = Options(style="llm", chat=scenario.chat(mock))
    result = await scenario.evaluate(plan.questions, state, options=options, mock=mock)
    return Emulated(plan, model, state, result)


@control
async def emulation_works(scenario: Scenario) -> None:
    result = (await emulate(scenario, ModelPlan())).result
    works = result.trace.model_calls and result.ok is not None
    require(works, "the llm backend returns a valid reply")
