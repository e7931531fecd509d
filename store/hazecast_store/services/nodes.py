"""What a field engineer does to a node, each with its entry in the audit log.

Callers hold the "network" lock.
"""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from hazecast.errors import HazecastError
from hazecast.identifiers import node_address
from hazecast.measurements.flags import Grade
from hazecast.payloads import PayloadSpec
from hazecast.payloads.validation import check_payload_spec
from hazecast_store.services import stations
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, manual_flags, nodes, placements
from hazecast_store.tables.manual_flags import ManualFlag
from hazecast_store.tables.nodes import Node
from hazecast_store.tables.placements import Placement


class Move(NamedTuple):
    node: Node
    station_id: str | None
    # The placements that it cut short.
    ended: list[Placement]


def move(
    connection: Connection, typed_address: str, station_id: str | None, since: datetime, by: Actor
) -> Move:
    """To a station, or with None away from any. A node can be placed before it is heard."""
    address = node_address(typed_address)
    station = None if station_id is None else stations.get(connection, station_id)
    key = nodes.register(connection, {address: False})[address]
    ended = placements.place(connection, key, station.key if station else None, since)
    if not station and not ended:
        raise HazecastError(f"Node {address} is at no station then. `hazecast node list` shows the nodes.")
    where = station.id if station else "no station"
    audit_log.record(connection, by.name, f"placed {address} at {where} from {since.isoformat()}", by.now)
    return Move(nodes.get(connection, address), station.id if station else None, ended)


def swap(connection: Connection, old: str, new: str, since: datetime, by: Actor) -> Move:
    """The new node takes the old one's station. It does not take its calibration or its format.

    The old one keeps any placement that began later, as it may be at work elsewhere by now.
    """
    if node_address(old) == node_address(new):
        raise HazecastError("The two addresses are the same. Give the old node, then the new one.")
    stood = [
        each
        for each in placements.placements_of(connection, [nodes.get(connection, old).key])
        if each.covers(since)
    ]
    if not stood:
        raise HazecastError(
            f"Node {node_address(old)} is at no station then. Check --since, or use `node place`."
        )
    placements.end_placement(connection, stood[0], since)
    action = f"took {node_address(old)} from {stood[0].station_id} at {since.isoformat()}"
    audit_log.record(connection, by.name, action, by.now)
    return move(connection, new, stood[0].station_id, since, by)


def configure(
    connection: Connection,
    address: str,
    by: Actor,
    *,
    payload: PayloadSpec | None = None,
    interval_s: int | None = None,
    grade: Grade | None = None,
) -> None:
    node = nodes.get(connection, address)
    if node.is_import and (payload or interval_s is not None):
        raise HazecastError(f"{node.address} stands for imported files, which have no payload or interval.")
    if payload is not None:
        check_payload_spec(payload)
    nodes.configure(connection, node.key, payload=payload, interval_s=interval_s, grade=grade)
    given = {
        "payload": payload and payload.model_dump_json(exclude_defaults=True),
        "interval_s": interval_s,
        "grade": grade,
    }
    if changes := ", ".join(f"{name} {value}" for name, value in given.items() if value is not None):
        audit_log.record(connection, by.name, f"set {node.address}: {changes}", by.now)


def begin_maintenance(
    connection: Connection, address: str, since: datetime, until: datetime | None, reason: str, by: Actor
) -> int:
    node = nodes.get(connection, address)
    key = manual_flags.add(
        connection, ManualFlag("maintenance", node.key, None, None, since, until, reason, *by)
    )
    end = f" until {until.isoformat()}" if until else ""
    audit_log.record(
        connection,
        by.name,
        f"set {node.address} in maintenance from {since.isoformat()}{end}: {reason}",
        by.now,
    )
    return key


def end_maintenance(connection: Connection, address: str, until: datetime, by: Actor) -> None:
    node = nodes.get(connection, address)
    if not manual_flags.end_maintenance(connection, node.key, until):
        raise HazecastError(
            f"Node {node.address} is not in maintenance then. `hazecast flag list` shows the periods."
        )
    audit_log.record(
        connection, by.name, f"ended the maintenance of {node.address} at {until.isoformat()}", by.now
    )
