defmodule Jev.Classifier do
  @moduledoc "Answers questions about a state. Raises `Jev.Error` when it cannot."
  import Jev.Error, only: [fail: 2]
  alias Jev.{Canonical, Decision, Endpoint, Question}

  @type t :: (state :: term, Question.by_key() -> Decision.t())

  @spec system_one(Endpoint.t(), String.t(), (map -> binary)) :: t
  def system_one(endpoint, model, encode \\ &Canonical.encode/1) do
    fn state, questions ->
      wire = Question.to_wire(questions)
      body = encode.(%{"model" => model, "questions" => wire, "state" => state})
      endpoint |> Endpoint.post("/systemone", body) |> Decision.decode(wire)
    end
  end

  @doc "The static backend. A miss is an error, never a live call."
  @spec replaying([{state :: term, Question.by_key(), json :: String.t()}]) :: t
  def replaying(recordings) do
    replies =
      Map.new(recordings, fn {state, questions, reply} ->
        {Canonical.encode([state, Question.to_wire(questions)]), reply}
      end)

    fn state, questions ->
      wire = Question.to_wire(questions)

      case Map.fetch(replies, Canonical.encode([state, wire])) do
        {:ok, reply} -> reply |> Endpoint.parse() |> Decision.decode(wire)
        :error -> fail(:input, "nothing is recorded for this state and these questions")
      end
    end
  end
end
