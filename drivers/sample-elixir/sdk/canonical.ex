defmodule Jev.Canonical do
  @moduledoc "The canonical form: compact JSON, with keys sorted by their bytes at every depth."
  import Jev.Error, only: [fail: 2]

  @brief %{?" => ?", ?\\ => ?\\, ?\b => ?b, ?\f => ?f, ?\n => ?n, ?\r => ?r, ?\t => ?t}

  @spec encode(term) :: binary
  def encode(value), do: IO.iodata_to_binary(write(value))

  @doc "A string or atom as it goes on the wire."
  @spec name(String.t() | atom) :: String.t()
  def name(key) when is_binary(key), do: key
  def name(key) when is_atom(key), do: Atom.to_string(key)
  def name(_key), do: fail(:input, "a key is neither a string nor an atom")

  defp write(nil), do: "null"
  defp write(value) when is_boolean(value) or is_number(value), do: to_string(value)
  defp write(text) when is_binary(text) or is_atom(text), do: [?", escape(name(text), ""), ?"]
  defp write(list) when is_list(list), do: [?[, Enum.map_intersperse(list, ?,, &write/1), ?]]

  # A map only looks sorted up to 32 keys, so the pairs are sorted and never put back in one.
  defp write(map) when is_non_struct_map(map) do
    pairs = map |> Enum.map(fn {key, value} -> {name(key), value} end) |> List.keysort(0)

    [
      ?{,
      Enum.map_intersperse(pairs, ?,, fn {key, value} -> [write(key), ?:, write(value)] end),
      ?}
    ]
  end

  defp write(_other), do: fail(:input, "a value is not one that JSON can hold")

  # Not JSON's own escaping, whose hex digits are in upper case.
  defp escape(<<>>, out), do: out
  defp escape(<<char::utf8, rest::binary>>, out), do: escape(rest, out <> escaped(char))
  defp escape(_invalid, _out), do: fail(:input, "a string is not valid UTF-8")

  defp escaped(char) when is_map_key(@brief, char), do: <<?\\, @brief[char]>>
  defp escaped(char) when char < 0x20, do: "\\u00" <> Base.encode16(<<char>>, case: :lower)
  defp escaped(char), do: <<char::utf8>>
end
