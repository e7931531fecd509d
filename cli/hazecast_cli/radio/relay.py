"""Sending radio requests through a running gateway.

A request is stored in the database. Ingest publishes it to the gateway and stores the replies.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from hazecast.errors import HazecastError
from hazecast.protocol.radio_commands import Finding, RadioRequest
from hazecast.settings.definitions import Settings
from hazecast.times import utc_now
from hazecast_cli.session import current_actor
from hazecast_store.connect import has_database, open_database
from hazecast_store.db.engine import Database
from hazecast_store.services import network_health, radio_commands

POLL_EVERY_S = 0.2


def only_online_gateway(settings: Settings) -> str | None:
    """Return the id of the gateway that is online, or None if none is. Several are an error."""
    if not has_database(settings):
        return None
    with closing(open_database(settings)) as database, database.read() as connection:
        gateways = network_health.health(connection, settings, utc_now()).gateways
    online_ids = [gateway.id for gateway in gateways if gateway.online]
    if len(online_ids) > 1:
        raise HazecastError(
            f"Several gateways are online. Add --gateway with one of: {', '.join(online_ids)}."
        )
    return online_ids[0] if online_ids else None


@contextmanager
def relay_through(
    settings: Settings, gateway_id: str
) -> Iterator[Callable[[RadioRequest], Iterator[Finding]]]:
    """Give a function that sends a request to a gateway's radio, and yields the findings as they come."""
    with closing(open_database(settings)) as database:
        yield partial(_relay, database, gateway_id)


def _relay(database: Database, gateway_id: str, request: RadioRequest) -> Iterator[Finding]:
    with database.write() as connection:
        command_id = radio_commands.submit(connection, gateway_id, request, current_actor())
    next_position = 0
    while True:
        time.sleep(POLL_EVERY_S)
        with database.read() as connection:
            progress = radio_commands.progress(connection, command_id, utc_now(), next_position)
        assert progress is not None  # Commands are never deleted.
        yield from progress.findings.values()
        next_position = progress.next_position
        if progress.state == "done":
            return
        if progress.state in ("failed", "expired"):
            raise HazecastError(progress.error or "The command failed. See the gateway's log.")
