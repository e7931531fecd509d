"""The table that records, for each station, the circumstances under which its hours were derived.

Whoever writes it holds the "hourly" lock.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from hazecast_store.db.bulk_insert import insert_rows
from hazecast_store.db.schema import station_rules


class StationRules(NamedTuple):
    """What a station's hours depend on, other than readings and the records about them."""

    # Whether only its reference instruments count.
    references_only: bool
    # The keys of the stations that it is compared with, as a text that changes when they do.
    neighbours: str


def list_all(connection: Connection) -> dict[int, StationRules]:
    """Return the recorded rules by station key."""
    return {key: StationRules(*fields) for key, *fields in connection.execute(select(station_rules))}


def save(connection: Connection, rules_by_key: Mapping[int, StationRules]) -> None:
    """Record the rules of some stations, in place of those that they had."""
    forget(connection, rules_by_key.keys())
    insert_rows(connection, station_rules, [(key, *rules) for key, rules in rules_by_key.items()])


def forget(connection: Connection, station_keys: Collection[int]) -> None:
    """Delete the rules of some stations."""
    if station_keys:
        connection.execute(delete(station_rules).where(station_rules.c.station_key.in_(station_keys)))
