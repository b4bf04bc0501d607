"""The port's command: hands its pipes to the fork server, and lives as long as the fork does."""

# The bare module starts in a third of the time that `socket` takes.
import _socket
import marshal
import posix
import sys

server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[1])
pipes = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, pipes)])
server.sendall(marshal.dumps((sys.argv[2], posix.environ)))
server.recv(1)
