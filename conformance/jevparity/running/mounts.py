"""One server holds the mocks of all running cases, each under a path of its own."""

from jevparity.mock.core import Mock
from jevparity.mock.messages import Reply, Request


class MockMounts:
    def __init__(self) -> None:
        self.mocks: dict[str, Mock] = {}
        self.origins: list[str] = []

    def handle(self, request: Request) -> Reply:
        mock = self.mocks.get(request.path.lstrip("/").partition("/")[0])
        # A request that outlives its case is charged to nobody.
        return mock.handle(request) if mock else Reply(410, b'{"detail":"this case has ended"}')
