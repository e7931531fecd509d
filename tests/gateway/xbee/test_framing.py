import random

import pytest
from digi.xbee.models.address import XBee16BitAddress, XBee64BitAddress
from digi.xbee.models.mode import OperatingMode
from digi.xbee.packets.common import ExplicitRXIndicatorPacket, ReceivePacket, TransmitPacket
from hypothesis import given
from hypothesis import strategies as st

from hazecast.payloads.decode import decode_payload
from hazecast.payloads.spec import PayloadSpec
from hazecast.payloads.xbee_io import PIN_CLUSTER, pin_levels
from hazecast_gateway.xbee.events import (
    Announcement,
    AtReply,
    ModemStatus,
    OtherFrame,
    Packet,
    RadioEvent,
    RouteRecord,
)
from hazecast_gateway.xbee.frame_builder import transmit_frame
from hazecast_gateway.xbee.frame_parser import parse_frame, parse_node_record
from hazecast_gateway.xbee.framing import MAX_BODY_BYTES, Frame, FrameReader, LineFault, encode_frame
from tests.support.data import NODE, read_csv

HEADER = bytes.fromhex(f"90{NODE}7D8401")
both_modes = pytest.mark.parametrize("mode", [1, 2])


def bodies_in(*chunks, reader=None):
    reader = reader or FrameReader()
    events = [event for chunk in chunks for event in reader.feed(chunk)] + reader.silence()
    return [event.body for event in events if isinstance(event, Frame)]


def numbered(count):
    return [HEADER + index.to_bytes(4) for index in range(count)]


def line(bodies, mode):
    return b"".join(encode_frame(body, mode) for body in bodies)


def test_frames_from_manuals_and_captures(real_data):
    rows = read_csv(real_data / "xbee-frames.csv")
    assert len(rows) == 32
    for row in rows:
        raw = bytes.fromhex(row["hex"])
        expected = [] if row["meaning"].startswith("INVALID") else [raw]
        for chunks in ([raw], [bytes([byte]) for byte in raw]):
            assert [encode_frame(body, int(row["api_mode"])) for body in bodies_in(*chunks)] == expected, row


@both_modes
@given(payloads=st.lists(st.binary(max_size=255), min_size=1, max_size=5), size=st.integers(1, 100))
def test_any_payload_in_any_chunks_is_read_at_once_and_tells_the_mode(mode, payloads, size):
    data, reader = line([HEADER + payload for payload in payloads], mode), FrameReader()
    events = [
        event for first in range(0, len(data), size) for event in reader.feed(data[first : first + size])
    ]
    assert (events, reader.mode) == ([Frame(HEADER + payload) for payload in payloads], mode)


@given(st.lists(st.binary(max_size=400) | st.just(b"\x7e\x00\x20"), max_size=8))
def test_noise_never_raises_or_piles_up(chunks):
    reader = FrameReader()
    for chunk in chunks:
        reader.feed(chunk)
        assert len(reader._buffer) <= 2 * (MAX_BODY_BYTES + 4)
    reader.silence()
    assert bodies_in(line(numbered(3), 2), reader=reader) == numbered(3)


@both_modes
@pytest.mark.parametrize("noise", ["7E7A31", "7E00129000 13", "7E0120", "7E", "7D", "0000"])
def test_no_good_frame_is_lost_behind_noise(mode, noise):
    assert bodies_in(bytes.fromhex(noise) + line(numbered(600), mode)) == numbered(600)


@both_modes
def test_a_stub_is_counted_after_silence(mode):
    reader = FrameReader()
    assert LineFault.CUT_SHORT in reader.feed(bytes.fromhex("7E0012900013")) + reader.silence()
    assert reader.feed(line(numbered(1), mode)) == [Frame(numbered(1)[0])]


@both_modes
def test_a_radio_that_changes_mode_loses_nothing(mode):
    bodies = numbered(10)
    assert bodies_in(line(bodies[:5], mode), line(bodies[5:], 3 - mode)) == bodies


def test_in_mode_2_faults_cost_only_the_damaged_frames():
    generator, data, intact = random.Random(1), bytearray(), []
    for index in range(4000):
        body = HEADER + generator.randbytes(40)
        frame = bytearray(encode_frame(body, 2))
        if index % 4 == 3:
            frame[generator.randrange(len(frame))] ^= 1 << generator.randrange(8)
        else:
            intact.append(body)
        data += frame
    assert bodies_in(bytes(data)) == intact


def test_a_damaged_escape_never_passes_by_chance():
    """It shifts the rest of its frame, so for one of these 256 bodies the checksum fits."""
    for last in range(256):
        damaged = encode_frame(HEADER + bytes([1, last]), 2).replace(b"\x7d\x33", b"\x7c\x33", 1)
        assert bodies_in(line(numbered(1), 2) + damaged + line(numbered(1), 2)) == numbered(1) * 2


