"""Nodes, their settings, and where each stood when."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select, update

from hazecast.errors import HazecastError
from hazecast.identifiers import folded, node_address
from hazecast.measurements.flags import Grade
from hazecast.payloads import PayloadSpec
from hazecast.times import EARLIEST, LATEST
from hazecast_store.db.bulk_insert import insert, insert_rows
from hazecast_store.db.schema import nodes, placements
from hazecast_store.tables import recompute_queue
from hazecast_store.tables.stations import Station

IMPORT_PREFIX = "import:"


class UnknownNodeError(HazecastError):
    pass


@dataclass(frozen=True)
class Node:
    key: int
    address: str
    simulated: bool
    grade: Grade
    payload: PayloadSpec | None
    # In place of the one that its reports carry or imply.
    interval_s: int | None
    # Its format has changed, so its kept payloads are to be decoded again.
    redecode: bool

    @property
    def is_import(self) -> bool:
        return self.address.startswith(IMPORT_PREFIX)


def register(connection: Connection, simulated_by_address: Mapping[str, bool]) -> dict[str, int]:
    """The keys of these nodes, adding the new ones. A node that once sent simulated data stays marked."""
    query = select(nodes.c.address, nodes.c.key, nodes.c.simulated).where(
        nodes.c.address.in_(simulated_by_address)
    )
    known = {address: (key, simulated) for address, key, simulated in connection.execute(query).all()}
    # In one order, so that workers cannot deadlock.
    changed = [
        {"address": address, "simulated": simulated}
        for address, simulated in sorted(simulated_by_address.items())
        if address not in known or (simulated and not known[address][1])
    ]
    if not changed:
        return {address: key for address, (key, _) in known.items()}
    statement = insert(connection, nodes)
    either = nodes.c.simulated | statement.excluded.simulated
    connection.execute(
        statement.on_conflict_do_update(index_elements=["address"], set_={"simulated": either}), changed
    )
    return {row.address: row.key for row in connection.execute(query)}


def import_address(station_id: str, grade: Grade) -> str:
    return f"{IMPORT_PREFIX}{station_id}{'/sensor' * (grade == 'sensor')}"


def import_nodes(connection: Connection, wanted: Sequence[tuple[Station, Grade, bool]]) -> list[int]:
    """The keys of the stand-ins that hold these stations' imported readings of a grade, simulated or not."""
    addresses = [import_address(station.id, grade) for station, grade, _ in wanted]
    known = register(connection, {address: each[2] for address, each in zip(addresses, wanted, strict=True)})
    keys = [known[address] for address in addresses]
    references = [key for key, (_, grade, _) in zip(keys, wanted, strict=True) if grade == "reference"]
    connection.execute(update(nodes).where(nodes.c.key.in_(references)).values(grade="reference"))
    insert_rows(
        connection,
        placements,
        [(key, EARLIEST, None, each[0].key) for key, each in zip(keys, wanted, strict=True)],
    )
    return keys


def list_all(connection: Connection) -> list[Node]:
    return sorted(_nodes(connection), key=lambda node: node.address)


def by_keys(connection: Connection, keys: Collection[int]) -> dict[int, Node]:
    return {node.key: node for node in _nodes(connection, nodes.c.key.in_(keys))}


def to_redecode(connection: Connection) -> list[Node]:
    return _nodes(connection, nodes.c.redecode)


def get(connection: Connection, typed: str) -> Node:
    """By a radio's address, or by the name of a stand-in."""
    if typed.startswith(IMPORT_PREFIX):
        found = [node for node in list_all(connection) if folded(node.address) == folded(typed)]
    else:
        found = _nodes(connection, nodes.c.address == node_address(typed))
    if not found:
        raise UnknownNodeError(
            f"The node {typed[:80]!r} has not been heard or placed. `hazecast node list` shows all."
        )
    return found[0]


def configure(
    connection: Connection,
    key: int,
    *,
    payload: PayloadSpec | None = None,
    interval_s: int | None = None,
    grade: Grade | None = None,
) -> None:
    """None leaves one as it is, and an interval of 0 removes it. A format changes no stored reading."""
    values: dict[str, object] = {"payload": payload.model_dump(), "redecode": True} if payload else {}
    if interval_s is not None or grade:
        values |= ({} if interval_s is None else {"interval_s": interval_s or None}) | (
            {"grade": grade} if grade else {}
        )
        recompute_queue.mark(connection, [recompute_queue.DirtyRange([key], None, EARLIEST, LATEST)])
    if values:
        connection.execute(update(nodes).where(nodes.c.key == key).values(values))


def mark_redecoded(connection: Connection, key: int) -> None:
    connection.execute(update(nodes).where(nodes.c.key == key).values(redecode=False))


def _nodes(connection: Connection, *conditions: ColumnElement[bool]) -> list[Node]:
    return [
        Node(**{**row, "payload": row["payload"] and PayloadSpec.model_validate(row["payload"])})
        for row in connection.execute(select(nodes).where(*conditions)).mappings()
    ]
