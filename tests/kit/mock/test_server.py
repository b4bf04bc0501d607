import http.client
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from jevparity.mock.messages import EVENT_STREAM, Reply

STREAM_HEADERS = {"Content-Type": EVENT_STREAM}


def test_a_stream_goes_out_by_events_and_is_cut_inside_a_character(serve):
    origin = serve(lambda _: Reply(200, "data: a\n\ndata: éé\n\n".encode(), STREAM_HEADERS))
    connection = http.client.HTTPConnection(origin.removeprefix("http://"), timeout=20)
    connection.request("POST", "/")
    response = connection.getresponse()
    assert response.getheader("Content-Type") == EVENT_STREAM
    # read1 never reads past the end of an HTTP chunk.
    assert list(iter(response.read1, b"")) == [b"data: a\n\n", b"data: \xc3", b"\xa9\xc3\xa9\n\n"]
    connection.close()


def test_a_stream_can_have_a_fault(serve):
    origin = serve(lambda _: Reply(200, b"data: a\n\n" * 4, STREAM_HEADERS, fault="cut"))
    with pytest.raises(httpx.RemoteProtocolError):
        httpx.post(origin)


@pytest.mark.parametrize("headers", [{}, STREAM_HEADERS], ids=["whole", "streamed"])
def test_a_held_reply_waits_while_others_are_served(serve, headers):
    seen = []

    def handler(request):
        seen.append(request.path)
        if request.path == "/held":
            return Reply(200, b"at last", headers, held=lambda: "/release" not in seen)
        return Reply()

    origin = serve(handler)
    with httpx.Client(base_url=origin, timeout=20) as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, "/held")
        with pytest.raises(TimeoutError):
            waiting.result(timeout=0.2)
        client.post("/release")
        assert waiting.result().text == "at last"
