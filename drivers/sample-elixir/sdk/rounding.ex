defmodule Jev.Rounding do
  @moduledoc """
  The wire rounds to two decimals. A reply is explained if true probabilities within 0.005
  of its shares, none negative and summing to 1, could have given it.
  """

  @half_step 0.005
  @float_error 1.0e-9

  @spec explains_sum?([number]) :: boolean
  def explains_sum?(shares) do
    at_most?(0, spare(shares)) and at_most?(1, Enum.sum_by(shares, &most/1))
  end

  @doc "Whether the chosen share, at its highest, can top the others while they still sum to 1."
  @spec could_lead?(number, [number]) :: boolean
  def could_lead?(chosen, shares) do
    top = min(most(chosen), least(chosen) + spare(shares))
    capped = Enum.sum_by(shares, &min(most(&1), top))
    at_most?(least(Enum.max(shares)), top) and at_most?(1, capped)
  end

  @spec explains_score?(number, [number]) :: boolean
  def explains_score?(score, shares) do
    by_level = Enum.with_index(shares)
    lowest = mean_favouring(by_level, spare(shares))
    highest = mean_favouring(Enum.reverse(by_level), spare(shares))
    at_most?(lowest, score + @half_step) and at_most?(score - @half_step, highest)
  end

  # The mean level, if each share has its least and what is left goes to the levels in this order.
  defp mean_favouring([], _left), do: 0

  defp mean_favouring([{share, level} | others], left) do
    extra = min(left, most(share) - least(share))
    level * (least(share) + extra) + mean_favouring(others, left - extra)
  end

  defp least(share), do: max(0, share - @half_step)
  defp most(share), do: share + @half_step
  defp spare(shares), do: 1 - Enum.sum_by(shares, &least/1)
  defp at_most?(a, b), do: a <= b + @float_error
end
