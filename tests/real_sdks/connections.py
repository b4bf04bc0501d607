"""Where a command and all its descendants send anything, as the kernel is asked.

Watching system calls treats every language alike, and sees an attempt that fails too.
"""

import ipaddress
import re
from typing import NamedTuple

_DNS_PORT = 53
_ADDRESS = re.compile(r'sin6?_port=htons\((?P<port>\d+)\)[^"}]*"(?P<host>[^"]+)"')


class Destination(NamedTuple):
    host: str
    port: int

    @property
    def stays_here(self):
        """A name lookup does not, even if it starts at a resolver on loopback."""
        address = ipaddress.ip_address(self.host)
        address = getattr(address, "ipv4_mapped", None) or address
        return address.is_loopback and self.port != _DNS_PORT


def traced(command, log):
    """The command, made to write its connections and datagrams to `log`."""
    calls = "--trace=connect,sendto,sendmsg,sendmmsg"
    # Sizing strings at zero would also hide the addresses inside sendmmsg's array.
    quiet = ["--quiet=all", "--signal=none", "--string-limit=8"]
    return ["strace", "--follow-forks", "--seccomp-bpf", calls, *quiet, "-o", log, *command]


def destinations(log_text):
    return {Destination(found["host"], int(found["port"])) for found in _ADDRESS.finditer(log_text)}
