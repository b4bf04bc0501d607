defmodule Adapter do
  @moduledoc "The adapter for your System One client. It only translates: it sorts and checks nothing."

  def main do
    # YOUR SDK: start its application, and list its own exceptions.
    Pipe.serve(%{"hello" => &hello/1, "evaluate" => &evaluate/1}, [])
  end

  defp hello(_message) do
    %{
      protocol: 1,
      # YOUR SDK: its name and version.
      sdk: %{name: "your-sdk", version: "0.0.0"},
      runtime: "Elixir #{System.version()} on OTP #{System.otp_release()}",
      # If it has no retries or timeout, claim "wire.requests" in place of "wire".
      capabilities: ~w(wire scenarios reuse),
      lacks: %{
        "ordered-maps" => "Elixir's maps do not keep the order in which they were filled",
        "non-finite-numbers" => "The BEAM's floats have no NaN or infinity"
      }
    }
  end

  defp evaluate(%{"classifier" => spec} = message) do
    client = Pipe.kept(spec, fn -> new_client(spec) end)
    decide(client, Pipe.value(message["state"]), Pipe.value(message["questions"]))
  end

  # YOUR SDK: build its client from the spec's "base_url" and "model", and the key in the variable
  # that "api_key_env" names. Pass on "timeout", in seconds, and "retries" where the spec has them.
  defp new_client(_spec) do
    raise "fill in the places that are marked for your SDK in adapter/adapter.ex"
  end

  # YOUR SDK: call it. Each question has "type", "instructions" and "criteria". Return its
  # {:error, reason}, or its Decision in the shape of a System One reply:
  # %{model: _, answers: _, usage: %{input_tokens: _, output_tokens: _}}.
  defp decide(client, state, questions), do: client.(state, questions)
end
