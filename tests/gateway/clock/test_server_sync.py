import pytest

from hazecast_gateway.clock.server_sync import KNOWN_SERVER_WAIT_S, NEW_SERVER_WAIT_S, ClockWait


@pytest.fixture
def wait_after(tmp_path):
    """A function that gives the wait of a restarted gateway that has been on the broker for some seconds."""

    def restart(seconds, *, confirmed=False):
        wait = ClockWait(tmp_path / "marker")
        wait.add_connected_time(seconds, confirmed=confirmed)
        return wait

    return restart


def test_reports_wait_briefly_for_a_new_server(wait_after):
    assert not wait_after(4).is_over
    assert wait_after(4).is_urgent
    assert wait_after(NEW_SERVER_WAIT_S).is_over


def test_reports_wait_long_for_a_server_that_has_told_the_time_until_it_stops_telling_it(wait_after):
    wait_after(1, confirmed=True)
    assert not wait_after(600).is_over
    wait_after(KNOWN_SERVER_WAIT_S).note_receipt_without_time()
    assert wait_after(NEW_SERVER_WAIT_S).is_over
