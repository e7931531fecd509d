"""Coverage-guided fuzzing of the frame and payload parsers, from serial bytes to storable reports.

Usage: python benchmarks/fuzz.py [-max_total_time=60] [-seed=N] [other libFuzzer options]
Needs `pip install atheris`. An input that fails is saved here; give its name to run it again.
"""

import math
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import atheris

with atheris.instrument_imports(include=["hazecast", "hazecast_gateway"]):
    from hazecast.payloads.channel_map import Channel
    from hazecast.payloads.decode import decode_payload
    from hazecast.payloads.errors import PayloadError
    from hazecast.payloads.native import MAGIC, NodeSample, encode_sample, with_crc
    from hazecast.payloads.spec import PayloadFormat, PayloadSpec
    from hazecast.protocol.mqtt_messages import NodeReport
    from hazecast_gateway.clock.timestamps import Stamp
    from hazecast_gateway.reports.decode import interpret
    from hazecast_gateway.reports.reassembly import Streams
    from hazecast_gateway.xbee.frame_parser import Packet, parse_frame
    from hazecast_gateway.xbee.framing import MAX_BODY_BYTES, Frame, FrameReader, encode_frame
    from hazecast_gateway.xbee.topology import Mesh

NODE, NOW = "0013A20041AEB54E", Stamp(datetime(2026, 6, 1, tzinfo=UTC), 1000, True)
CHANNELS = dict(map(Channel.parse, ("1=pm25", "2=co", "AD0=co*0.05-1", "dust=pm10*10")))
SPECS = [
    PayloadSpec(format=form, channels=each) for form in get_args(PayloadFormat) for each in ({}, CHANNELS)
]
CLUSTERS = (None, 0x92, 0x0402, 0x042A)
EXAMPLES = (
    encode_sample(NodeSample(1, 1, 60, 0, {"pm25": 12, "co": 1})),
    b'PM2.5: 12.5 ug/m3; no2=10 ppb, t=70 F\r\n{"rh": 40}\n17,35.5,ovf\n',
    b"<=>\x86\x09#3B2F#MOTE1#216#TC:19.94#CO:0.500#PM2_5:7.62#",
    encode_frame(bytes.fromhex(f"90{NODE}7D8401 AAC00600060058D93DAB"), 2),
    *map(bytes.fromhex, ("0167FFD7026850", "18010A00003900004041", "0100008102250CE4")),
    bytes.fromhex(f"95{NODE}7D8401 7D84{NODE}4100FFFE0101C105101E"),
)


def line_bytes(data):
    """Noise never piles up, and the reader finds good frames again after it."""
    reader, size = FrameReader(), 1 + sum(data[:1])
    for first in range(0, len(data), size):
        reader.feed(data[first : first + size])
        assert len(reader._buffer) <= 2 * (MAX_BODY_BYTES + 5)
    reader.silence()
    body = bytes.fromhex(f"90{NODE}7D8401") + data[:200]
    assert reader.feed(encode_frame(body, 2) * 3)[-2:] == [Frame(body)] * 2


def frame_body(data):
    if len(data) >= 2:
        event = parse_frame(data)
        Mesh().note(event, NOW.at)
        if isinstance(event, Packet):
            packets([event])


def serial_data(data):
    size = 1 + sum(data[:1]) % 84
    packets(Packet(NODE, 1, data[first : first + size]) for first in range(0, len(data), size))


def native_payload(data):
    """With a sound CRC, which the fuzzer would rarely find."""
    packets([Packet(NODE, 1, with_crc(MAGIC + data[2:-2]))])


def packets(given):
    streams = Streams()
    for piece in [piece for each in given for piece in streams.feed(each, NOW)] + streams.expire(math.inf):
        NodeReport.model_validate_json(interpret(piece).report.model_copy(update={"id": "1"}).to_json())


def configured_payload(data):
    for spec in SPECS:
        for cluster in CLUSTERS if spec.format in ("zcl", "pins") else [None]:
            with suppress(PayloadError):
                for values in decode_payload(data, cluster, spec):
                    assert NodeReport(id="1", node=NODE, observed_at=NOW.at, values=values).values


TARGETS = (line_bytes, frame_body, serial_data, native_payload, configured_payload)


def fuzz(data):
    if data:
        TARGETS[data[0] % len(TARGETS)](data[1:])


if __name__ == "__main__":
    with TemporaryDirectory() as corpus:
        for target in range(len(TARGETS)):
            for number, example in enumerate(EXAMPLES):
                Path(corpus, f"{target}-{number}").write_bytes(bytes([target]) + example)
        has_inputs = any(not each.startswith("-") for each in sys.argv[1:])
        defaults = ["-max_total_time=60", "-max_len=700", "-timeout=5", *([] if has_inputs else [corpus])]
        atheris.Setup([sys.argv[0], *defaults, *sys.argv[1:]], fuzz)
        atheris.Fuzz()
