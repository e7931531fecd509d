import os
from datetime import timedelta

import pytest

from hazecast.errors import HazecastError
from hazecast.geo.station import Place
from hazecast.measurements.hourly_mean import Reading, average_hour
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.payloads.native import ACK_WINDOW, decode_sample, encode_ack
from hazecast.times import DAY, HOUR
from hazecast_simulator.data.replay import shifted_to
from hazecast_simulator.radio.virtual_port import VirtualPort
from hazecast_simulator.sensor_node import RESEND_AFTER, SimulatedNode, samples_of
from tests.support.data import CLEAN_AIR, NODE, at, steady

START = at("2026-06-01T10:00")


def test_samples_average_back_to_the_hour():
    values = CLEAN_AIR | {"precipitation": 0.1, "wind_direction": 337.5}
    samples = list(samples_of({START: values}, 300, phase=0.9))
    assert all(START <= moment < START + HOUR for moment, _ in samples)
    assert average_hour([Reading(1, moment, 300, each) for moment, each in samples]).values == values


def test_a_node_repeats_samples_until_they_are_acknowledged_and_keeps_to_its_window():
    node = SimulatedNode(NODE, 60, [(START + timedelta(minutes=n), {"pm25": n}) for n in range(100)])
    now = START + HOUR
    sent = [decode_sample(each) for each in node.payloads_due(now, 3.3)]
    assert [each.sequence for each in sent] == list(range(ACK_WINDOW))
    for each in sent[1:]:
        node.receive(encode_ack(each.boot, each.sequence))
    assert list(node.payloads_due(now, 3.3)) == []
    [again] = map(decode_sample, node.payloads_due(now + RESEND_AFTER, 3.3))
    assert (again.sequence, again.age_s, again.simulated) == (0, 3600 + RESEND_AFTER.seconds, True)


def test_history_moves_by_whole_days_with_three_weeks_ahead():
    block = ReadingBatch.from_rows(Place("roof"), 3600, steady(at("2015-01-01T05:00"), 2400, CLEAN_AIR))
    [shifted] = shifted_to([block], START)
    assert (shifted.starts[0] - block.starts[0]) % DAY == timedelta(0)
    assert 21 * DAY <= shifted.starts[-1] - START <= 22 * DAY


def test_the_link_to_a_real_device_is_not_replaced(tmp_path):
    (link := tmp_path / "radio").symlink_to(os.devnull)
    with pytest.raises(HazecastError, match="exists"):
        VirtualPort(link)
