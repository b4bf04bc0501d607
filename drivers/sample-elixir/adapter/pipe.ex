defmodule Pipe do
  @moduledoc "The adapter protocol for any Elixir SDK. Nothing here needs changing."

  @doc "Answers messages until the input ends."
  def serve(operations, own_error) do
    {:ok, _} = Application.ensure_all_started(:inets)
    :ok = :httpc.set_options(socket_opts: [nodelay: true])
    # The logger would write to stdout, among the replies.
    :logger.remove_handler(:default)
    :ok = :logger.add_handler(:default, :logger_std_h, %{config: %{type: :standard_error}})

    for line <- IO.stream() do
      %{"id" => id, "op" => op} = message = JSON.decode!(line)
      reply = outcome(operations[op], message, own_error)
      IO.puts(ascii(Map.merge(reply, %{id: id, events: Process.delete(:events) || []})))
    end
  end

  @doc "Host data, from the protocol's form."
  def value(list) when is_list(list), do: Enum.map(list, &value/1)
  def value(%{"map" => pairs}), do: Map.new(pairs, fn [k, v] -> {value(k), value(v)} end)
  def value(%{"int" => text}), do: String.to_integer(text)
  def value(%{"float" => text}), do: text |> Float.parse() |> elem(0)
  def value(%{"symbol" => text}), do: String.to_atom(text)
  def value(%{"utf16" => units}), do: Enum.map_join(units, &unit/1)
  def value(plain), do: plain

  @doc "Those of the named fields that one of the protocol's objects has, as a keyword list."
  def fields(object, names) do
    for name <- names, Map.has_key?(object, "#{name}"), do: {name, object["#{name}"]}
  end

  def warning(text) do
    Process.put(:events, Process.get(:events, []) ++ [%{event: "warning", text: text}])
  end

  @doc "Calls the mock, as a tool or a human does."
  def post(url, payload) do
    request = {url, [], ~c"application/json", JSON.encode!(payload)}

    {:ok, {_status, _headers, body}} =
      :httpc.request(:post, request, [ssl: []], body_format: :binary)

    body
  end

  defp outcome(nil, _message, _own),
    do: %{error: %{kind: "adapter", message: "no such operation"}}

  defp outcome(operation, message, own_error) do
    %{ok: operation.(message)}
  rescue
    error ->
      %{
        error: %{
          kind: if(is_struct(error, own_error), do: "sdk", else: "stray"),
          type: inspect(error.__struct__),
          message: String.replace_invalid(Exception.message(error)),
          detail: String.replace_invalid(Exception.format(:error, error, __STACKTRACE__))
        }
      }
  end

  # A surrogate becomes the three bytes that UTF-8 would give it, if it allowed one.
  defp unit(unit) when unit in 0xD800..0xDFFF do
    <<high::4, middle::6, low::6>> = <<unit::16>>
    <<0b1110::4, high::4, 0b10::2, middle::6, 0b10::2, low::6>>
  end

  defp unit(unit), do: <<unit::utf8>>

  defp ascii(reply) do
    JSON.encode!(reply, fn
      text, _encoder when is_binary(text) -> :json.encode_binary_escape_all(text)
      other, encoder -> JSON.protocol_encode(other, encoder)
    end)
  end
end
