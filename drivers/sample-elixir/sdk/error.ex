defmodule Jev.Error do
  @moduledoc "The SDK's one error. It never quotes a reply, because a server may echo the key."

  @typedoc "`:input` is the host's mistake. `:backend` means that no valid reply was to be had."
  @type kind :: :input | :backend | :uncalibrated
  defexception [:kind, :message]

  @spec fail(kind, String.t()) :: no_return
  def fail(kind, message), do: raise(__MODULE__, kind: kind, message: message)
end
