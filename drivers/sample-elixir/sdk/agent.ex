defmodule Jev.Agent do
  @moduledoc "A loop over a chat model and its tools, which a hook can suspend (path B)."
  import Jev.Error, only: [fail: 2]
  alias Jev.{Chat, Hook}

  @max_turns 20

  @typedoc "What agents share. An agent's hooks are heard after these, never in their place."
  @type host :: %{chat: Chat.t(), hooks: [Hook.t()]}
  @type answer :: %{id: String.t(), ok: boolean}
  @type t :: %__MODULE__{
          host: host,
          tools: [Chat.tool()],
          hooks: [Hook.t()],
          wait_for: (Hook.request() -> answer) | nil
        }
  @enforce_keys [:host]
  defstruct [:host, :wait_for, tools: [], hooks: []]

  @typedoc "It holds the call that is waiting, so an Answer can free no other."
  @opaque halt :: {[Hook.request(), ...], progress :: map}
  @type run :: {:done, String.t()} | {:pending, Hook.request(), halt}

  @doc "With `wait_for`, each Request is answered inline. Without it, the run halts."
  @spec run(t, String.t()) :: run
  def run(%__MODULE__{} = agent, prompt) do
    work(agent, %{messages: [%{role: "user", content: prompt}], calls: [], turns: 0})
  end

  @spec resume(t, halt, answer) :: run
  def resume(%__MODULE__{} = agent, {[%{id: id} | others], progress}, answer) do
    case answer do
      %{id: ^id, ok: true} -> release(agent, progress, others)
      %{id: ^id} -> close_call(agent, progress, "error: a human declined this call")
      _ -> fail(:input, "this is not an Answer to the pending Request")
    end
  end

  @doc "A halt as text, for `load/1` in any process. Keep it where only the host can write."
  @spec save(halt) :: String.t()
  def save({requests, progress}), do: JSON.encode!(Map.put(progress, :requests, requests))

  @spec load(String.t()) :: halt
  def load(text) do
    case JSON.decode(text) do
      {:ok, %{"requests" => requests, "messages" => messages, "calls" => calls, "turns" => turns}} ->
        calls = Enum.map(calls, &with_atoms(&1, [:id, :name, :arguments]))
        requests = Enum.map(requests, &with_atoms(&1, [:id, :kind, :prompt, :data]))
        {requests, %{messages: messages, calls: calls, turns: turns}}

      _ ->
        fail(:input, "this is not a saved halt")
    end
  end

  defp with_atoms(map, keys), do: Map.new(keys, &{&1, map["#{&1}"]})

  defp work(agent, %{calls: [%{arguments: nil} | _]} = progress) do
    close_call(agent, progress, "error: the arguments are not a JSON object")
  end

  defp work(agent, %{calls: [call | _]} = progress) do
    case Hook.hear(agent.host.hooks ++ agent.hooks, call) do
      {:deny, reason} -> close_call(agent, progress, "error: denied: " <> reason)
      {:needs, requests} -> release(agent, progress, requests)
    end
  end

  defp work(_agent, %{turns: @max_turns}) do
    fail(:backend, "the model was not done after #{@max_turns} turns")
  end

  defp work(agent, %{messages: messages, turns: turns}) do
    case Chat.complete(agent.host.chat, messages, agent.tools) do
      {message, []} ->
        {:done, message["content"] || ""}

      {message, calls} ->
        work(agent, %{messages: messages ++ [message], calls: calls, turns: turns + 1})
    end
  end

  defp release(agent, %{calls: [call | _]} = progress, []) do
    tool = Enum.find(agent.tools, &(&1.name == call.name))

    close_call(
      agent,
      progress,
      if(tool, do: tool.run.(call.arguments), else: "error: no such tool")
    )
  end

  defp release(agent, progress, [request | _] = requests) do
    if agent.wait_for,
      do: resume(agent, {requests, progress}, agent.wait_for.(request)),
      else: {:pending, request, {requests, progress}}
  end

  defp close_call(agent, %{calls: [call | others]} = progress, result) do
    message = %{role: "tool", tool_call_id: call.id, content: result}
    work(agent, %{progress | messages: progress.messages ++ [message], calls: others})
  end
end
