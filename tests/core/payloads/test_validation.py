import pytest

from hazecast.errors import HazecastError
from hazecast.payloads.spec import PayloadSpec
from hazecast.payloads.validation import check_payload_spec

CHANNELS = {"AD0": {"quantity": "co"}}


@pytest.mark.parametrize("payload_format", ["hazecast", "pms5003", "sds011", "zcl"])
def test_a_format_that_names_its_values_takes_no_channels(payload_format):
    check_payload_spec(PayloadSpec(format=payload_format))
    with pytest.raises(HazecastError, match=f"{payload_format} has no channels"):
        check_payload_spec(PayloadSpec(format=payload_format, channels=CHANNELS))


def test_pins_need_channels():
    check_payload_spec(PayloadSpec(format="pins", channels=CHANNELS))
    with pytest.raises(HazecastError, match="pins needs channels"):
        check_payload_spec(PayloadSpec(format="pins"))
