"""What a radio packet becomes: a report for the outbox, and perhaps an answer to the node. No I/O."""

from datetime import datetime, timedelta
from typing import NamedTuple

from hazecast.messages import Report
from hazecast_gateway.packets import UNKNOWN_ADDRESS, Packet
from hazecast_gateway.payload import PayloadError, decode_sample, encode_ack


class Arrival(NamedTuple):
    # It has no id until the outbox gives it one.
    report: Report
    # The same for every copy of one sample, whatever age each carries.
    fingerprint: str | None = None
    # To be sent once the report is on disk.
    answer: Packet | None = None


def interpret(packet: Packet, received_at: datetime) -> Arrival:
    # Reports are not validated here: one that ingest will refuse must still reach it, to be kept.
    received_at = received_at.replace(microsecond=0)
    try:
        sample = decode_sample(packet.data)
        if packet.address == UNKNOWN_ADDRESS:
            raise PayloadError("the coordinator did not know the sender's address")
    except PayloadError as error:
        payload = packet.data.hex().upper()
        return Arrival(
            Report.model_construct(
                id="", node=packet.address, observed_at=received_at, error=str(error), payload=payload
            )
        )
    report = Report.model_construct(
        id="",
        node=packet.address,
        observed_at=received_at - timedelta(seconds=sample.age_s),
        interval_s=sample.interval_s,
        sequence=sample.sequence,
        values=sample.values,
        simulated=sample.simulated,
    )
    answer = packet._replace(data=encode_ack(sample.boot, sample.sequence)) if sample.wants_ack else None
    return Arrival(report, repr((sample.boot, sample.sequence, *sample.values.items())), answer)
