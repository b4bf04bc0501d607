defmodule Jev.Rule do
  @moduledoc "The four rules. Thresholds live here, in code."
  import Jev.Error, only: [fail: 2]

  # Identical calls spread over about 0.05, so a nearer boundary flips from run to run.
  @clearance 0.1 - 1.0e-9

  @typedoc "Most probable first. For bands, the one band that won."
  @type kept :: [String.t()] | [:allow | :ask | :deny]
  @typedoc "`previous` is what was last kept on the same subject, for hysteresis."
  @type t :: (Jev.Decision.t(), previous :: kept -> {kept, evidence :: Jev.Decision.shares()})

  @doc "The chosen item; or, of several nouls, the most probable."
  @spec one() :: t
  def one do
    fn decision, _previous ->
      case Map.values(decision.answers) do
        [%{choice: choice, probabilities: shares}] -> {[choice], shares}
        _ -> ranked(decision, &Enum.take(&1, 1))
      end
    end
  end

  @spec top_k(pos_integer) :: t
  def top_k(k) when k >= 1, do: fn decision, _previous -> ranked(decision, &Enum.take(&1, k)) end
  def top_k(_k), do: fail(:input, "top_k keeps at least one item")

  @spec at_least(number) :: t
  def at_least(threshold) do
    fn decision, _previous ->
      ranked(decision, &Enum.filter(&1, fn {_name, share} -> share >= threshold end))
    end
  end

  @doc """
  Allows below `ask_at`, denies from `deny_at`, and asks between. The strictest question wins.

  The options are `:hysteresis`, `:allow_uncalibrated`, and `:warn`, which hears of each
  `:expected` value that is too near a boundary.
  """
  @spec bands(number, number, keyword) :: t
  def bands(ask_at, deny_at, options \\ []) do
    hysteresis = options[:hysteresis] || 0
    warn = options[:warn] || (&IO.warn/1)

    if ask_at > deny_at or hysteresis < 0 do
      fail(:input, "bands need ask_at <= deny_at and hysteresis >= 0")
    end

    for typical <- options[:expected] || [],
        boundary <- [ask_at, deny_at],
        hysteresis == 0 and abs(typical - boundary) < @clearance do
      warn.("the boundary #{boundary} is within 0.1 of the expected #{typical}")
    end

    fn decision, previous ->
      if !decision.calibrated and !options[:allow_uncalibrated] do
        fail(:uncalibrated, "bands need a calibrated Decision")
      end

      values = Map.new(decision.answers, fn {key, answer} -> {key, value(answer)} end)
      worst = Enum.max(Map.values(values))

      # Hysteresis delays leaving a stricter band, and never entering one.
      cond do
        worst >= deny_at -> {[:deny], values}
        worst >= deny_at - hysteresis and previous == [:deny] -> {[:deny], values}
        worst >= ask_at -> {[:ask], values}
        worst >= ask_at - hysteresis and previous in [[:ask], [:deny]] -> {[:ask], values}
        true -> {[:allow], values}
      end
    end
  end

  defp value(%{score: score}), do: score
  defp value(%{noul: noul}), do: noul
  defp value(_choice), do: fail(:input, "bands rule on nouls and scores, not on a choice")

  defp ranked(decision, select) do
    shares = shares(Map.to_list(decision.answers))
    ranking = Enum.sort_by(shares, fn {name, share} -> {-share, name} end)
    {for({name, _share} <- select.(ranking), do: name), shares}
  end

  defp shares([{_key, %{choice: _, probabilities: shares}}]), do: shares

  defp shares(answers) do
    Map.new(answers, fn
      {key, %{noul: noul}} -> {key, noul}
      _ -> fail(:input, "only one choice, or any number of nouls, can be ranked")
    end)
  end
end
