import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.payloads.xbee_io import pin_levels
from hazecast_gateway.xbee.frame_parser import parse_frame
from hazecast_gateway.xbee.framing import MAX_BODY_BYTES, Frame, FrameReader, LineFault, encode_frame
from tests.support.data import NODE, read_csv
from tests.support.radio import bodies_in

HEADER = bytes.fromhex(f"90{NODE}7D8401")


both_modes = pytest.mark.parametrize("mode", [1, 2])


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
    data = line([HEADER + payload for payload in payloads], mode)
    reader = FrameReader()
    events = [
        event for first in range(0, len(data), size) for event in reader.feed(data[first : first + size])
    ]
    assert events == [Frame(HEADER + payload) for payload in payloads]
    assert reader.mode == mode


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
    generator = random.Random(1)
    data = bytearray()
    intact = []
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


def test_a_start_byte_in_an_address_and_an_escaped_checksum():
    [body] = bodies_in(bytes.fromhex("7E0014920013A200415B7ED6FFFEC20100000C03FF03FFF8"))
    assert pin_levels(parse_frame(body).data) == {"AD2": 1023, "AD3": 1023}
    assert bodies_in(bytes.fromhex("7E 00 02 8A 62 7D 33")) == [b"\x8a\x62"]
