"""Faults where no fixed case looks, for the fuzzer to find."""

from ..patching import around, hides


@hides("canonical.unescaped")
def escapes_one_character():
    @around("canonical._encode")
    def encode(original, encoder, value):
        return original(encoder, value).replace("\ud7ff".encode(), rb"\ud7ff")


@hides("decode.rejects-invalid", "error.own-type")
def sum_unchecked_at_seven():
    @around("decoding._distribution")
    def distribution(original, wire, names):
        shares = wire.get("probabilities")
        if len(names) == 7 and isinstance(shares, dict) and shares.keys() == names:
            return shares
        return original(wire, names)
