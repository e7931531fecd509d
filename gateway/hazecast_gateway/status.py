"""The gateway's status message."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice

from hazecast.protocol.mqtt_messages import MAX_STATUS_NODES, GatewayStatus, NodeStatus
from hazecast_gateway.clock.timestamps import Timekeeper, is_set
from hazecast_gateway.outbox.queue import Outbox
from hazecast_gateway.radio_monitor import RadioMonitor
from hazecast_gateway.receiver import Receiver
from hazecast_gateway.reports.loss_counters import Account
from hazecast_gateway.xbee.api_mode import Radio
from hazecast_gateway.xbee.topology import Member, Mesh

# A status gets no receipt, so every node is told of again now and then.
RETELL_EVERY_S = 300.0


@dataclass
class StatusReporter:
    radio: Radio
    outbox: Outbox
    mesh: Mesh
    receiver: Receiver
    vigil: RadioMonitor
    time: Timekeeper
    # Why the uplink cannot read or clear the outbox.
    delivery_fault: str | None = None
    _told: dict[str, NodeStatus] = field(default_factory=dict)
    _retell_at_s: float = 0.0
    _connection: str = ""

    @property
    def outbox_fault(self) -> str | None:
        return self.delivery_fault or self.receiver.fault

    def status(self, connection: str) -> GatewayStatus:
        if connection != self._connection or time.monotonic() >= self._retell_at_s:
            self._told, self._connection, self._retell_at_s = (
                {},
                connection,
                time.monotonic() + RETELL_EVERY_S,
            )
        # Those told of longest ago go first, so that none starves in a large network.
        known = dict.fromkeys((*self.outbox.accounts, *list(self.mesh.members)))
        nodes = ((node, self._node(node)) for node in (*(known.keys() - self._told.keys()), *self._told))
        news = dict(
            islice(((node, each) for node, each in nodes if self._told.get(node) != each), MAX_STATUS_NODES)
        )
        self._told = {node: each for node, each in self._told.items() if node not in news} | news
        return GatewayStatus.model_construct(
            online=True,
            sent_at=self.time.ask(),
            connection=connection,
            clock=self.time.source,
            port_open=self.radio.port.is_open,
            radio_answers=self.vigil.radio_answers,
            radio_fault=self.vigil.radio_fault,
            api_mode=self.radio.mode,
            outbox_reports=self.outbox.waiting,
            outbox_limit=self.outbox.limit_reports,
            outbox_fault=self.outbox_fault,
            dropped_reports=self.receiver.dropped_reports,
            counts=dict(self.receiver.counts),
            nodes=news,
        )

    def _node(self, node: str) -> NodeStatus:
        account, member = self.outbox.accounts.get(node, Account()), self.mesh.members.get(node)
        heard_at = datetime.fromtimestamp(round(account.heard_at_s or 0), UTC)
        route, member = self.mesh.route(node) if member else None, member or Member()
        return NodeStatus(
            heard_at=heard_at if is_set(heard_at) else None,
            gap_s=round(account.gap_s) or None,
            received=account.received,
            duplicates=account.duplicates,
            lost=account.lost,
            waiting=max(account.waiting, 0),
            dropped=account.dropped,
            name=member.name,
            role=member.role,
            route=route,
            signal_dbm=member.signal_dbm,
            signal_at=member.signal_at if member.signal_at and is_set(member.signal_at) else None,
        )
