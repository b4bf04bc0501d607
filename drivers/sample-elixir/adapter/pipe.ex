defmodule Pipe do
  @moduledoc """
  The adapter protocol for any Elixir SDK. Nothing here needs changing.

  `serve/2` reads the messages and calls the adapter's operations, each in a process of its own. It
  keeps objects between messages, overlaps the messages sent together, and reports each error.
  """

  defmodule HostFailure do
    @moduledoc "Raised on purpose, where the kit tells one of the host's own functions to fail."
    defexception [:message]
  end

  defmodule Unrepresentable do
    @moduledoc "Raise this if the SDK's types cannot hold an awkward input."
    defexception [:message]
  end

  @doc """
  Answers messages until the input ends. `own_errors` lists the SDK's exception modules.
  An operation returns its result, bare or as `{:ok, result}`, or the SDK's `{:error, reason}`.
  """
  def serve(operations, own_errors \\ []) do
    start()
    adapter = %{operations: operations, own_errors: List.wrap(own_errors)}
    replies = Process.group_leader()
    # What the SDK prints or logs would go to stdout, among the replies.
    Process.group_leader(self(), Process.whereis(:standard_error))
    :logger.remove_handler(:default)
    :ok = :logger.add_handler(:default, :logger_std_h, %{config: %{type: :standard_error}})

    for line <- IO.stream(replies, :line), reduce: :none do
      last_scenario ->
        message = JSON.decode!(line)
        if message["scenario"] != last_scenario, do: start_scenario()
        [ending] = endings([message], adapter)
        events = for {:event, event} <- :ets.take(Pipe.Events, :event), do: event
        IO.puts(replies, ascii(Map.merge(ending, %{id: message["id"], events: events})))
        message["scenario"]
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

  @doc "The object that `spec` describes: a new one, unless the spec names one to keep."
  def kept(%{"keep" => name}, build) do
    in_keeper(fn -> recall(name) || remember(name, build.()) end)
  end

  def kept(_spec, build), do: build.()

  @doc "Holds a value until the next scenario starts, and returns it."
  def remember(name, value) do
    :ets.insert(Pipe.Memory, {name, value})
    value
  end

  def recall(name), do: :ets.lookup_element(Pipe.Memory, name, 2, nil)

  @doc "Reports what one of the host's callbacks received."
  def event(event), do: :ets.insert(Pipe.Events, {:event, event})

  def warning(text), do: event(%{event: "warning", text: text})

  @doc "Calls the mock, as a tool does."
  def post(url, payload) do
    request = {url, [], ~c"application/json", JSON.encode!(payload)}

    {:ok, {_status, _headers, body}} =
      :httpc.request(:post, request, [ssl: []], [body_format: :binary], Pipe)

    body
  end

  @doc "What a host's hook says of a call: a verdict, with a reason, request or arguments."
  def ruling(hook, name, arguments) do
    said =
      case hook do
        %{"rulings" => rulings} -> rulings[is_map(arguments) && arguments["command"]]
        %{"url" => url} -> JSON.decode!(post(url, %{name: name, arguments: arguments}))
      end

    if said["verdict"] == "throw", do: raise(HostFailure, "the host's hook failed")
    said || %{"verdict" => "allow"}
  end

  @doc "Does what the guardrail in a message does. An async one returns a Task."
  def guardrail(%{"async" => true} = spec),
    do: Task.async(fn -> guardrail(%{spec | "async" => false}) end)

  def guardrail(%{"throws" => true}), do: raise(HostFailure, "the host's guardrail failed")
  def guardrail(%{"returns" => returns}), do: value(returns)

  @doc "The human's Answer to each Request, or nil where there is none."
  def ask(%{"human" => %{"url" => url}}, requests) do
    answers = JSON.decode!(post(url, requests))
    if is_list(answers), do: answers, else: raise(HostFailure, "the human's channel failed")
  end

  defp start do
    :ets.new(Pipe.Memory, [:named_table, :public])
    :ets.new(Pipe.Events, [:named_table, :public, :duplicate_bag])
    {:ok, _} = Application.ensure_all_started(:inets)
    {:ok, _} = :inets.start(:httpc, profile: Pipe)
    # Each request is sent at once, and never queues behind another.
    :ok = :httpc.set_options([socket_opts: [nodelay: true], max_keep_alive_length: 0], Pipe)
  end

  defp start_scenario do
    :ets.delete_all_objects(Pipe.Memory)
    if Process.whereis(Pipe.Keeper), do: Agent.stop(Pipe.Keeper)
    {:ok, _} = Agent.start(fn -> nil end, name: Pipe.Keeper)
  end

  # One process builds all kept objects, one at a time. So the tables and processes that they
  # own outlive the message that first named them.
  defp in_keeper(function) do
    if self() == Process.whereis(Pipe.Keeper) do
      function.()
    else
      case Agent.get(Pipe.Keeper, fn nil -> attempt(function) end, :infinity) do
        {:returned, result} -> result
        {:failed, kind, reason, stack} -> :erlang.raise(kind, reason, stack)
      end
    end
  end

  defp attempt(function) do
    {:returned, function.()}
  catch
    kind, reason -> {:failed, kind, reason, __STACKTRACE__}
  end

  # Monitored and not linked, so that not even the crash of a linked Task ends the adapter.
  defp endings(messages, adapter) do
    workers =
      for message <- messages,
          do: spawn_monitor(fn -> exit({:shutdown, {Pipe, ending(message, adapter)}}) end)

    for {_pid, monitor} <- workers do
      receive do
        {:DOWN, ^monitor, _, _, {:shutdown, {Pipe, ending}}} -> ending
        {:DOWN, ^monitor, _, _, reason} -> failure("stray", reason, Exception.format_exit(reason))
      end
    end
  end

  defp ending(%{"op" => "together", "messages" => messages}, adapter) do
    %{ok: %{replies: endings(messages, adapter)}}
  end

  defp ending(%{"op" => op} = message, adapter) do
    operation = adapter.operations[op] || raise("this adapter has no operation #{op}")

    case operation.(message) do
      {:error, reason} -> failure("sdk", reason, inspect(reason, limit: :infinity))
      {:ok, result} -> success(result)
      result -> success(result)
    end
  catch
    kind, reason ->
      error = Exception.normalize(kind, reason, __STACKTRACE__)
      detail = Exception.format(kind, reason, __STACKTRACE__)
      failure(kind_of(error, __STACKTRACE__, adapter), error, detail)
  end

  defp success(result) do
    ascii(result)
    %{ok: result}
  rescue
    error -> failure("adapter", error, "the result has no form as JSON")
  end

  defp kind_of(error, stack, adapter) do
    {:module, module} = Function.info(adapter.operations["hello"], :module)

    cond do
      is_struct(error, Unrepresentable) -> "unrepresentable"
      Enum.any?(adapter.own_errors, &is_struct(error, &1)) -> "sdk"
      is_struct(error, HostFailure) -> "stray"
      # An error that starts in the adapter's own lines is the adapter's bug, such as a typo.
      origin(error, stack) in [module, Pipe] -> "adapter"
      true -> "stray"
    end
  end

  defp origin(%UndefinedFunctionError{}, [_missing, caller | _]), do: elem(caller, 0)
  defp origin(_error, [innermost | _]), do: elem(innermost, 0)
  defp origin(_error, []), do: nil

  defp failure(kind, reason, detail) do
    message = if is_exception(reason), do: Exception.message(reason), else: inspect(reason)

    %{
      error: %{
        kind: kind,
        type: if(is_struct(reason), do: inspect(reason.__struct__), else: ""),
        message: String.replace_invalid(message),
        detail: String.replace_invalid(detail),
        status: status(reason)
      }
    }
  end

  # The places where Elixir's clients keep the HTTP status.
  defp status(%{status: status}) when is_integer(status), do: status
  defp status(%{status_code: status}) when is_integer(status), do: status
  defp status(%{response: response}), do: status(response)
  defp status(tuple) when is_tuple(tuple), do: Enum.find(Tuple.to_list(tuple), &(&1 in 100..599))
  defp status(_other), do: nil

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
