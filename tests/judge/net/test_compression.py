"""Every codec is read, alone or stacked, and none can expand past the limit."""

import gzip
import json
import sys
import tracemalloc
import zlib
from functools import partial

import brotli
import httpx
import pytest

import jevjudge
from jevjudge.net import compression
from tests.judge.services import Service

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODECS = {
    "identity": bytes,
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": partial(brotli.compress, quality=1),
    "zstd": zstd.compress,
}
ENCODINGS = [*CODECS, "gzip, br", "zstd,deflate,gzip"]
LIMIT = 2**18


def encoded(body, encoding):
    for name in encoding.split(","):
        body = CODECS[name.strip()](body)
    return body


def serving(body, encoding):
    headers = {"content-encoding": encoding.upper()}
    return Service(httpx.Response(200, headers=headers, stream=httpx.ByteStream(body)))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_compressed_reply_is_read(evaluate, encoding):
    plain = evaluate(transport=Service())
    body = encoded(json.dumps(plain.to_wire()).encode(), encoding)
    assert evaluate(transport=serving(body, encoding)) == plain


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_huge_reply_is_refused_in_little_memory(evaluate, monkeypatch, encoding):
    monkeypatch.setattr(compression, "MAX_REPLY_BYTES", LIMIT)
    size = 2 * LIMIT if encoding == "identity" else 64 * LIMIT
    service = serving(encoded(bytes(size), encoding), encoding)
    tracemalloc.start()
    try:
        with pytest.raises(jevjudge.InvalidReplyError, match="larger than"):
            evaluate(transport=service)
        assert tracemalloc.get_traced_memory()[1] < 8 * LIMIT
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "br", "zstd"])
def test_a_damaged_reply_names_its_codec(encoding):
    with pytest.raises(jevjudge.InvalidReplyError, match=f"cannot be read as {encoding}"):
        compression.decompressed(b"not compressed at all", encoding)


def test_an_endless_stack_of_encodings_is_refused():
    with pytest.raises(jevjudge.InvalidReplyError, match="times over"):
        compression.decompressed(b"", "gzip," * 100)


def test_a_codec_that_is_not_installed_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "brotli", None)
    with pytest.raises(jevjudge.InvalidReplyError, match="needs the package brotli"):
        compression.decompressed(b"", "br")


def test_a_failure_keeps_its_status_though_its_body_cannot_be_read(evaluate):
    garbled = httpx.Response(
        422, headers={"content-encoding": "gzip"}, stream=httpx.ByteStream(b"?")
    )
    with pytest.raises(jevjudge.StatusError) as raised:
        evaluate(transport=Service(garbled))
    assert raised.value.status == 422