@pytest.mark.parametrize("escaped", [False, True])
def test_packets_agree_with_digis_library(escaped):
    addresses = XBee64BitAddress.from_hex_string(NODE), XBee16BitAddress.from_hex_string("7D84")
    data = b"\x7e\x11data"
    packet = Packet(NODE, 0x7D84, data)
    for digi in (
        ReceivePacket(*addresses, 1, rf_data=bytearray(data)),
        ExplicitRXIndicatorPacket(*addresses, 0xE8, 0xE8, 0x0011, 0xC105, 1, rf_data=bytearray(data)),
    ):
        assert list(map(parse_frame, bodies_in(bytes(digi.output(escaped))))) == [packet]
    sent = TransmitPacket(0, *addresses, 0, 0, rf_data=bytearray(data), op_mode=OperatingMode.API_MODE)
    assert transmit_frame(packet, 2 if escaped else 1) == sent.output(escaped)


@pytest.mark.parametrize(
    "body", ["A300", "9000", f"91{NODE}7D84 0000 0013 0000 01 AA", f"91{NODE}7D84 E8E8 0012 C105 01 AA"]
)
def test_other_frames_hold_no_packet(body):
    assert parse_frame(bytes.fromhex(body)) == OtherFrame(int(body[:2], 16))


def test_what_each_frame_from_a_zigbee_radio_means(real_data):
    found = [
        parse_frame(body)
        for row in read_csv(real_data / "xbee-frames.csv")
        for body in bodies_in(bytes.fromhex(row["hex"]))
    ]
    sender = "0013A20040522BAA", 0x7D84
    discovered = next(
        each for each in found if isinstance(each, AtReply) and each.command == "ND" and each.value
    )
    assert parse_node_record(discovered.value) == Announcement("0013A20040D814A8", 0xFFFE, "4d")
    assert [
        each for each in found if not isinstance(each, Packet | OtherFrame) and each is not discovered
    ] == [
        AtReply(1, "BD", 0, b""),
        AtReply(1, "ND", 0, b""),
        ModemStatus("hardware reset"),
        ModemStatus("coordinator started"),
        Announcement(*sender, "", 0xFFFE, "router"),
        Announcement("0013A200407402AC", 0xFFFE, "", 0xFFFE, "router"),
        AtReply(0x55, "SL", 0, bytes.fromhex("40522BAA"), sender[0]),
        RouteRecord("0013A20040401122", 0x3344, (0xEEFF, 0xCCDD, 0xAABB)),
    ]
    packets = [each for each in found if isinstance(each, Packet)]
    assert [each.data for each in packets if each.cluster is None] == [
        b"RxData",
        b"TxData",
        b"test message",
        b"RxData",
    ]
    assert Packet(*sender, b"RxData", 0x2211) in packets
    assert [(each.address, pin_levels(each.data)) for each in packets if each.cluster == PIN_CLUSTER] == [
        (sender[0], {"DIO2": 1, "DIO3": 0, "DIO4": 1, "AD1": 549}),
        ("0013A200415B7ED6", {"AD2": 1023, "AD3": 1023}),
        ("0013A20040F635F8", {"DIO2": 0, "DIO3": 1, "AD1": 521}),
    ]
    assert decode_payload(packets[-2].data, packets[-2].cluster, PayloadSpec(format="zcl")) == [
        {"temperature": 27.37}
    ]
    # What a host sends, the send result that we never ask for,
    # and what only matters with source routing, install codes or DigiMesh.
    assert {each.type for each in found if isinstance(each, OtherFrame)} == {
        0x08,
        0x09,
        0x10,
        0x17,
        0x23,
        0x24,
        0x8B,
        0x8D,
        0xA3,
        0xA4,
    }


def test_a_start_byte_in_an_address_and_an_escaped_checksum():
    [body] = bodies_in(bytes.fromhex("7E0014920013A200415B7ED6FFFEC20100000C03FF03FFF8"))
    assert pin_levels(parse_frame(body).data) == {"AD2": 1023, "AD3": 1023}
    assert bodies_in(bytes.fromhex("7E 00 02 8A 62 7D 33")) == [b"\x8a\x62"]


@given(
    st.sampled_from([0x88, 0x8A, 0x8B, 0x90, 0x91, 0x92, 0x95, 0x97, 0xA1]),
    st.binary(min_size=1, max_size=60),
)
def test_any_body_is_an_event(kind, rest):
    assert isinstance(parse_frame(bytes([kind]) + rest), RadioEvent)
