"""One request: its deadline, and the host's own clients and transports."""

import asyncio
import socket
import threading
import time

import httpx
import httpx2
import pytest

import jevjudge
from jevjudge import (
    create_classifier,
)
from jevparity.mock.messages import Reply
from tests.judge.services import (
    QUESTIONS,
    decided,
    keeping_alive,
    normally,
)


def test_the_deadline_covers_headers_that_trickle(evaluate):
    def trickle(listener):
        with listener.accept()[0] as connection:
            try:
                for byte in b"HTTP/1.1 200 OK\r\nX: " + b"x" * 100:
                    connection.send(bytes([byte]))
                    time.sleep(0.1)
            except OSError:
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=[listener], daemon=True).start()
        with pytest.raises(jevjudge.DeadlineError):
            evaluate(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=0.5, retries=0
            )


def test_an_injected_client_never_follows_a_redirect(jev_server):
    jev_server.script(Reply(307, headers={"Location": f"{jev_server.url}/systemone"}))
    with httpx.Client(follow_redirects=True) as client, pytest.raises(jevjudge.StatusError):
        create_classifier(base_url=jev_server.url, transport=client).evaluate("s", QUESTIONS)


@pytest.fixture(params=[httpx, httpx2], ids=["httpx", "httpx2"])
def library(request):
    return request.param


def client_of(library, mode, **options):
    return (library.Client if mode == "sync" else library.AsyncClient)(**options)


def test_a_client_keeps_its_headers_and_query(evaluate, library, mode):
    seen = []

    def reply(request):
        seen.append(request)
        return library.Response(200, json=decided(request.content))

    own = {"x-team": "blue", "x-both": "client", "user-agent": "mine"}
    client = client_of(
        library, mode, transport=library.MockTransport(reply), headers=own, params={"b": "2"}
    )
    evaluate(transport=client, base_url="https://example.test/v1?a=1", headers={"X-Both": "call"})
    assert {name: seen[0].headers[name] for name in own} == own | {"x-both": "call"}
    assert dict(seen[0].url.params) == {"a": "1", "b": "2"}


@pytest.mark.parametrize("bare", [True, False], ids=["transport", "client"])
def test_either_librarys_carriers_retry_a_broken_connection(
    evaluate, jev_server, library, mode, bare
):
    carrier = (library.HTTPTransport if mode == "sync" else library.AsyncHTTPTransport)(
        verify=False
    )
    if not bare:
        carrier = client_of(library, mode, transport=carrier)
    jev_server.script(Reply(200, b"{}{}", fault="cut"))
    assert evaluate(transport=carrier, base_url=jev_server.url).answers
    assert len(jev_server.requests) == 2


def test_either_librarys_timeout_is_our_own_error(evaluate, library):
    def stall(_):
        raise library.ReadTimeout("silent")

    with pytest.raises(jevjudge.DeadlineError):
        evaluate(transport=library.MockTransport(stall), retries=0)


def test_a_client_of_the_other_mode_is_refused(evaluate, library, mode):
    other = "async" if mode == "sync" else "sync"
    with pytest.raises(jevjudge.ConfigurationError, match=f"this transport is {other}"):
        evaluate(transport=client_of(library, other, transport=library.MockTransport(normally)))


def test_the_shared_transport_reuses_the_librarys_connections():
    async def main(url):
        for transport in (None, jevjudge.SharedTransport(), jevjudge.SharedTransport()):
            await create_classifier(base_url=url, transport=transport).aevaluate("s", QUESTIONS)

    with keeping_alive() as server:
        asyncio.run(main(server.url))
    assert server.seen == [server.seen[0]] * 3


def test_the_shared_transport_raises_httpxs_errors(jev_server):
    async def post():
        async with httpx.AsyncClient(transport=jevjudge.SharedTransport(), timeout=0.2) as client:
            await client.post(f"{jev_server.url}/systemone", json={})

    for fault, error in [("cut", httpx.RemoteProtocolError), ("stall", httpx.ReadTimeout)]:
        jev_server.script({"fault": fault, "body": "a whole reply"})
        with pytest.raises(error):
            asyncio.run(post())


def test_the_deadline_covers_a_server_that_reads_slowly(evaluate):
    received = []

    def sip(listener):
        with listener.accept()[0] as connection:
            while piece := connection.recv(200_000):
                received.append(len(piece))
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        reader = threading.Thread(target=sip, args=[listener], daemon=True)
        reader.start()
        with pytest.raises(jevjudge.DeadlineError):
            evaluate(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}",
                request_params={"padding": "x" * 30_000_000},
                timeout=0.5,
                retries=0,
            )
        assert sum(received) < 15_000_000


def test_a_timeout_may_be_as_good_as_none(evaluate):
    with keeping_alive() as server:
        assert evaluate(base_url=server.url, timeout=1e10).answers


def test_the_shared_transport_refuses_another_scheme():
    request = httpx.Request("GET", "ftp://127.0.0.1/")
    with pytest.raises(httpx.UnsupportedProtocol):
        asyncio.run(jevjudge.SharedTransport().handle_async_request(request))
