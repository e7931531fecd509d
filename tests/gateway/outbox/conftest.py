from contextlib import closing

import pytest

from hazecast_gateway.outbox.queue import Outbox


@pytest.fixture
def reopened(tmp_path):
    """A function that opens the same outbox file each time, as a gateway does when it restarts."""

    def open_outbox(limit=10_000, boot="first"):
        return closing(Outbox(tmp_path / "outbox.db", limit, boot))

    return open_outbox
