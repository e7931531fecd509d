"""Writing everything in an inbox to the store, in one transaction."""

import logging
from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.identifiers import printable
from hazecast.payloads.errors import PayloadError
from hazecast.protocol.mqtt_messages import NodeStatus
from hazecast_ingest.mqtt.decode import decode_report
from hazecast_ingest.mqtt.live_readings import add_readings
from hazecast_ingest.mqtt.parse import Inbox, ReceivedReport, ReceivedStatus, UndecodedReport
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import gateways
from hazecast_store.tables import node_status, nodes, radio_commands, rejected_messages
from hazecast_store.tables.node_status import NodeState
from hazecast_store.tables.rejected_messages import Rejection

log = logging.getLogger(__name__)


class ReportOutcomes(NamedTuple):
    """How many of an inbox's reports were stored, were there already, or were kept as rejected."""

    stored: int = 0
    duplicate: int = 0
    rejected: int = 0


def store_inbox(database: Database, inbox: Inbox) -> ReportOutcomes:
    """Store the readings, rejections, statuses and replies of an inbox. Storing it twice changes nothing."""
    if inbox.is_empty:
        return ReportOutcomes()
    # Without the lock, a payload could be kept just after `redecode` had finished with its node.
    with database.write(lock="decoding" if inbox.undecoded else None) as connection:
        node_keys = nodes.register(connection, _simulated_by_address(inbox))
        decoded, undecodable = _decode(connection, node_keys, inbox.undecoded)
        reports = inbox.reports + decoded
        rejections = inbox.rejections + undecodable

        updates = add_readings(connection, node_keys, reports, inbox.received_at)
        new_rejections = rejected_messages.add(connection, rejections)
        for address, observed_at in _last_rejected_at(inbox, rejections, new_rejections).items():
            key = node_keys[address]
            update = updates.get(key, NodeState(node_key=key))
            updates[key] = update._replace(
                undecodable=new_rejections[address], last_undecodable_at=observed_at
            )
        # A report that is partly stored has been counted as stored, so it is not counted as undecodable.
        new_rejections += rejected_messages.add(connection, inbox.partly_stored)
        node_status.add(connection, list(updates.values()))

        # Every worker writes the gateways in the same order, so that workers cannot deadlock.
        for received in sorted(inbox.statuses, key=attrgetter("gateway_id")):
            _save_status(connection, node_keys, received)
        if inbox.replies:
            radio_commands.add_replies(connection, inbox.replies)

    if new_rejections:
        _log_rejections(new_rejections.total(), last=(rejections or inbox.partly_stored)[-1])
    stored = sum(update.stored for update in updates.values())
    return ReportOutcomes(stored=stored, duplicate=len(reports) - stored, rejected=new_rejections.total())


def _simulated_by_address(inbox: Inbox) -> dict[str, bool]:
    """List every node that the inbox mentions, with whether any of its reports is simulated."""
    reports = [received.report for received in inbox.reports]
    reports += [undecoded.report for undecoded in inbox.undecoded]
    addresses = {report.node for report in reports}
    addresses.update(rejection.node_address for rejection in inbox.rejections if rejection.node_address)
    for received in inbox.statuses:
        addresses.update(received.status.nodes)
    simulated = {report.node for report in reports if report.simulated}
    return {address: address in simulated for address in addresses}


def _decode(
    connection: Connection, node_keys: Mapping[str, int], undecoded: list[UndecodedReport]
) -> tuple[list[ReceivedReport], list[Rejection]]:
    """Decode payloads by their nodes' formats. Return the samples, and the rejections of those that fail."""
    decoded: list[ReceivedReport] = []
    undecodable: list[Rejection] = []
    if not undecoded:
        return decoded, undecodable
    senders = nodes.by_keys(connection, {node_keys[item.report.node] for item in undecoded})
    for gateway_id, report, rejection in undecoded:
        spec = senders[node_keys[report.node]].payload
        try:
            decoded += decode_report(gateway_id, report, spec)
        except PayloadError as error:
            # Where no format is set, the gateway's own reason says more.
            reason = printable(str(error)) if spec else rejection.reason
            undecodable.append(rejection._replace(reason=reason))
    return decoded, undecodable


def _last_rejected_at(
    inbox: Inbox, rejections: list[Rejection], new_by_address: Counter[str | None]
) -> dict[str, datetime]:
    """Find the time of the last rejected report of each node that has a new one, by address."""
    last_at: dict[str, datetime] = {}
    for rejection in rejections:
        address = rejection.node_address
        if address is not None and address in new_by_address:
            observed_at = inbox.observed_at(rejection)
            last_at[address] = max(observed_at, last_at.get(address, observed_at))
    return last_at


def _save_status(connection: Connection, node_keys: Mapping[str, int], received: ReceivedStatus) -> None:
    gateway_id, status, received_at, retained = received
    gateways.save_status(connection, gateway_id, status, received_at, retained=retained)
    if status.nodes:
        links = {
            node_keys[address]: _without_future_time(link, received_at)
            for address, link in status.nodes.items()
        }
        node_status.save_links(connection, gateway_id, links)


def _without_future_time(link: NodeStatus, now: datetime) -> NodeStatus:
    """Drop a time in the future, so that a gateway's fast clock does not keep a dead node looking alive."""
    if link.heard_at and link.heard_at - now > timedelta(seconds=MAX_CLOCK_SKEW_S):
        return link.model_copy(update={"heard_at": None})
    return link


def _log_rejections(count: int, last: Rejection) -> None:
    sender = last.node_address or last.topic
    log.warning(
        "Kept %d rejected, the last from %s: %s. `hazecast rejected` lists them.", count, sender, last.reason
    )
