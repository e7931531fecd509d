"""What ingest has counted of each node, and what the gateways say of it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from hazecast.measurements.flags import Flags
from hazecast.protocol.mqtt_messages import NodeStatus
from hazecast_store.db.bulk_insert import insert_rows
from hazecast_store.db.column_types import from_pairs, to_pairs
from hazecast_store.db.schema import node_links, node_states


class NodeState(NamedTuple):
    """To `add`, the counts are increments, and the rest counts only if it is newer than what is stored."""

    node_key: int
    stored: int = 0
    undecodable: int = 0
    last_reading_at: datetime | None = None
    last_undecodable_at: datetime | None = None
    gateway_id: str | None = None
    flags: Flags | None = None
    interval_s: int | None = None
    battery_v: float | None = None


def _if_newer(column: str, time: str = "last_reading_at", *, keep: bool = True) -> str:
    new = f"coalesce(excluded.{column}, node_states.{column})" if keep else f"excluded.{column}"
    is_newer = f"node_states.{time} IS NULL OR excluded.{time} >= node_states.{time}"
    return f"{column} = CASE WHEN {is_newer} THEN {new} ELSE node_states.{column} END"


_MERGE = "(node_key) DO UPDATE SET " + ", ".join(
    (
        *(f"{name} = node_states.{name} + excluded.{name}" for name in ("stored", "undecodable")),
        *map(_if_newer, ("last_reading_at", "gateway_id", "interval_s", "battery_v")),
        _if_newer("flags", keep=False),
        _if_newer("last_undecodable_at", "last_undecodable_at"),
    )
)


def add(connection: Connection, states: Sequence[NodeState]) -> None:
    # In one order, so that workers cannot deadlock.
    ordered = sorted(states, key=lambda state: state.node_key)
    insert_rows(
        connection,
        node_states,
        [(*each[:6], to_pairs(each.flags or {}), *each[7:]) for each in ordered],
        _MERGE,
    )


def list_all(connection: Connection) -> dict[int, NodeState]:
    rows = connection.execute(select(node_states))
    return {row.node_key: NodeState(*row)._replace(flags=from_pairs(row.flags)) for row in rows}


def save_links(connection: Connection, gateway_id: str, by_node_key: Mapping[int, NodeStatus]) -> None:
    """A gateway that has restarted knows no names, routes or signals yet, so those keep their last values."""
    theirs = node_links.c.gateway_id == gateway_id, node_links.c.node_key.in_(by_node_key)
    known = {key: text for key, _, text in connection.execute(select(node_links).where(*theirs))}
    rows = []
    for key, status in sorted(by_node_key.items()):
        earlier = NodeStatus.model_validate_json(known.get(key, "{}"))
        rows.append(
            (key, gateway_id, earlier.model_copy(update=status.model_dump(exclude_none=True)).to_json())
        )
    insert_rows(connection, node_links, rows, "(node_key, gateway_id) DO UPDATE SET status = excluded.status")


def links(connection: Connection) -> list[tuple[int, str, NodeStatus]]:
    rows = connection.execute(select(node_links))
    return [(key, gateway_id, NodeStatus.model_validate_json(text)) for key, gateway_id, text in rows]
