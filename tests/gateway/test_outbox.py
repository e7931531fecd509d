import json
from contextlib import closing
from datetime import timedelta

import pytest

from hazecast.errors import HazecastError
from hazecast.messages import Report
from hazecast_gateway.arrivals import interpret
from hazecast_gateway.outbox import Outbox
from hazecast_gateway.packets import UNKNOWN_ADDRESS, Packet
from hazecast_gateway.payload import Sample, encode_sample
from hazecast_gateway.window import MAX_BATCHES, RESEND_AFTER_S, Window
from tests.support.data import NODE, at

NOW = at("2026-06-01T10:00")


def arrival(sequence, *, boot=1, age_s=0, later_s=0, address=NODE):
    payload = encode_sample(Sample(boot, sequence, 60, age_s, {"pm25": 12}, wants_ack=True))
    return interpret(Packet(address, 1, payload), NOW + timedelta(seconds=later_s))


@pytest.fixture
def reopened(tmp_path):
    return lambda: closing(Outbox(tmp_path / "outbox.db"))


def test_reports_wait_across_restarts_newest_first_and_ids_are_never_reused(reopened):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(2), arrival(3)])
    with reopened() as outbox:
        first = outbox.newest(10, ())
        assert [Report.model_validate_json(each).sequence for each in first.values()] == [3, 2, 1]
        assert list(outbox.newest(1, list(first)[:1])) == list(first)[1:2]
        outbox.remove([*first, "unknown"])
        outbox.put([arrival(4)])
        assert outbox.waiting == 1
        assert outbox.newest(10, ()).keys().isdisjoint(first)


def test_a_copy_is_dropped_even_after_a_restart(reopened):
    with reopened() as outbox:
        assert outbox.put([arrival(1), arrival(1, later_s=2)]) == 1  # the radio's own retry
    with reopened() as outbox:
        assert outbox.put([arrival(1, age_s=7200, later_s=7201)]) == 0  # the node missed the answer


def test_a_restarted_node_is_not_taken_for_a_copy(reopened):
    with reopened() as outbox:
        assert outbox.put([arrival(0), arrival(0, boot=2), arrival(0, boot=2, later_s=3600)]) == 3


def test_what_cannot_be_decoded_is_kept_and_not_acknowledged(reopened):
    strange, nameless = interpret(Packet(NODE, 1, b"412 PPM"), NOW), arrival(1, address=UNKNOWN_ADDRESS)
    assert (strange.answer, nameless.answer, nameless.report.values) == (None, None, {})
    with reopened() as outbox:
        outbox.put([strange])
        [kept] = map(json.loads, outbox.newest(1, ()).values())
    assert bytes.fromhex(kept["payload"]) == b"412 PPM"
    assert "not a hazecast payload" in kept["error"]


def test_two_gateways_cannot_share_an_outbox(reopened):
    with reopened(), pytest.raises(HazecastError, match="Another gateway"):
        reopened()


def test_a_damaged_outbox_is_reported_and_left_alone(reopened, tmp_path):
    (tmp_path / "outbox.db").write_bytes(b"damage" * 1000)
    with pytest.raises(HazecastError, match="move it aside"):
        reopened()
    assert (tmp_path / "outbox.db").read_bytes() == b"damage" * 1000


def test_the_window_is_bounded_and_forgets_what_has_no_receipt():
    window = Window()
    for batch in range(MAX_BATCHES):
        window.sent([f"{batch}a", f"{batch}b"], now_s=batch)
    window.settle({"1a"}, now_s=4)
    assert not window.has_room
    window.settle({"1b"}, now_s=RESEND_AFTER_S)
    assert (window.has_room, window.ids) == (True, {"2a", "2b", "3a", "3b"})
