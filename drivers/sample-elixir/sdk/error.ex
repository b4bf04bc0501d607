defmodule Jev.Error do
  @moduledoc "The SDK's one error. It never quotes a reply, because a server may echo the key."

  @typedoc """
  `:input` means that this request is at fault. `:backend` means that the service would have
  failed any other too.
  """
  @type kind :: :input | :backend | :uncalibrated
  defexception [:kind, :message, :status]

  @doc "`status` is the HTTP status, if a reply with one was the cause."
  @spec fail(kind, String.t(), pos_integer | nil) :: no_return
  def fail(kind, message, status \\ nil) do
    raise __MODULE__, kind: kind, message: message, status: status
  end
end
