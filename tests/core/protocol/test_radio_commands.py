import pytest
from pydantic import ValidationError

from hazecast.protocol.radio_commands import SECRET_PARAMETERS, At, Join, Setup, Watch, longest_duration

PAN_ID = "12" * 8
KEY = "34" * 16


@pytest.mark.parametrize(("pan_id", "key"), [("0" * 16, KEY), (PAN_ID, "0" * 32)])
def test_a_zero_id_or_key_is_refused(pan_id, key):
    with pytest.raises(ValidationError, match="must not be zero"):
        Setup(kind="setup", role="router", pan_id=pan_id, key=key)


def test_a_key_is_not_shown_with_its_request():
    assert KEY not in repr(Setup(kind="setup", role="router", pan_id=PAN_ID, key=KEY))


@pytest.mark.parametrize("command", SECRET_PARAMETERS)
def test_an_at_command_that_holds_a_key_is_refused(command):
    with pytest.raises(ValidationError, match="holds a key"):
        At(kind="at", command=command)


@pytest.mark.parametrize(
    ("radio_request", "expected_s"),
    [
        (Join(kind="join", minutes=2), 160),
        (Watch(kind="watch", seconds=5), 45),
        (At(kind="at", command="DB"), 40),
    ],
)
def test_a_request_may_run_for_its_own_time_and_forty_seconds(radio_request, expected_s):
    assert longest_duration(radio_request).total_seconds() == expected_s
