"""The check of a node: gathering what each hop has seen.

It begins with a ping, whose command is its record.
"""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime

from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.health.node import NodeHealth
from hazecast.health.node_check import Evidence, Step, judge, verdict
from hazecast.measurements.flags import reading_flags
from hazecast.protocol.radio_commands import Finding, Ping
from hazecast.times import EARLIEST
from hazecast_api.context import Context
from hazecast_api.errors import ProblemError
from hazecast_api.schemas.common import Reply
from hazecast_api.schemas.readings import Latest
from hazecast_store.services import network_health, stations
from hazecast_store.services import readings as readings_service
from hazecast_store.services.context import Actor
from hazecast_store.tables import node_status, nodes, radio_commands, readings, rejected_messages
from hazecast_store.tables.node_status import NodeState
from hazecast_store.tables.radio_commands import MEMO_POSITION, GatewayUnavailableError
from hazecast_store.tables.readings import StoredReading


class Check(Reply):
    id: str | None
    """Null if it could not begin, because no gateway takes commands."""
    address: str
    station: str | None
    verdict: Literal["passed", "failed", "waiting"]
    steps: list[Step]
    observed_at: AwareDatetime | None = None
    """Of the reading that it followed."""

    def is_visible_in(self, latest: Latest) -> bool:
        taken_at = self.observed_at
        return taken_at is not None and any(each.observed_at >= taken_at for each in latest.values.values())


class _Before(Reply):
    """What was stored of the node when the check began."""

    stored: int = 0
    last_reading_at: AwareDatetime | None = None


def begin(context: Context, address: str, by: Actor, gateway_id: str | None = None) -> Check:
    known, gateways = network_health.health(context.connection, context.settings, context.now)
    usual = next((node.gateway for node in known if node.address == address), None)
    # If nobody has heard it, the ping may go to the wrong gateway. Its report counts through any.
    chosen = (
        gateway_id
        or usual
        or next((each.id for each in sorted(gateways, key=lambda each: not each.online)), "")
    )
    try:
        check_id = radio_commands.submit(context.connection, chosen, Ping(kind="ping", address=address), *by)
    except GatewayUnavailableError as error:
        text = (
            str(error)
            if gateways
            else "No gateway has reported. Start `hazecast gateway` and `hazecast ingest`."
        )
        steps = [Step(hop="gateway", state="failed", text=text)]
        return Check(id=None, address=address, station=None, verdict="failed", steps=steps)
    before = _Before()
    if any(node.address == address for node in known):
        state = _state(context, nodes.get(context.connection, address).key)
        before = _Before(stored=state.stored, last_reading_at=state.last_reading_at)
    memo = Finding(kind="note", text="Stored before the check.", data=before.model_dump(mode="json"))
    radio_commands.add_memo(context.connection, check_id, memo)
    return progress(context, check_id)


def progress(context: Context, check_id: str) -> Check:
    connection = context.connection
    ping = radio_commands.progress(connection, check_id, context.now, MEMO_POSITION)
    if ping is None or not isinstance(ping.request, Ping) or MEMO_POSITION not in ping.findings:
        raise ProblemError(404, "not_found", "There is no such check.")
    address, began_at = ping.request.address, ping.created_at
    known, gateways = network_health.health(connection, context.settings, context.now)
    node = next((each for each in known if each.address == address), None)
    before = _Before.model_validate(ping.findings[MEMO_POSITION].data)
    new = _new_rows(context, node, began_at, before) if node else []
    rows = [row for row in new if row.observed_at >= ((node and node.since) or EARLIEST)]
    values = {name: value for row in rows for name, value in row.values.items()}
    kept = (each for each in rejected_messages.newest(connection, 1, address) if each.received_at >= began_at)
    seen = Evidence(
        began_at,
        context.now,
        next((each for each in gateways if each.id == ((node and node.gateway) or ping.gateway_id)), None),
        node,
        ping.findings[0].data if 0 in ping.findings else ping.error,
        values,
        reading_flags(values, node.grade) if node else {},
        next((each.reason for each in kept), None),
        came_before_placement=bool(new and not rows),
    )
    steps = judge(seen, context.settings.low_battery_v)
    return Check(
        id=check_id,
        address=address,
        station=node.station if node else None,
        verdict=verdict(steps),
        steps=steps,
        observed_at=context.local(rows[0].observed_at.replace(microsecond=0)) if rows else None,
    )


def with_api_hop(context: Context, check: Check) -> Check:
    """For a check that the API itself serves: by the reply that a client gets for the station."""
    if check.verdict == "passed" and check.station:
        latest = readings_service.latest(context, stations.get(context.connection, check.station).key)
        if check.observed_at and any(sample.observed_at >= check.observed_at for sample in latest.values()):
            check.steps.append(Step(hop="api", state="ok", text="Visible in the API."))
        else:
            text = "It is not among the station's latest readings. Check the node's placement."
            check.steps.append(Step(hop="api", state="failed", text=text))
        check.verdict = verdict(check.steps)
    return check


def _state(context: Context, node_key: int) -> NodeState:
    return node_status.list_all(context.connection).get(node_key, NodeState(node_key))


def _new_rows(context: Context, node: NodeHealth, began_at: datetime, before: _Before) -> list[StoredReading]:
    """Oldest first. None is from the future, which the API would not show yet."""
    key = nodes.get(context.connection, node.address).key
    if _state(context, key).stored <= before.stored:
        return []
    # A mean is dated to the middle of its period, which may be before the check began.
    earliest = began_at - timedelta(seconds=(node.interval_s or 0) / 2 + MAX_CLOCK_SKEW_S)
    rows = readings.between(context.connection, [key], earliest, context.now + timedelta.resolution)
    return [row for row in rows if row.observed_at > (before.last_reading_at or EARLIEST)]
