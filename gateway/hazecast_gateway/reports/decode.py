"""What a payload becomes: a report for the outbox, and perhaps an answer to the node. No I/O."""

from typing import Any, NamedTuple

from hazecast.payloads import waspmote, zcl
from hazecast.payloads.decode import why_undecoded
from hazecast.payloads.native import NodeSample, encode_ack
from hazecast.payloads.xbee_io import PIN_CLUSTER
from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS, NodeReport
from hazecast_gateway.clock.timestamps import Stamp
from hazecast_gateway.reports.reassembly import Piece
from hazecast_gateway.xbee.frame_parser import Packet

# Copies of a sample agree on its time, give or take delays on the way. A node that restarts without
# a random boot number may repeat a sequence number and its values, but at another time.
SAME_SAMPLE_WITHIN_S = 600
# Other formats carry no age. Only the radio repeats them, and it does so within seconds.
RADIO_RETRIES_WITHIN_S = 20


class Numbering(NamedTuple):
    sequence: int
    # Where the sequence wraps around, or None if a gap in it does not mean a lost report.
    modulus: int | None
    boot: int | None
    # The same for every copy of one sample, whatever age each carries.
    fingerprint: str
    copies_within_s: int = RADIO_RETRIES_WITHIN_S


class Arrival(NamedTuple):
    # It has no id until the outbox gives it one.
    report: NodeReport
    # Of the sample, which may be older than its packet.
    stamp: Stamp
    numbering: Numbering | None = None
    # To be sent once the report is on disk.
    answer: Packet | None = None


def interpret(piece: Piece) -> Arrival:
    packet, stamp, found = piece
    if found is None:
        unknown = packet.address == UNKNOWN_ADDRESS
        error = (
            "the coordinator did not know the sender's address"
            if unknown
            else why_undecoded(packet.data, packet.cluster)
        )
        report = _report(
            packet, stamp, error=error, payload=packet.data.hex().upper(), cluster=packet.cluster
        )
        return Arrival(report, stamp, None if unknown else _numbering(packet))
    if not isinstance(sample := found.content, NodeSample):
        return Arrival(_report(packet, stamp, values=sample), stamp)
    stamp = stamp.earlier(sample.age_s)
    report = _report(
        packet,
        stamp._replace(at=stamp.at.replace(microsecond=0)),
        interval_s=sample.interval_s,
        sequence=sample.sequence,
        values=sample.values,
        simulated=sample.simulated,
    )
    fingerprint = repr((sample.boot, sample.sequence, *sample.values.items()))
    numbering = Numbering(sample.sequence, 2**32, sample.boot, fingerprint, SAME_SAMPLE_WITHIN_S)
    answer = packet._replace(data=encode_ack(sample.boot, sample.sequence)) if sample.wants_ack else None
    return Arrival(report, stamp, numbering, answer)


def _report(packet: Packet, stamp: Stamp, **fields: Any) -> NodeReport:
    """Not validated: a report that ingest will refuse must still reach it, to be kept."""
    return NodeReport.model_construct(id="", node=packet.address, observed_at=stamp.at, **fields)


def _numbering(packet: Packet) -> Numbering | None:
    if packet.cluster is None:
        sequence, modulus = waspmote.sequence_of(packet.data), 256
    else:  # a ZCL device counts every frame that it sends, to anyone
        sequence, modulus = None if packet.cluster == PIN_CLUSTER else zcl.sequence_of(packet.data), None
    fingerprint = f"{packet.cluster} {packet.data.hex()}"
    return None if sequence is None else Numbering(sequence, modulus, None, fingerprint)
