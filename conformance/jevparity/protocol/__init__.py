"""The adapter protocol: one class for each message and each reply.

fixtures/schemas/protocol.json is generated from these classes. The protocol grows only by adding.
What was added for suite 2 goes only to an adapter that claims the capability named beside it.
"""

from jevparity.protocol.handshake import VERSION, Composition, Hello, Sdk, read_hello
from jevparity.protocol.values import Symbol, encode

__all__ = ["VERSION", "Composition", "Hello", "Sdk", "Symbol", "encode", "read_hello"]
