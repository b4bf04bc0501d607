"""HTTP as clients really send it, right and wrong, over a bare socket."""

import gc
import socket
import weakref
from contextlib import contextmanager, suppress
from http.client import HTTPResponse

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevparity.mock.core import Mock
from jevparity.mock.messages import EVENT_STREAM, TOO_LARGE, Reply
from jevparity.mock.receiving import NOT_HTTP, Receiver
from tests.support import wait_until

POST = b"POST /v1/systemone HTTP/1.1\r\nHost: here\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n"
SIZED = b"Content-Length: 3\r\n\r\nabc"
OFFER = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"
VALID = [POST + offer + body for offer in (b"", OFFER) for body in (SIZED, CHUNKED)]


@contextmanager
def connected(origin):
    with socket.create_connection(("127.0.0.1", int(origin.rpartition(":")[2])), 20) as client:
        yield client


def reply_on(client, method="POST"):
    response = HTTPResponse(client, method=method)
    response.begin()
    return response


def all_sent_to(client):
    with client.makefile("rb") as stream:
        return stream.read()


def echo(request):
    return Reply(200, request.body)


@given(st.lists(st.sampled_from(VALID), min_size=1, max_size=4), st.sets(st.integers(1, 600)))
def test_requests_read_alike_wherever_the_network_cuts_them(requests, cuts):
    sent, arrivals = b"".join(requests), []
    receiver = Receiver(arrivals.append)
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        receiver.feed(sent[start:end])
    seen = [(a.request.path, a.request.body, a.request.problem) for a in arrivals]
    assert seen == [("/v1/systemone", b"abc", None)] * len(requests)


@pytest.mark.parametrize(
    "sent",
    [
        POST + b"no colon\r\n\r\n",
        POST + b"Authorization: Bearer a\nb\r\n" + SIZED,
        POST + b"Content-Type: a\r\ncontent-type: b\r\n" + SIZED,
        POST + b"Content-Length: 3\r\n" + CHUNKED,
        POST + b"Transfer-Encoding: chunked\r\n\r\nnot a size\r\n",
        POST.replace(b"Host: here\r\n", b"") + SIZED,
        POST.replace(b"POST", b"post") + SIZED,
        POST.replace(b"POST", b"CONNECT") + b"\r\n",
    ],
)
def test_a_request_that_is_not_http_is_recorded_and_not_logged(serve, caplog, sent):
    mock = Mock(script=[Reply(fault="stall")])
    with connected(serve(mock.handle)) as client:
        client.sendall(sent)
        assert all_sent_to(client).startswith(b"HTTP/1.1 400 ")
    (request,) = mock.requests()
    assert (request.path, request.problem) == ("/v1/systemone", NOT_HTTP)
    assert not caplog.records


@pytest.mark.parametrize("start", [POST + b"X: ", POST + CHUNKED[:-2] + b"Trailer: "])
def test_an_endless_header_is_refused(start):
    arrivals = []
    receiver = Receiver(arrivals.append)
    for piece in [start, *[b"x" * 65536] * 20]:
        receiver.feed(piece)
    assert [arrival.request.problem for arrival in arrivals] == [NOT_HTTP]


def test_a_trailer_is_no_header():
    arrivals = []
    Receiver(arrivals.append).feed(POST + CHUNKED[:-2] + b"Authorization: a\r\n\r\n")
    assert "authorization" not in arrivals[0].request.headers


def test_a_body_over_the_limit_is_answered_before_it_ends(serve, monkeypatch):
    for module in ("receiving", "messages"):
        monkeypatch.setattr(f"jevparity.mock.{module}.MAX_BODY_BYTES", 10)
    with connected(serve(lambda request: Reply(200, str(request.problem).encode()))) as client:
        client.sendall(POST + b"Content-Length: 20\r\n\r\n" + b"x" * 11)
        assert reply_on(client).read() == TOO_LARGE.encode()
        client.sendall(b"x" * 9 + POST + SIZED)
        assert reply_on(client).read() == b"None"


@pytest.mark.parametrize("offer", [b"", OFFER])
def test_a_client_that_waits_to_send_its_body_is_invited_once(serve, offer):
    with connected(serve(echo)) as client:
        client.sendall(POST + offer + b"Expect: 100-continue\r\nContent-Length: 3\r\n\r\n")
        assert client.recv(1024) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"abc")
        assert client.recv(1024).startswith(b"HTTP/1.1 200 OK")


