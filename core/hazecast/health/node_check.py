"""One verdict on a node, from what each hop has seen since the check began. No I/O."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, TypeAlias

from pydantic import BaseModel

from hazecast.health.gateway import GatewayHealth
from hazecast.health.node import UNKNOWN_INTERVAL_S, WEAK_SIGNAL_DBM, NodeHealth
from hazecast.measurements.flags import Flags
from hazecast.measurements.quantities import UNITS, Values

# From a report's arrival at the gateway to its row, resending included.
DELIVERY = timedelta(seconds=40)
# For a node that neither answers nor has ever been heard.
UNKNOWN_NODE_PATIENCE = timedelta(seconds=60)

Hop: TypeAlias = Literal["gateway", "radio", "report", "payload", "values", "store", "station", "api"]
State: TypeAlias = Literal["ok", "warning", "failed", "waiting"]


class Step(BaseModel):
    hop: Hop
    state: State
    text: str


@dataclass(frozen=True)
class Evidence:
    began_at: datetime
    now: datetime
    gateway: GatewayHealth | None
    node: NodeHealth | None
    # What the radio's answer to a ping held, or why there was none, or None while it is awaited.
    ping: Mapping[str, object] | str | None
    # Of the reports that came after the check began.
    values: Values
    flags: Flags
    undecoded_because: str | None
    # A mean that is dated before the node was placed is no station's, so the next one is awaited.
    came_before_placement: bool = False


def verdict(steps: list[Step]) -> Literal["passed", "failed", "waiting"]:
    states = {step.state for step in steps}
    return "failed" if "failed" in states else "waiting" if "waiting" in states else "passed"


def judge(seen: Evidence, low_battery_v: float) -> list[Step]:
    """Up to the first hop that fails, or that has yet to see the report."""
    steps = []
    for step in _steps(seen, low_battery_v):
        steps.append(step)
        if step.state == "failed" or (step.state == "waiting" and step.hop != "radio"):
            break
    return steps


def _steps(seen: Evidence, low_battery_v: float) -> Iterator[Step]:
    if seen.gateway is None:
        yield Step(
            hop="gateway",
            state="failed",
            text="No gateway has reported. Start `hazecast gateway` and ingest.",
        )
        return
    faults = " ".join(seen.gateway.faults())
    is_cut = not seen.gateway.online or seen.gateway.port_open is False
    state: State = "failed" if is_cut else "warning" if faults else "ok"
    yield Step(hop="gateway", state=state, text=f"Gateway {seen.gateway.id}: {faults or 'online.'}")
    node = seen.node
    heard_at = node.last_seen if node and node.last_seen and node.last_seen >= seen.began_at else None
    heard_at = None if seen.came_before_placement else heard_at
    arrived = bool(seen.values or seen.undecoded_because)
    patience = UNKNOWN_NODE_PATIENCE
    if (node and node.last_seen) or isinstance(seen.ping, Mapping):
        # Two reports, as one may be lost on air.
        patience = timedelta(seconds=2 * ((node and node.interval_s) or UNKNOWN_INTERVAL_S // 2)) + DELIVERY
    if node and node.last_seen and not node.online and isinstance(seen.ping, str):
        patience = min(patience, timedelta(seconds=node.interval_s or 0) + DELIVERY)
    left = seen.began_at + patience - seen.now
    is_silent = not (heard_at or arrived) and left <= timedelta(0)
    yield _radio(seen.ping, is_silent=is_silent)
    if is_silent:
        remedy = (
            "Check the sensor's power and wiring, that the node's program runs, and that DH and DL are 0."
        )
        text = f"No report came in {patience.total_seconds():.0f} s. {remedy}"
        yield Step(hop="report", state="failed", text=text)
    elif not (heard_at or arrived):
        yield Step(
            hop="report",
            state="waiting",
            text=f"Waiting up to {left.total_seconds():.0f} s for its next report.",
        )
    elif not arrived:
        if seen.now - (heard_at or seen.now) > DELIVERY or left < -DELIVERY:
            text = "The gateway heard it, but nothing was stored. Check ingest's log and `hazecast doctor`."
            yield Step(hop="store", state="failed", text=text)
        yield Step(hop="store", state="waiting", text="The gateway heard it. Waiting for the store.")
    else:
        yield Step(hop="report", state="ok", text="A new report arrived.")
        yield from _content(seen, low_battery_v)


def _radio(ping: Mapping[str, object] | str | None, *, is_silent: bool) -> Step:
    if ping is None:
        return Step(hop="radio", state="waiting", text="Asking its radio.")
    if isinstance(ping, str):
        return Step(hop="radio", state="failed" if is_silent else "warning", text=ping)
    signal = ping.get("signal_dbm")
    if isinstance(signal, int) and signal < WEAK_SIGNAL_DBM:
        return Step(
            hop="radio", state="warning", text=f"Weak at {signal} dBm. Raise the antenna or add a router."
        )
    return Step(hop="radio", state="ok", text=f"It answers, at {signal} dBm.")


def _content(seen: Evidence, low_battery_v: float) -> Iterator[Step]:
    if not seen.values:
        yield Step(
            hop="payload", state="failed", text=f"It was kept but not decoded: {seen.undecoded_because}."
        )
    yield Step(hop="payload", state="ok", text="Decoded.")
    listed = ", ".join(f"{name} {value:g} {UNITS[name]}" for name, value in seen.values.items())
    if seen.flags:
        wrong = ", ".join(
            f"{name} {seen.values[name]:g} is {flag.replace('_', ' ')}" for name, flag in seen.flags.items()
        )
        yield Step(
            hop="values", state="failed", text=f"{wrong}. Clean or replace the sensor, or mend its scale."
        )
    elif seen.values.keys() <= {"battery"}:
        yield Step(
            hop="values", state="failed", text="It sends no measurement. Check the sensor's power and wiring."
        )
    elif seen.values.get("battery", low_battery_v) < low_battery_v:
        yield Step(hop="values", state="warning", text=f"{listed}. Its battery is low: replace it.")
    else:
        yield Step(hop="values", state="ok", text=f"{listed}.")
    yield Step(hop="store", state="ok", text="Stored.")
    if not (seen.node and seen.node.station):
        yield Step(
            hop="station", state="failed", text="It is at no station. Place it with `hazecast node place`."
        )
    elif seen.node.in_maintenance:
        text = (
            f"At {seen.node.station}, but in maintenance, so its values do not count. "
            "End that before you leave."
        )
        yield Step(hop="station", state="warning", text=text)
    else:
        yield Step(hop="station", state="ok", text=f"At {seen.node.station}.")
