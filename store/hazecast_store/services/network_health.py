"""The health of all nodes and gateways, gathered from their tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from hazecast.health.gateway import GatewayHealth, is_gateway_online
from hazecast.health.node import NodeHealth, concerns_of, is_node_online
from hazecast.health.report_counts import Accounts
from hazecast.measurements.flags import NEED_A_VISIT
from hazecast.protocol.mqtt_messages import NodeStatus
from hazecast.settings.model import Settings
from hazecast.times import EARLIEST, HOUR
from hazecast_store.services import alerts
from hazecast_store.tables import (
    gateways,
    hourly_values,
    manual_flags,
    node_status,
    nodes,
    placements,
)
from hazecast_store.tables.node_status import NodeState


class NetworkHealth(NamedTuple):
    # Those to visit first.
    nodes: list[NodeHealth]
    gateways: list[GatewayHealth]


def health(connection: Connection, settings: Settings, now: datetime) -> NetworkHealth:
    def local(moment: datetime | None) -> datetime | None:
        return moment and moment.replace(microsecond=0).astimezone(settings.timezone)

    known = gateways.list_all(connection)
    online = {name: is_gateway_online(each.status, each.received_at, now) for name, each in known.items()}
    radios = [node for node in nodes.list_all(connection) if not node.is_import]
    states = node_status.list_all(connection)
    placed = {each.node_key: each for each in placements.placements_when(connection, now)}
    serviced = {
        mark.node_key
        for mark in manual_flags.list_all(connection)
        if mark.covers(now) and not mark.revoked_at
    }
    drifting = alerts.drifting_stations(connection)
    hour_flags = hourly_values.newest_flags(connection, now - 3 * HOUR, now)
    links: dict[int, list[tuple[str, NodeStatus]]] = defaultdict(list)
    for key, gateway_id, status in node_status.links(connection):
        links[key].append((gateway_id, status))
    found, by_gateway = [], defaultdict(list)
    for node in radios:
        state, placement = states.get(node.key, NodeState(node.key)), placed.get(node.key)
        gateway, link = max(
            links[node.key],
            key=lambda each: each[1].heard_at or EARLIEST,
            default=(state.gateway_id, NodeStatus()),
        )
        last_seen = max(
            filter(None, (state.last_reading_at, state.last_undecodable_at, link.heard_at)), default=None
        )
        interval_s = node.interval_s or state.interval_s or link.gap_s
        flags = {**hour_flags.get(placement.station_key if placement else 0, {}), **(state.flags or {})}
        own = NodeHealth(
            address=node.address,
            name=link.name,
            role=link.role,
            simulated=node.simulated,
            grade=node.grade,
            payload=node.payload.format if node.payload else None,
            station=placement.station_id if placement else None,
            since=local(placement.since if placement else None),
            in_maintenance=node.key in serviced,
            gateway=gateway,
            online=is_node_online(last_seen, interval_s, now),
            last_seen=local(last_seen),
            last_reading=local(state.last_reading_at),
            interval_s=interval_s,
            battery_v=state.battery_v,
            signal_dbm=link.signal_dbm,
            signal_at=local(link.signal_at),
            route=link.route,
            flags={name: flag for name, flag in flags.items() if flag in NEED_A_VISIT},
            reports=_accounts([status for _, status in links[node.key]], [state]),
        )
        own.concerns = concerns_of(
            own,
            settings.low_battery_v,
            gateway_online=gateway not in known
            or (online[gateway] and known[gateway].status.port_open is not False),
            undecodable=(state.last_undecodable_at or EARLIEST) > (state.last_reading_at or EARLIEST),
            drifts=own.station in drifting,
        )
        found.append(own)
        by_gateway[gateway].append(state)
    return NetworkHealth(
        sorted(found, key=lambda node: node.urgency),
        [
            GatewayHealth(
                id=name,
                last_seen=local(gateway.received_at),
                clock_skew_s=gateway.skew_s,
                nodes=len(by_gateway[name]),
                reports=_accounts(
                    [s for own in links.values() for by, s in own if by == name], by_gateway[name]
                ),
                **gateway.status.model_dump(exclude={"nodes"}) | {"online": online[name]},
            )
            for name, gateway in sorted(known.items())
        ],
    )


def _accounts(links: Sequence[NodeStatus], states: Sequence[NodeState]) -> Accounts:
    def total(counts: Iterable[int | None]) -> int | None:
        known = [count for count in counts if count is not None]
        return sum(known) if known else None

    return Accounts(
        received=total(each.received for each in links),
        lost_on_air=total(each.lost for each in links),
        duplicate=total(each.duplicates for each in links),
        waiting=total(each.waiting for each in links),
        dropped=total(each.dropped for each in links),
        undecodable=sum(state.undecodable for state in states),
        stored=sum(state.stored for state in states),
    )
