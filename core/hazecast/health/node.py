"""The state of nodes and gateways, as the command line, the API and the alerts all judge it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal, TypeAlias, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict

from hazecast.measurements.flags import Flag, Grade
from hazecast.measurements.quantities import Quantity
from hazecast.payloads import Format
from hazecast.protocol.mqtt_messages import STATUS_VALID_FOR, Role, Status

# A node is offline after this many of its intervals, but one that reports every second gets some minutes.
MISSED_REPORTS, MIN_SILENCE, UNKNOWN_INTERVAL_S = 3, timedelta(minutes=5), 1200
# An XBee 3 hears down to about −103 dBm, and a link needs a margin for rain and traffic.
WEAK_SIGNAL_DBM = -90
MAX_LOST_SHARE = 0.1
# Within this of the server, a gateway's own clock stands.
MAX_CLOCK_SKEW_S = 30

# The most urgent first.
Concern: TypeAlias = Literal[
    "silent", "undecodable", "bad_values", "low_battery", "drift", "losses", "weak_signal", "not_placed",
    "gateway_offline",
]  # fmt: skip
_CONCERNS: tuple[Concern, ...] = get_args(Concern)


class _Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False)


class Accounts(_Model):
    """What became of the reports. Those that a gateway counts are null if it sends no counts."""

    received: int | None
    """By the gateway: duplicate + waiting + dropped + undecodable + stored, once all messages are through."""
    lost_on_air: int | None
    """From gaps in the sequence numbers, beside `received`. Null for a format without them."""
    duplicate: int | None
    waiting: int | None
    dropped: int | None
    """By a full or damaged outbox."""
    undecodable: int
    """Kept as rejected, because the payload or the report could not be read."""
    stored: int
    """A payload with several samples counts once for each."""


class NodeHealth(_Model):
    address: str
    name: str | None
    role: Role | None
    simulated: bool
    grade: Grade
    payload: Format | None
    """The format that was set for it. Null for one that needs none."""
    station: str | None
    since: AwareDatetime | None
    in_maintenance: bool
    gateway: str | None
    online: bool
    last_seen: AwareDatetime | None
    last_reading: AwareDatetime | None
    interval_s: int | None
    battery_v: float | None
    signal_dbm: int | None
    """How well it heard its neighbour, at `signal_at`."""
    signal_at: AwareDatetime | None
    route: list[str] | None
    """The routers on its way to the coordinator, its neighbour first. Empty if direct, null if unknown."""
    flags: dict[Quantity, Flag]
    """Of its last reading and its station's last hour."""
    reports: Accounts
    concerns: list[Concern] = []
    """The most urgent first."""

    @property
    def urgency(self) -> tuple[bool, int, int]:
        """Sorts the nodes to visit to the front."""
        return (
            self.in_maintenance,
            min(map(_CONCERNS.index, self.concerns), default=len(_CONCERNS)),
            -len(self.concerns),
        )


class GatewayHealth(_Model):
    id: str
    online: bool
    last_seen: AwareDatetime | None
    """By the server's clock. All that follows is as of then."""
    clock_skew_s: float | None
    """How far its own clock is ahead of the server's."""
    clock: Literal["own", "server", "unset"] | None
    """Whose time its reports get."""
    port_open: bool | None
    radio_answers: bool | None
    radio_fault: str | None = None
    """Why a radio that answers runs no network."""
    api_mode: int | None
    outbox_reports: int | None
    outbox_limit: int | None
    outbox_fault: str | None
    nodes: int
    reports: Accounts
    counts: dict[str, int]
    """Packets and line faults since it started."""

    def faults(self) -> Iterator[str]:
        """Each with its remedy."""
        if not self.online:
            yield "It is offline. Check its power and its uplink to the broker, and that ingest runs."
            return
        if self.port_open is False:
            yield "Its serial port is gone. Check the radio's USB cable."
        elif self.radio_answers is False:
            yield "Its radio answers no command. Stop the gateway and run `hazecast radio probe` there."
        elif self.radio_fault:
            yield self.radio_fault
        if self.outbox_fault:
            yield self.outbox_fault
        if abs(self.clock_skew_s or 0) > MAX_CLOCK_SKEW_S:
            yield f"Its clock is {self.clock_skew_s:+.0f} s off the server's. Let both reach a time server."


def is_gateway_online(status: Status, received_at: datetime | None, now: datetime) -> bool:
    """A broker that dies with its gateway sends no last will, so an old status proves nothing."""
    return status.online and received_at is not None and now - received_at <= STATUS_VALID_FOR


def is_node_online(last_seen: datetime | None, interval_s: int | None, now: datetime) -> bool:
    patience = max(timedelta(seconds=MISSED_REPORTS * (interval_s or UNKNOWN_INTERVAL_S)), MIN_SILENCE)
    return last_seen is not None and now - last_seen <= patience


def concerns_of(
    node: NodeHealth, low_battery_v: float, *, gateway_online: bool, undecodable: bool, drifts: bool
) -> list[Concern]:
    lost, received = node.reports.lost_on_air or 0, node.reports.received or 0
    missed = not node.online and node.station is not None
    found: dict[Concern, bool] = {
        "silent": missed and gateway_online,
        "undecodable": node.online and undecodable,
        "bad_values": node.online and bool(node.flags),
        "low_battery": node.battery_v is not None
        and node.battery_v < low_battery_v
        and (node.online or missed),
        "drift": drifts,
        "losses": node.online and lost > max(MAX_LOST_SHARE * (lost + received), 5),
        "weak_signal": node.online and (node.signal_dbm or 0) < WEAK_SIGNAL_DBM,
        "not_placed": node.online and node.station is None,
        "gateway_offline": missed and not gateway_online,
    }
    return [concern for concern in _CONCERNS if found[concern]]
