defmodule Jev.Endpoint do
  @moduledoc "A service, with its key and the one retry policy."
  import Jev.Error, only: [fail: 2, fail: 3]

  @first_backoff_ms 250
  @longest_wait_ms 30_000

  @typedoc "The timeout is in milliseconds, for each attempt."
  @type t :: %__MODULE__{
          base_url: String.t(),
          api_key_env: String.t(),
          timeout: pos_integer,
          retries: non_neg_integer
        }
  @enforce_keys [:base_url, :api_key_env]
  defstruct [:base_url, :api_key_env, timeout: 10_000, retries: 2]

  @doc "Starts the one HTTP client that all endpoints share."
  @spec start() :: :ok
  def start do
    {:ok, _} = Application.ensure_all_started([:inets, :ssl])
    {:ok, _} = :inets.start(:httpc, profile: __MODULE__)
    # Nagle's algorithm would hold a body back until its headers were acknowledged.
    :ok = :httpc.set_options([socket_opts: [nodelay: true]], __MODULE__)
    # A request would otherwise queue behind another caller's, on a connection that is busy.
    :ok = :httpc.set_options([max_keep_alive_length: 0], __MODULE__)
  end

  @doc "Sends JSON text, and returns the parsed reply."
  @spec post(t, String.t(), binary) :: term
  def post(%__MODULE__{} = endpoint, path, body) do
    url = String.trim_trailing(endpoint.base_url, "/") <> path
    attempt(endpoint, {url, authorization(endpoint), ~c"application/json", body}, 0)
  end

  @spec parse(binary) :: term
  def parse(text) do
    case JSON.decode(text) do
      {:ok, value} -> value
      {:error, _quotes_the_text} -> fail(:backend, "the reply is not JSON")
    end
  end

  defp authorization(endpoint) do
    key = endpoint.api_key_env |> System.get_env("") |> String.trim()

    cond do
      key == "" -> []
      key =~ ~r/\A[ -~]+\z/ -> [{~c"authorization", ~c"Bearer #{key}"}]
      true -> fail(:input, "the API key is not printable ASCII")
    end
  end

  defp attempt(endpoint, request, retried) do
    case :httpc.request(:post, request, options(endpoint), [body_format: :binary], __MODULE__) do
      {:ok, {{_, status, _}, _headers, body}} when status in 200..299 ->
        parse(body)

      {:ok, {{_, status, _}, headers, _body}} when status in [408, 429] or status in 500..599 ->
        error = %Jev.Error{kind: :backend, message: "HTTP #{status}", status: status}
        retry(endpoint, request, retried, asked_wait(headers), error)

      {:ok, {{_, status, _}, _headers, body}} ->
        fail(if(outage?(status, body), do: :backend, else: :input), "HTTP #{status}", status)

      # Any other reason may quote the request or the reply.
      {:error, reason} ->
        summary = if is_atom(reason), do: "no reply: #{reason}", else: "the connection failed"
        retry(endpoint, request, retried, nil, %Jev.Error{kind: :backend, message: summary})
    end
  end

  # A request's own size or text can bring on the other refusals, such as a firewall's 403.
  defp outage?(400, body), do: not String.contains?(body, "max_tokens_exceeded")
  defp outage?(status, _body), do: status == 401

  # Left alone, :httpc takes the key along a redirect, and retries a 503 outside our budget.
  # `autoretry` is a recent option of :httpc, which OTP 28.5 has.
  defp options(endpoint) do
    options = [timeout: endpoint.timeout, autoredirect: false, autoretry: 0]
    # The default for `ssl` loads the system's certificates, even for plain HTTP.
    if String.starts_with?(endpoint.base_url, "http:"), do: [ssl: []] ++ options, else: options
  end

  defp retry(endpoint, request, retried, asked_ms, error) do
    wait = asked_ms || min(@first_backoff_ms * 2 ** retried, @longest_wait_ms)
    if retried >= endpoint.retries or wait > @longest_wait_ms, do: raise(error)
    Process.sleep(wait)
    attempt(endpoint, request, retried + 1)
  end

  defp asked_wait(headers) do
    header_ms(headers, ~c"retry-after-ms", 1) || header_ms(headers, ~c"retry-after", 1000)
  end

  defp header_ms(headers, name, unit_ms) do
    with {_name, text} <- List.keyfind(headers, name, 0),
         true <- to_string(text) =~ ~r/\A\d{1,15}(\.\d{1,15})?\z/,
         {count, ""} <- Float.parse(to_string(text)) do
      ceil(count * unit_ms)
    else
      _ -> nil
    end
  end
end
