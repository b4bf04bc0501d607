defmodule Jev.Judge do
  @moduledoc "What to look at, what to ask, and how to rule."
  import Jev.Error, only: [fail: 2]
  alias Jev.{Classifier, Question, Rule}

  @typedoc "A tool, skill or agent, as a judge sees it."
  @type item :: %{name: String.t(), description: String.t()}
  @type verdict :: %{kept: Rule.kept(), evidence: map, model: String.t(), calibrated: boolean}
  @type t :: %__MODULE__{on: (term -> term), ask: ([item] -> Question.by_key()), rule: Rule.t()}
  @enforce_keys [:ask, :rule]
  defstruct [:ask, :rule, on: &Function.identity/1]

  @doc "Only what `on` returns reaches the classifier. `previous` is for hysteresis."
  @spec rule(t, Classifier.t(), term, [item], Rule.kept()) :: verdict
  def rule(%__MODULE__{} = judge, classifier, state, items \\ [], previous \\ []) do
    decision = classifier.(judge.on.(state), judge.ask.(items))
    {kept, evidence} = judge.rule.(decision, previous)
    %{kept: kept, evidence: evidence, model: decision.model, calibrated: decision.calibrated}
  end

  @doc "Judges in sequence. Each is offered only the items that the last one kept."
  @spec tree([t, ...], Classifier.t(), term, [item], Rule.kept()) :: verdict
  def tree([judge | others], classifier, state, items, previous \\ []) do
    early = rule(judge, classifier, state, items, previous)
    left = Enum.filter(items, &(&1.name in early.kept))

    if others == [] or left == [] do
      early
    else
      late = tree(others, classifier, state, left, previous)
      %{late | calibrated: early.calibrated and late.calibrated}
    end
  end

  @spec choice_over(String.t(), [item]) :: Question.t()
  def choice_over(instructions, items) do
    options = Map.new(items, &{&1.name, &1.description})
    if map_size(options) < length(items), do: fail(:input, "two items have one name")
    %Question{type: :choice, instructions: instructions, criteria: options}
  end
end
