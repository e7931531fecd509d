import re
from binascii import crc_hqx
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.quantities import POSSIBLE_RANGE, QUANTITIES
from hazecast.payloads.errors import PayloadError
from hazecast.payloads.native import FIELDS, NodeSample, decode_sample, encode_ack, encode_sample

values = st.fixed_dictionaries(
    {},
    optional={
        name: st.integers(*(int(end * scale) for end in POSSIBLE_RANGE[name])).map(
            lambda count, scale=scale: count / scale
        )
        for name, scale in FIELDS
    },
)
samples = st.builds(
    NodeSample,
    st.integers(0, 65535),
    st.integers(0, 2**32 - 1),
    st.integers(1, 65535),
    st.integers(0, 10**7),
    values,
    st.booleans(),
    st.booleans(),
)


def test_the_documented_examples():
    page = (Path(__file__).parents[3] / "docs" / "protocols.md").read_text()
    sample, ack = (
        bytes.fromhex(line) for line in re.findall(r"^    (48 5A [0-9A-F ]+)$", page, re.MULTILINE)
    )
    assert decode_sample(sample) == NodeSample(
        0xBEEF, 7, 60, 2, {"pm25": 35.5, "temperature": -4.1}, wants_ack=True
    )
    assert ack == encode_ack(0xBEEF, 7)


def test_all_quantities_fit_one_encrypted_packet():
    assert len(encode_sample(NodeSample(0, 0, 60, 0, dict.fromkeys(QUANTITIES, 1.0)))) == 62


@given(samples)
def test_round_trip(sample):
    assert decode_sample(encode_sample(sample)) == sample


@given(samples, st.data())
def test_a_flipped_bit_or_a_cut_is_noticed(sample, data):
    payload = bytearray(encode_sample(sample))
    position = data.draw(st.integers(0, len(payload) - 1))
    with pytest.raises(PayloadError):
        decode_sample(bytes(payload[:position]))
    payload[position] ^= 1 << data.draw(st.integers(0, 7))
    with pytest.raises(PayloadError):
        decode_sample(bytes(payload))


@pytest.mark.parametrize(
    ("interval_age_mask", "reason"),
    [
        ("003C 00000000 0001", "mask"),
        ("003C 00000000 8000", "mask"),
        ("0000 00000000 0000", "interval"),
        ("003C FFFFFFFF 0000", "age"),
    ],
)
def test_nonsense_under_a_good_crc_is_refused(interval_age_mask, reason):
    content = bytes.fromhex(f"485A 01 00 0000 00000000 {interval_age_mask}")
    with pytest.raises(PayloadError, match=reason):
        decode_sample(content + crc_hqx(content, 0xFFFF).to_bytes(2))
