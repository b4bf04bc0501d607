defmodule Jev.Hook do
  @moduledoc "Heard before a tool runs. It can deny or ask, and can never overrule another hook."
  import Jev.Error, only: [fail: 2]
  alias Jev.{Classifier, Judge}

  @remembered_calls 1024

  @type call :: %{id: String.t(), name: String.t(), arguments: map}
  @typedoc "A question for a human. The data is plain JSON."
  @type request :: %{id: String.t(), kind: String.t(), prompt: String.t(), data: term}
  @type t :: (call -> :pass | {:deny, String.t()} | {:ask, request})

  @doc "The first denial wins. All are heard before anyone is asked, so no approval can skip one."
  @spec hear([t], call) :: {:deny, String.t()} | {:needs, [request]}
  def hear(hooks, call) do
    Enum.reduce_while(hooks, {:needs, []}, fn hook, {:needs, requests} ->
      case hook.(call) do
        :pass -> {:cont, {:needs, requests}}
        {:ask, request} -> {:cont, {:needs, requests ++ [request]}}
        {:deny, reason} -> {:halt, {:deny, reason}}
      end
    end)
  end

  @doc ~s(A hook from a function that says "allow" or the reason to deny, at once or in a Task.)
  @spec guardrail((call -> String.t() | Task.t())) :: t
  def guardrail(function), do: &heed(function.(&1))

  defp heed(%Task{} = task), do: task |> Task.await(:infinity) |> heed()
  defp heed("allow"), do: :pass
  defp heed(reason) when is_binary(reason), do: {:deny, reason}
  defp heed(_other), do: fail(:input, ~s(a guardrail returned neither "allow" nor a reason))

  @doc """
  A judge that rules by bands, as a hook. The options are `:only` and `:fail_closed`.
  It remembers calls for hysteresis, and lasts as long as the process that made it.
  """
  @spec guard(Judge.t(), Classifier.t(), keyword) :: t
  def guard(judge, classifier, options \\ []) do
    last_kept = :ets.new(__MODULE__, [:public])

    fn call ->
      if options[:only] == nil or call.name in options[:only] do
        state = %{tool: call.name, arguments: call.arguments}

        rate(
          &remembering(judge, classifier, &1, last_kept),
          state,
          options[:fail_closed] == false
        )
      else
        :pass
      end
    end
  end

  defp remembering(judge, classifier, state, last_kept) do
    verdict =
      Judge.rule(judge, classifier, state, [], :ets.lookup_element(last_kept, state, 2, []))

    if :ets.info(last_kept, :size) >= @remembered_calls, do: :ets.delete_all_objects(last_kept)
    :ets.insert(last_kept, {state, verdict.kept})
    verdict
  end

  defp rate(verdict_on, state, fail_open?) do
    case verdict_on.(state) do
      %{kept: [:allow]} ->
        :pass

      %{kept: [:ask]} = verdict ->
        {:ask, request(state, verdict)}

      %{kept: [:deny]} = verdict ->
        {:deny, "the judge rated this call #{inspect(verdict.evidence)}"}
    end
  rescue
    # Failing open covers an outage. It does not cover bad input or uncalibrated numbers.
    error in Jev.Error ->
      if fail_open? and error.kind == :backend,
        do: :pass,
        else: {:deny, "the judge could not rule: " <> error.message}
  end

  defp request(state, verdict) do
    %{
      id: Base.encode16(:rand.bytes(16)),
      kind: "approval",
      prompt: "Approve this call to #{state.tool}?",
      data: %{call: state, evidence: verdict.evidence, model: verdict.model}
    }
  end
end
