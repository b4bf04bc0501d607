from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal

from jevparity.mock.server import serving


@pytest.fixture
def serve():
    """Puts a handler on a socket until the test ends, and gives its origin."""
    with start_blocking_portal() as portal, ExitStack() as servers:
        yield lambda handler: servers.enter_context(
            portal.wrap_async_context_manager(serving(handler))
        )
