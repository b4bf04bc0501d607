defmodule Jev.Chat do
  @moduledoc "An OpenAI-style chat model."
  import Jev.Error, only: [fail: 2]
  alias Jev.{Canonical, Endpoint}

  @type tool :: %{name: String.t(), description: String.t(), run: (map -> String.t())}
  @type t :: %__MODULE__{endpoint: Endpoint.t(), model: String.t()}
  @enforce_keys [:endpoint, :model]
  defstruct [:endpoint, :model]

  @doc "The model's next message, and the calls in it. Arguments that are no object become nil."
  @spec complete(t, [map], [tool]) :: {map, [Jev.Hook.call()]}
  def complete(%__MODULE__{} = chat, messages, tools) do
    body = %{model: chat.model, messages: messages}
    body = if tools == [], do: body, else: Map.put(body, :tools, Enum.map(tools, &declared/1))

    case Endpoint.post(chat.endpoint, "/chat/completions", Canonical.encode(body)) do
      %{"choices" => [%{"message" => %{} = message} | _]} ->
        {message, Enum.map(message["tool_calls"] || [], &call/1)}

      _ ->
        fail(:backend, "the chat reply has no message")
    end
  end

  defp declared(tool) do
    function = %{name: tool.name, description: tool.description, parameters: %{type: "object"}}
    %{type: "function", function: function}
  end

  defp call(%{"id" => id, "function" => %{"name" => name, "arguments" => "" <> text}}) do
    case JSON.decode(text) do
      {:ok, %{} = arguments} -> %{id: id, name: name, arguments: arguments}
      _ -> %{id: id, name: name, arguments: nil}
    end
  end

  defp call(_other), do: fail(:backend, "a tool call is malformed")
end