def test_pipelined_requests_are_answered_in_order_though_the_first_is_held(serve):
    polls = iter(range(5, -1, -1))

    def handler(request):
        return Reply(200, request.body, held=polls.__next__ if request.body == b"abc" else None)

    with connected(serve(handler)) as client:
        last = POST + b"Connection: close\r\n" + SIZED.replace(b"abc", b"xyz")
        client.sendall(POST + SIZED + last)
        _, first, second = all_sent_to(client).split(b"HTTP/1.1 200 OK")
    assert (first[-3:], second[-3:]) == (b"abc", b"xyz")


def test_a_client_that_never_reads_is_made_to_wait(serve):
    mock = Mock(lambda _: Reply(200, bytes(100_000)))
    with connected(serve(mock.handle)) as client:
        client.settimeout(0.3)
        with suppress(TimeoutError):
            client.sendall((POST + SIZED) * 500_000)
    assert 0 < mock.dropped + len(mock.captured) < 1000


@pytest.mark.parametrize(("method", "status"), [("HEAD", 200), ("POST", 204), ("POST", 304)])
def test_a_reply_that_may_have_no_body_has_none(serve, method, status):
    with connected(serve(lambda _: Reply(status, b"body"))) as client:
        client.sendall(f"{method} / HTTP/1.1\r\nHost: here\r\nConnection: close\r\n\r\n".encode())
        assert all_sent_to(client).endswith(b"\r\n\r\n")


def test_http_1_0_gets_no_chunks_and_then_the_end(serve):
    with connected(serve(lambda _: Reply(200, b"a\n\n", {"Content-Type": EVENT_STREAM}))) as client:
        client.sendall(b"POST / HTTP/1.0\r\n\r\n")
        assert all_sent_to(client).endswith(b"\r\n\r\na\n\n")


def test_a_replys_own_header_replaces_the_servers_in_any_case(serve):
    with connected(serve(lambda _: Reply(599, b"", {"content-type": "text/html"}))) as client:
        client.sendall(POST + SIZED)
        response = reply_on(client)
    assert (response.status, response.headers.get_all("Content-Type")) == (599, ["text/html"])


def test_a_line_end_in_a_replys_header_never_reaches_the_client(serve):
    with connected(serve(lambda _: Reply(200, b"", {"X": "a\r\nInjected: b"}))) as client:
        client.sendall(POST + SIZED)
        assert all_sent_to(client) == b""


@pytest.mark.parametrize("closing", [b"", b"Connection: close\r\n"])
@pytest.mark.parametrize("garbage", [b"\0", b"\r\n" + POST + b"no colon\r\n\r\n"])
def test_garbage_after_a_request_is_charged_to_that_requests_path(serve, closing, garbage):
    mock = Mock()
    with connected(serve(mock.handle)) as client:
        client.sendall(POST + closing + b"Content-Length: 2\r\n\r\n{}" + garbage)
        all_sent_to(client)
    wait_until(lambda: len(mock.captured) == 2)
    seen = [(request.path, request.problem) for request in mock.captured]
    assert seen == [("/v1/systemone", None), ("/v1/systemone", NOT_HTTP)]


def test_a_client_that_will_close_gets_its_refusal_and_no_reset(serve, monkeypatch):
    for module in ("receiving", "messages"):
        monkeypatch.setattr(f"jevparity.mock.{module}.MAX_BODY_BYTES", 10)
    with connected(serve(Mock().handle)) as client:
        head = POST + b"Connection: close\r\nContent-Length: 20000000\r\n\r\n"
        client.sendall(head + bytes(20_000_000))
        assert reply_on(client).status == 413


def test_an_invitation_waits_its_turn_behind_a_drip(serve):
    with connected(serve(lambda _: Reply(200, b"a", fault="drip"))) as client:
        client.sendall(POST + SIZED)
        assert reply_on(client).read() == b"a"
        client.sendall(POST + b"Connection: close\r\nExpect: 100-continue\r\n" + SIZED[:-3])
        assert client.recv(1024) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"abc")
        assert all_sent_to(client).endswith(b"\r\n\r\na")


def test_an_abandoned_upload_is_freed_without_the_collector():
    receiver = Receiver(print)
    receiver.feed(POST + SIZED[:-1])
    receiver.close()
    gc.disable()
    try:
        kept = weakref.ref(receiver)
        del receiver
        assert kept() is None
    finally:
        gc.enable()
