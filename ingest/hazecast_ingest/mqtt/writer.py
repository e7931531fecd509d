"""Writing what came over MQTT, and decoding kept payloads again once their node's format is set."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from pydantic import ValidationError

from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.identifiers import printable
from hazecast.measurements.flags import reading_flags
from hazecast.payloads import PayloadSpec, decode
from hazecast.payloads.channel_map import PayloadError
from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS, NodeReport, NodeStatus, split_topic
from hazecast_ingest.mqtt.parse import Inbox
from hazecast_store.db.engine import Connection, Database
from hazecast_store.tables import gateways, node_status, nodes, radio_commands, readings, rejected_messages
from hazecast_store.tables.node_status import NodeState
from hazecast_store.tables.readings import UNKNOWN_INTERVAL, StoredReading

log = logging.getLogger(__name__)

REDECODE_PER_TRANSACTION = 2_000


class _Decoded(NodeReport):
    """One of the samples that ingest found in a payload."""

    index: int


def store_inbox(database: Database, inbox: Inbox) -> Counter[str]:
    """In one transaction. Returns how many were stored, duplicate and rejected."""
    if inbox.is_empty:
        return Counter()
    kept = [*inbox.rejections, *(each.rejection for each in inbox.undecoded)]
    simulated = {each.node_address: False for each in kept if each.node_address}
    simulated |= {address: False for _, status, _ in inbox.statuses for address in status.nodes}
    simulated |= {report.node: False for _, report in inbox.reports}
    simulated |= {report.node: True for _, report in inbox.reports if report.simulated}
    # Without the lock, a payload could be kept just after `redecode` had finished with its node.
    with database.write(lock="decoding" if inbox.undecoded else None) as connection:
        keys = nodes.register(connection, simulated)
        reports, rejections = list(inbox.reports), list(inbox.rejections)
        senders = (
            nodes.by_keys(connection, {keys[each.report.node] for each in inbox.undecoded})
            if inbox.undecoded
            else {}
        )
        for gateway_id, report, rejection in inbox.undecoded:
            spec = senders[keys[report.node]].payload
            try:
                reports += [(gateway_id, each) for each in _decoded(report, spec)]
            except PayloadError as error:
                rejections.append(rejection._replace(reason=printable(str(error))) if spec else rejection)
        states = _add_readings(connection, keys, reports, inbox.received_at)
        newly_rejected = rejected_messages.add(connection, rejections)
        latest = sorted(
            (inbox.observed_at.get(each.content, inbox.received_at), each.node_address)
            for each in rejections
            if each.node_address and each.node_address in newly_rejected
        )
        for observed_at, address in latest:
            state = states.get(keys[address], NodeState(keys[address]))
            states[keys[address]] = state._replace(
                undecodable=newly_rejected[address], last_undecodable_at=observed_at
            )
        newly_rejected += rejected_messages.add(connection, inbox.partly_stored)
        node_status.add(connection, list(states.values()))
        for gateway_id, status, message in sorted(inbox.statuses, key=lambda each: each[0]):
            now = message.received_at
            gateways.save(connection, gateway_id, status, now, retained=message.retained)
            if status.nodes:
                node_status.save_links(
                    connection, gateway_id, {keys[a]: _not_after(now, s) for a, s in status.nodes.items()}
                )
        if inbox.replies:
            radio_commands.add_replies(connection, inbox.replies)
    if newly_rejected:
        last = (rejections or inbox.partly_stored)[-1]
        log.warning(
            "Kept %d rejected, the last from %s: %s. `hazecast rejected` lists them.",
            *(newly_rejected.total(), last.node_address or last.topic, last.reason),
        )
    stored = sum(state.stored for state in states.values())
    return Counter(stored=stored, duplicate=len(reports) - stored, rejected=newly_rejected.total())


def redecode(database: Database, now: datetime) -> Counter[bool]:
    """For the nodes whose format has changed. Counts the kept payloads by whether they decode now."""
    outcome: Counter[bool] = Counter()
    with database.read() as connection:
        changed = nodes.to_redecode(connection)
    for node in changed:
        after, more = "", True
        while more:
            with database.write(lock="decoding") as connection:
                page = rejected_messages.of_node(connection, node.address, after, REDECODE_PER_TRANSACTION)
                outcome += _redecode_page(connection, node, page, now)
                if more := len(page) == REDECODE_PER_TRANSACTION:
                    after = page[-1].digest
                elif nodes.by_keys(connection, [node.key])[node.key].payload == node.payload:
                    nodes.mark_redecoded(connection, node.key)
    return outcome


def entry_digest(report: NodeReport) -> int:
    """Equal for two deliveries of one reading, whatever their ids and whichever gateway brought them."""
    if isinstance(report, _Decoded):  # by its bytes, as the node's scale may change between two deliveries
        content = repr((report.cluster, (report.payload or "").upper(), report.index)).encode()
    else:
        content = repr((report.sequence, sorted(report.values.items()))).encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def _redecode_page(
    connection: Connection, node: nodes.Node, page: list[rejected_messages.Rejection], now: datetime
) -> Counter[bool]:
    reports, decoded, failed = [], [], 0
    for kept in page:
        try:
            report = NodeReport.model_validate_json(kept.content)
            if report.payload and not report.values:
                reports += [(split_topic(kept.topic)[0], each) for each in _decoded(report, node.payload)]
                decoded.append(kept)
        except ValidationError:
            continue
        except PayloadError as error:
            rejected_messages.restate(connection, kept, printable(str(error)))
            failed += 1
    if decoded:
        state = _add_readings(connection, {node.address: node.key}, reports, now)[node.key]
        node_status.add(connection, [state._replace(undecodable=-len(decoded))])
        rejected_messages.mark_decoded(connection, decoded, now)
    return Counter({True: len(decoded), False: failed})


def _decoded(report: NodeReport, spec: PayloadSpec | None) -> list[NodeReport]:
    """The samples of one payload are a microsecond apart, so that equal ones stay distinct."""
    if report.node == UNKNOWN_ADDRESS or len(report.payload or "") % 2:
        raise PayloadError(report.error or "the payload is not whole bytes of a known sender")
    samples = decode(bytes.fromhex(report.payload or ""), report.cluster, spec)
    whole = _Decoded.model_construct(**dict(report), index=0)
    return [
        whole.model_copy(
            update={
                "index": index,
                "values": values,
                "observed_at": report.observed_at + index * timedelta.resolution,
            }
        )
        for index, values in enumerate(samples)
    ]


def _add_readings(
    connection: Connection, keys: Mapping[str, int], reports: Iterable[tuple[str, NodeReport]], now: datetime
) -> dict[int, NodeState]:
    rows = [
        StoredReading(
            keys[report.node],
            report.observed_at,
            entry_digest(report),
            report.interval_s or UNKNOWN_INTERVAL,
            report.sequence,
            gateway_id,
            report.values,
        )
        for gateway_id, report in reports
    ]
    new = readings.add(connection, rows)
    states = {row.node_key: NodeState(row.node_key, new[row.node_key]) for row in rows}
    # A reading from the future is stored, but it is not yet the node's last.
    present = now + timedelta(seconds=MAX_CLOCK_SKEW_S)
    past = sorted((row for row in rows if row.observed_at <= present), key=lambda row: row.observed_at)
    batteries = {row.node_key: row.values["battery"] for row in past if "battery" in row.values}
    for key, row in {row.node_key: row for row in past}.items():
        flags = reading_flags(row.values, "sensor")
        states[key] = NodeState(
            key,
            new[key],
            0,
            row.observed_at,
            None,
            row.gateway_id,
            flags,
            row.interval_s or None,
            batteries.get(key),
        )
    return states


def _not_after(now: datetime, status: NodeStatus) -> NodeStatus:
    """A gateway with a fast clock must not keep a dead node looking alive."""
    if status.heard_at and status.heard_at - now > timedelta(seconds=MAX_CLOCK_SKEW_S):
        return status.model_copy(update={"heard_at": None})
    return status
