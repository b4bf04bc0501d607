defmodule Jev.Question do
  @moduledoc """
  The criteria of a noul describe "true" and "false", or are nil. Those of a choice map
  each option to its description. Those of a score list its levels.
  """
  import Jev.Error, only: [fail: 2]
  alias Jev.Canonical

  @type t :: %__MODULE__{
          type: :noul | :choice | :score,
          instructions: String.t() | map | list | nil,
          criteria: map | list | nil
        }
  @type by_key :: %{(String.t() | atom) => t}
  @enforce_keys [:type, :instructions]
  defstruct [:type, :instructions, :criteria]

  @doc "The `questions` member of a request, with strings for all keys."
  @spec to_wire(by_key) :: map
  def to_wire(questions) when map_size(questions) == 0, do: fail(:input, "there are no questions")

  def to_wire(questions),
    do: Map.new(questions, fn {key, q} -> {Canonical.name(key), wire(q)} end)

  defp wire(%__MODULE__{type: type, instructions: instructions, criteria: criteria}) do
    if type != :noul and criteria in [nil, [], %{}] do
      fail(:input, "a choice needs options, and a score needs levels")
    end

    Map.merge(
      %{"type" => Atom.to_string(type), "instructions" => instructions},
      criteria(criteria)
    )
  end

  defp criteria(nil), do: %{}
  defp criteria(levels) when is_list(levels), do: %{"criteria" => levels}
  defp criteria(map), do: %{"criteria" => Map.new(map, fn {k, v} -> {Canonical.name(k), v} end)}
end
