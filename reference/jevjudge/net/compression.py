"""Undoes `Content-Encoding`, and stops at the limit: a few bytes can stand for gigabytes.

httpx's own decoders expand each piece in full before anyone can measure it.
"""

import gzip
import importlib
import io
import sys
import zlib
from collections.abc import Callable

from jevjudge.errors import InvalidReplyError

MAX_REPLY_BYTES = 32 * 1024 * 1024
MAX_ENCODINGS = 4
ACCEPTED = "gzip"
"""What a request asks for. The other codecs are for servers that do not listen."""


def check_size(size: int) -> None:
    """Refuse a reply of this many bytes, if it is over the limit."""
    if size > MAX_REPLY_BYTES:
        raise InvalidReplyError(f"the reply is larger than {MAX_REPLY_BYTES} bytes")


def decompressed(body: bytes, content_encoding: str) -> bytes:
    """The body as it was before each encoding in the header's list was applied."""
    names = [name.strip() for name in content_encoding.lower().split(",")]
    # A name that is no codec, such as "identity" or a stray "utf-8", changes nothing.
    codecs = [name for name in names if name in _CODECS]
    if len(codecs) > MAX_ENCODINGS:
        raise InvalidReplyError(f"the reply is compressed more than {MAX_ENCODINGS} times over")
    for name in reversed(codecs):
        body = _undone(name, body)
        check_size(len(body))
    return body


def _undone(name: str, body: bytes) -> bytes:
    try:
        return _CODECS[name](body, MAX_REPLY_BYTES + 1)
    except ImportError as missing:
        fault = f"the reply is in {name}, which needs the package {missing.name}"
    except Exception as error:  # Each codec has error classes of its own.
        fault = f"the reply cannot be read as {name}: {type(error).__name__}"
    raise InvalidReplyError(fault)


def _gzip(body: bytes, most: int) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(body)).read(most)


def _deflate(body: bytes, most: int) -> bytes:
    return zlib.decompressobj().decompress(body, most)


def _brotli(body: bytes, most: int) -> bytes:
    # Before 1.2, brotli has no such limit, and the call fails.
    decompressor = importlib.import_module("brotli").Decompressor()
    return bytes(decompressor.process(body, output_buffer_limit=most))


def _zstd(body: bytes, most: int) -> bytes:
    package = "compression" if sys.version_info >= (3, 14) else "backports"
    zstd = importlib.import_module(f"{package}.zstd")
    return bytes(zstd.ZstdFile(io.BytesIO(body)).read(most))


_CODECS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
