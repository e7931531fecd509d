"""The state of nodes and gateways, as the command line, the API and the alerts all judge it."""

from datetime import datetime, timedelta
from typing import Literal, TypeAlias, get_args

from pydantic import AwareDatetime, Field

from hazecast.health.report_counts import Accounts, HealthModel
from hazecast.measurements.flags import Flag, Grade
from hazecast.measurements.quantities import Quantity
from hazecast.payloads import Format
from hazecast.protocol.mqtt_messages import RadioRole

# A node is offline after this many of its intervals, but one that reports every second gets some minutes.
MISSED_REPORTS, MIN_SILENCE, UNKNOWN_INTERVAL_S = 3, timedelta(minutes=5), 1200
# An XBee 3 hears down to about −103 dBm, and a link needs a margin for rain and traffic.
WEAK_SIGNAL_DBM = -90
MAX_LOST_SHARE = 0.1

# The most urgent first.
Concern: TypeAlias = Literal[
    "silent", "undecodable", "bad_values", "low_battery", "drift", "losses", "weak_signal", "not_placed",
    "gateway_offline",
]  # fmt: skip
_CONCERNS: tuple[Concern, ...] = get_args(Concern)


class NodeHealth(HealthModel):
    address: str
    name: str | None
    role: RadioRole | None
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
    concerns: list[Concern] = Field(default=[])
    """The most urgent first."""

    @property
    def urgency(self) -> tuple[bool, int, int]:
        """Sorts the nodes to visit to the front."""
        return (
            self.in_maintenance,
            min(map(_CONCERNS.index, self.concerns), default=len(_CONCERNS)),
            -len(self.concerns),
        )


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
