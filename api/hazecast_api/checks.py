"""The check of a node: gathering what each hop has seen.

It begins with a ping, whose command is its record.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal

from hazecast.flags import Flags, reading_flags
from hazecast.network_health import MAX_CLOCK_SKEW_S
from hazecast.node_check import Evidence, Step, judge, verdict
from hazecast.quantities import Values
from hazecast.radio_commands import Ping
from hazecast_api.context import Context
from hazecast_api.problems import ProblemError
from hazecast_api.replies import Reply
from hazecast_store import commands, network, nodes, readings, rejected
from hazecast_store.commands import GatewayUnavailableError
from hazecast_store.siting import Actor


class Check(Reply):
    id: str | None
    """Null if it could not begin, because no gateway takes commands."""
    address: str
    station: str | None
    verdict: Literal["passed", "failed", "waiting"]
    steps: list[Step]


def begin(context: Context, address: str, by: Actor, gateway_id: str | None = None) -> Check:
    known, gateways = network.health(context.connection, context.settings, context.now)
    usual = next((node.gateway for node in known if node.address == address), None)
    # If nobody has heard it, the ping may go to the wrong gateway. Its report counts through any.
    chosen = (
        gateway_id
        or usual
        or next((each.id for each in sorted(gateways, key=lambda each: not each.online)), "")
    )
    try:
        return progress(
            context, commands.submit(context.connection, chosen, Ping(kind="ping", address=address), *by)
        )
    except GatewayUnavailableError as error:
        text = (
            str(error)
            if gateways
            else "No gateway has reported. Start `hazecast gateway` and `hazecast ingest`."
        )
        steps = [Step(hop="gateway", state="failed", text=text)]
        return Check(id=None, address=address, station=None, verdict="failed", steps=steps)


def progress(context: Context, check_id: str) -> Check:
    ping = commands.progress(context.connection, check_id, context.now)
    if ping is None or not isinstance(ping.request, Ping):
        raise ProblemError(404, "not_found", "There is no such check.")
    answer: Mapping[str, object] | str | None = ping.findings[0].data if 0 in ping.findings else ping.error
    seen = _evidence(context, ping.request.address, ping.gateway_id, ping.created_at, answer)
    steps = judge(seen, context.settings.low_battery_v)
    station = seen.node.station if seen.node else None
    return Check(
        id=check_id, address=ping.request.address, station=station, verdict=verdict(steps), steps=steps
    )


def with_api_hop(check: Check) -> Check:
    """For a check that the API itself serves, from the same rows as a station's latest readings."""
    if check.verdict == "passed":
        check.steps.append(Step(hop="api", state="ok", text="Visible in the API."))
    return check


def _evidence(
    context: Context,
    address: str,
    gateway_id: str,
    began_at: datetime,
    ping: Mapping[str, object] | str | None,
) -> Evidence:
    connection, now = context.connection, context.now
    known, gateways = network.health(connection, context.settings, now)
    health = next((each for each in known if each.address == address), None)
    values: Values = {}
    flags: Flags = {}
    reason = None
    if health:
        node = nodes.get(connection, address)
        # A mean is dated to the middle of its period, which may be before the check began.
        earliest = began_at - timedelta(seconds=(health.interval_s or 0) / 2 + 1)
        for row in readings.between(
            connection, [node.key], earliest, now + timedelta(seconds=MAX_CLOCK_SKEW_S)
        ):
            values |= row.values
        flags = reading_flags(values, node.grade)
        reason = next(
            (each.reason for each in rejected.newest(connection, 1, address) if each.received_at >= began_at),
            None,
        )
    gateway = next(
        (each for each in gateways if each.id == ((health and health.gateway) or gateway_id)), None
    )
    return Evidence(began_at, now, gateway, health, ping, values, flags, reason)
