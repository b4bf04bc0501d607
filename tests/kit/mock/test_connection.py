"""These fail if aiohttp moves the internals that the mock overrides."""

import inspect
import socket

import pytest
from aiohttp import web

from jevparity.mock.connection import RecordingConnection
from jevparity.mock.core import Mock


@pytest.mark.parametrize("name", ["data_received", "handle_error"])
def test_aiohttp_still_has_the_method_that_is_overridden(name):
    theirs = inspect.signature(getattr(web.RequestHandler, name))
    ours = inspect.signature(getattr(RecordingConnection, name))
    assert list(theirs.parameters) == list(ours.parameters)


def test_a_request_that_is_not_http_is_recorded_and_not_logged(serve, caplog):
    mock = Mock()
    port = int(serve(mock.handle).rpartition(":")[2])
    with socket.create_connection(("127.0.0.1", port), timeout=20) as client:
        client.sendall(b"POST /v1/systemone HTTP/1.1\r\nHost: here\r\nno colon\r\n\r\n")
        assert b" 400 " in client.recv(1024)
    (request,) = mock.requests()
    assert (request.path, request.problem) == ("/v1/systemone", "the request is not valid HTTP")
    assert not caplog.records
