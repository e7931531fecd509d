"""Decoding a node's kept payloads again, once its format has been set or changed."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import ValidationError

from hazecast.identifiers import printable
from hazecast.payloads.errors import PayloadError
from hazecast.protocol.mqtt_messages import NodeReport
from hazecast.protocol.topics import split_topic
from hazecast_ingest.mqtt.decode import decode_report
from hazecast_ingest.mqtt.live_readings import add_readings
from hazecast_ingest.mqtt.parse import ReceivedReport
from hazecast_store.db.engine import Connection, Database
from hazecast_store.tables import node_status, nodes, rejected_messages
from hazecast_store.tables.nodes import Node
from hazecast_store.tables.rejected_messages import Rejection

PAYLOADS_PER_TRANSACTION = 2_000


@dataclass
class RedecodeCounts:
    """How many kept payloads decode now, and how many still do not."""

    decoded: int = 0
    undecodable: int = 0


def redecode(database: Database, now: datetime) -> RedecodeCounts:
    """Decode the kept payloads of every node whose format has changed, and store their readings."""
    with database.read() as connection:
        changed_nodes = nodes.to_redecode(connection)
    counts = RedecodeCounts()
    for node in changed_nodes:
        _redecode_node(database, node, now, counts)
    return counts


def _redecode_node(database: Database, node: Node, now: datetime, counts: RedecodeCounts) -> None:
    """Work through a node's kept payloads page by page, so that live reports never wait long."""
    after_digest = ""
    while True:
        with database.write(lock="decoding") as connection:
            page = rejected_messages.of_node(connection, node.address, after_digest, PAYLOADS_PER_TRANSACTION)
            _redecode_page(connection, node, page, now, counts)
            if len(page) < PAYLOADS_PER_TRANSACTION:
                # If the format has changed again meanwhile, the node stays marked for another pass.
                if nodes.by_keys(connection, [node.key])[node.key].payload == node.payload:
                    nodes.mark_redecoded(connection, node.key)
                return
        after_digest = page[-1].digest


def _redecode_page(
    connection: Connection, node: Node, page: list[Rejection], now: datetime, counts: RedecodeCounts
) -> None:
    samples: list[ReceivedReport] = []
    decoded: list[Rejection] = []
    for rejection in page:
        report = _undecoded_report(rejection)
        if report is None:
            continue
        gateway_id, _ = split_topic(rejection.topic)
        try:
            samples += decode_report(gateway_id, report, node.payload)
        except PayloadError as error:
            rejected_messages.restate(connection, rejection, printable(str(error)))
            counts.undecodable += 1
        else:
            decoded.append(rejection)
    if decoded:
        update = add_readings(connection, {node.address: node.key}, samples, now)[node.key]
        node_status.add(connection, [update._replace(undecodable=-len(decoded))])
        rejected_messages.mark_decoded(connection, decoded, now)
        counts.decoded += len(decoded)


def _undecoded_report(rejection: Rejection) -> NodeReport | None:
    """Read the report that a rejection kept, if it was kept because its payload could not be decoded."""
    try:
        report = NodeReport.model_validate_json(rejection.content)
    except ValidationError:
        return None
    return report if report.payload and not report.values else None
