"""One server holds the mocks of all running cases, each under a path of its own."""

from jevparity.mock.messages import Handler, Reply, Request


class MockMounts:
    def __init__(self) -> None:
        self.handlers: dict[str, Handler] = {}
        self.origins: list[str] = []

    def handle(self, request: Request) -> Reply:
        handler = self.handlers.get(request.path.lstrip("/").partition("/")[0])
        # A request that outlives its case is charged to nobody.
        return handler(request) if handler else Reply(410, b'{"detail":"this case has ended"}')
