"""The state of a gateway, as the command line, the API and the alerts all judge it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime

from hazecast.health.report_counts import Accounts, HealthModel
from hazecast.protocol.mqtt_messages import STATUS_VALID_FOR, GatewayStatus

# Within this of the server, a gateway's own clock stands.
MAX_CLOCK_SKEW_S = 30


class GatewayHealth(HealthModel):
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


def is_gateway_online(status: GatewayStatus, received_at: datetime | None, now: datetime) -> bool:
    """A broker that dies with its gateway sends no last will, so an old status proves nothing."""
    return status.online and received_at is not None and now - received_at <= STATUS_VALID_FOR
