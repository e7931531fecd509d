"""What the commands that read or change the store share."""

import getpass
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from hazecast.settings.loader import load_settings
from hazecast.settings.model import Settings
from hazecast.times import local_text, parse_time, utc_now
from hazecast_cli.output import note

if TYPE_CHECKING:
    from hazecast_store.db.engine import Connection, Lock
    from hazecast_store.services.context import Actor

Address = Annotated[str, typer.Argument(help="The 16 hex digits on the radio's label.")]
Since = Annotated[
    str | None, typer.Option(help="ISO 8601, in the city's time unless it has an offset. Default: now.")
]


@dataclass(frozen=True)
class Session:
    connection: "Connection"
    settings: Settings
    by: "Actor"

    def time(self, typed: str | None) -> datetime:
        """By default now."""
        return parse_time(typed, self.settings.timezone) if typed else self.by.now.replace(microsecond=0)

    def shown(self, moment: datetime | None) -> str | None:
        return local_text(moment.replace(microsecond=0), self.settings.timezone) if moment else None

    def record(self, action: str) -> None:
        from hazecast_store.tables import audit_log

        audit_log.record(self.connection, self.by.name, action, self.by.now)


def actor() -> "Actor":
    from hazecast_store.services.context import Actor

    try:
        return Actor(f"user {getpass.getuser()}", utc_now())
    except (KeyError, OSError):  # in a container, a user may have no name
        return Actor("the command line", utc_now())


@contextmanager
def reading() -> Iterator[Session]:
    from hazecast_store.connect import open_database

    settings = load_settings()
    with closing(open_database(settings)) as database, database.read() as connection:
        yield Session(connection, settings, actor())


@contextmanager
def changing(lock: "Lock" = "network") -> Iterator[Session]:
    """One transaction. When it returns from under the "network" lock, hourly values have followed."""
    from hazecast_store.connect import open_database

    settings = load_settings()
    with closing(open_database(settings)) as database:
        with database.write(lock) as connection:
            desk = Session(connection, settings, actor())
            with _minding_frozen_hours(desk) if lock == "network" else nullcontext():
                yield desk
        if lock == "network":
            from hazecast_ingest.hourly.recompute import refresh_hours
            from hazecast_ingest.mqtt.writer import redecode

            if (outcome := redecode(database, utc_now())).total():
                rest = (
                    f" {outcome[False]} still do not; `hazecast rejected` says why." if outcome[False] else ""
                )
                print(f"{outcome[True]} kept payloads are decoded now.{rest}")
            refresh_hours(database, settings, utc_now())


@contextmanager
def _minding_frozen_hours(desk: Session) -> Iterator[None]:
    from hazecast_ingest.hourly.recompute import frozen_notice
    from hazecast_store.services import retention

    with retention.keeping_frozen_hours(desk.connection, desk.settings.timezone):
        yield
    if notice := frozen_notice(desk.connection, desk.settings.timezone):
        note(notice)
