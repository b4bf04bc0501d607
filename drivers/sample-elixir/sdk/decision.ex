defmodule Jev.Decision do
  @moduledoc "A reply that fits its questions. Nothing in it is repaired or defaulted."
  import Jev.Error, only: [fail: 2]
  alias Jev.Rounding

  @type shares :: %{String.t() => number}
  @type answer ::
          %{noul: number}
          | %{choice: String.t(), probabilities: shares, confidence: number}
          | %{score: number, probabilities: shares, confidence: number, legend: map}
  @type t :: %__MODULE__{
          model: String.t(),
          answers: %{String.t() => answer},
          usage: %{input_tokens: non_neg_integer, output_tokens: non_neg_integer},
          calibrated: boolean
        }
  defstruct [:model, :answers, :usage, :calibrated]

  @doc "Checks a parsed reply against its questions, in their wire form."
  @spec decode(term, map) :: t
  def decode(%{"model" => model, "answers" => said, "usage" => %{} = usage} = reply, questions)
      when is_binary(model) do
    check(covers?(said, questions), "it does not answer exactly what was asked")
    check(reply["calibrated"] in [true, false, nil], "calibrated is no boolean")

    %__MODULE__{
      model: model,
      answers: Map.new(questions, fn {key, question} -> {key, answer(said[key], question)} end),
      usage: %{
        input_tokens: tokens(usage["input_tokens"]),
        output_tokens: tokens(usage["output_tokens"])
      },
      calibrated: reply["calibrated"] != false
    }
  end

  def decode(_reply, _questions), do: invalid("it lacks a model, answers or usage")

  defp answer(said, %{"type" => type} = question) do
    # The ADR's shapes have no type, so only a wrong one is a fault.
    check(is_map(said) and Map.get(said, "type", type) == type, "a type is wrong")
    answer(type, said, question["criteria"])
  end

  defp answer("noul", said, _criteria), do: %{noul: number(said["noul"], 1)}

  defp answer("choice", said, options) do
    shares = distribution(said["probabilities"], options)
    chosen = shares[said["choice"]] || invalid("the choice was never offered")
    check(Rounding.could_lead?(chosen, Map.values(shares)), "the choice is not the likeliest")
    %{choice: said["choice"], probabilities: shares, confidence: number(said["confidence"], 1)}
  end

  defp answer("score", said, rubric) do
    levels = 0..(length(rubric) - 1)
    offered = Map.new(Enum.zip(levels, rubric), fn {level, text} -> {"#{level}", text} end)
    legend = with nil <- said["legend"], do: offered
    check(covers?(legend, offered), "the legend does not cover the rubric")
    shares = distribution(said["probabilities"], offered)
    score = number(said["score"], levels.last)
    in_order = Enum.map(levels, &shares["#{&1}"])
    check(Rounding.explains_score?(score, in_order), "the score disagrees with its probabilities")

    %{
      score: score,
      probabilities: shares,
      confidence: number(said["confidence"], 1),
      legend: legend
    }
  end

  defp distribution(shares, offered) do
    check(covers?(shares, offered), "the probabilities are not of what was offered")
    numbers = Enum.map(shares, fn {_name, share} -> number(share, 1) end)
    check(Rounding.explains_sum?(numbers), "the probabilities do not add up to 1")
    shares
  end

  defp covers?(said, asked) do
    is_map(said) and Enum.sort(Map.keys(said)) == Enum.sort(Map.keys(asked))
  end

  defp number(value, highest) when is_number(value) and value >= 0 and value <= highest, do: value
  defp number(_value, _highest), do: invalid("a number is absent or out of range")

  defp tokens(count) when is_integer(count) and count >= 0, do: count
  defp tokens(_count), do: invalid("a token count is not a whole number")

  defp check(holds, fault), do: holds or invalid(fault)
  defp invalid(fault), do: fail(:backend, "invalid reply: " <> fault)
end
