import socket
import subprocess
import sys

import pytest

from tests.real_sdks.connections import destinations, traced
from tests.support import need_programs, need_strace

SENDERS = {
    "python": (
        "import socket; socket.create_connection(('127.0.0.1', {tcp}));"
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))"
    ),
    "node": (
        "net.connect({tcp}, '127.0.0.1', () => "
        "dgram.createSocket('udp4').send('x', {udp}, '127.0.0.1', () => process.exit()))"
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("language", SENDERS)
def test_a_descendants_connections_and_datagrams_are_seen(language, tmp_path):
    need_strace()
    runtime = [sys.executable, "-c"] if language == "python" else [*need_programs("node"), "-e"]
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        code = SENDERS[language].format(tcp=tcp.getsockname()[1], udp=udp.getsockname()[1])
        in_a_child = ["sh", "-c", '"$@" & wait', "sh", *runtime, code]
        subprocess.run(traced(in_a_child, tmp_path / "log"), check=True)
        assert destinations((tmp_path / "log").read_text()) == {
            tcp.getsockname(),
            udp.getsockname(),
        }


IPV4 = '7 connect(3, {{sa_family=AF_INET, sin_port=htons({1}), sin_addr=inet_addr("{0}")}}, 16) = 0'
IPV6 = (
    "7 connect(3, {{sa_family=AF_INET6, sin6_port=htons({1}), sin6_flowinfo=htonl(0), "
    'inet_pton(AF_INET6, "{0}", &sin6_addr), sin6_scope_id=0}}, 28 <unfinished ...>'
)


@pytest.mark.parametrize(
    ("line", "stays_here"),
    [
        (IPV4.format("127.0.0.1", 8000), True),
        (IPV6.format("::1", 8000), True),
        (IPV6.format("::ffff:127.0.0.1", 8000), True),
        (IPV4.format("192.0.2.1", 443), False),
        (IPV6.format("2001:db8::1", 443), False),
        (IPV4.format("127.0.0.53", 53), False),
    ],
)
def test_another_host_and_a_name_lookup_both_count_as_leaving(line, stays_here):
    [destination] = destinations(line)
    assert destination.stays_here == stays_here
