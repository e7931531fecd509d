"""Reaching a radio: on a serial port of this machine, or through the gateway that owns it."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeAlias

from rich.console import Console
from rich.text import Text

from hazecast.errors import HazecastError
from hazecast.protocol.radio_commands import Finding, RadioRequest
from hazecast.settings.model import Settings
from hazecast.times import utc_now
from hazecast_cli.output import note

if TYPE_CHECKING:
    from hazecast_store.db.engine import Database

POLL_EVERY_S = 0.2

Ask: TypeAlias = Callable[[RadioRequest], Iterator[Finding]]


@contextmanager
def reach(
    settings: Settings, serial: str | None, gateway: str | None, *, may_choose_gateway: bool = True
) -> Iterator[Ask]:
    """With neither given: the one gateway that is online, where there is a database, or else a USB port."""
    if serial and gateway:
        raise HazecastError("Give --serial or --gateway, not both.")
    if not (serial or gateway) and may_choose_gateway and (gateway := _only_gateway(settings)):
        note(f"Through the gateway {gateway}. For a radio on this machine, add --serial.")
    if gateway:
        from hazecast_store.connect import open_database

        with closing(open_database(settings)) as database:
            yield partial(_relayed, database, gateway)
        return
    from hazecast_gateway.clock.timestamps import Timekeeper
    from hazecast_gateway.commissioning.find_radio import open_radio
    from hazecast_gateway.commissioning.requests import perform_request
    from hazecast_gateway.xbee.topology import Topology

    with ExitStack() as stack:
        with Console(stderr=True, markup=False).status("Looking for the radio") as status:
            radio = stack.enter_context(
                open_radio(serial, settings.baud, lambda text: status.update(Text(text)))
            )
        if radio.port.baud != settings.baud:
            note(
                f"This radio runs at {radio.port.baud} baud. "
                f"Its gateway needs baud = {radio.port.baud} in hazecast.toml."
            )
        yield partial(perform_request, radio=radio, topology=Topology(), timekeeper=Timekeeper(utc_now))


def _only_gateway(settings: Settings) -> str | None:
    if find_spec("sqlalchemy") is None:
        return None
    from hazecast_store.connect import has_database, open_database
    from hazecast_store.services import network_health

    if not has_database(settings):
        return None
    with closing(open_database(settings)) as database, database.read() as connection:
        online = [
            each.id for each in network_health.health(connection, settings, utc_now()).gateways if each.online
        ]
    if len(online) > 1:
        raise HazecastError(f"Several gateways are online. Add --gateway with one of: {', '.join(online)}.")
    return online[0] if online else None


def _relayed(database: "Database", gateway: str, request: RadioRequest) -> Iterator[Finding]:
    from hazecast_cli.session import current_actor
    from hazecast_store.services import radio_commands

    with database.write() as connection:
        command_id = radio_commands.submit(connection, gateway, request, current_actor())
    first = 0
    while True:
        time.sleep(POLL_EVERY_S)
        with database.read() as connection:
            progress = radio_commands.progress(connection, command_id, utc_now(), first)
        assert progress is not None  # commands are never deleted
        yield from progress.findings.values()
        first = progress.next_position
        if progress.state == "done":
            return
        if progress.state in ("failed", "expired"):
            raise HazecastError(progress.error or "The command failed. See the gateway's log.")
