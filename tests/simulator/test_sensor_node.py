from datetime import timedelta

from hazecast.measurements.hourly_mean import Reading, average_hour
from hazecast.payloads.native import ACK_WINDOW, decode_sample, encode_ack
from hazecast.times import HOUR
from hazecast_simulator.sensor_node import RESEND_AFTER, SimulatedNode, samples_of
from tests.support.data import CLEAN_AIR, NODE, at

START = at("2026-06-01T10:00")


def test_samples_average_back_to_the_hour():
    values = CLEAN_AIR | {"precipitation": 0.1, "wind_direction": 337.5}
    samples = list(samples_of({START: values}, 300, phase=0.9))
    assert all(START <= moment < START + HOUR for moment, _ in samples)
    assert average_hour([Reading(1, moment, 300, sampled) for moment, sampled in samples]).values == values


def test_a_node_repeats_samples_until_they_are_acknowledged_and_keeps_to_its_window():
    node = SimulatedNode(NODE, 60, [(START + timedelta(minutes=n), {"pm25": n}) for n in range(100)])
    now = START + HOUR
    sent = [decode_sample(payload) for payload in node.payloads_due(now, 3.3)]
    assert [sample.sequence for sample in sent] == list(range(ACK_WINDOW))
    for sample in sent[1:]:
        node.receive(encode_ack(sample.boot, sample.sequence))
    assert list(node.payloads_due(now, 3.3)) == []
    [again] = map(decode_sample, node.payloads_due(now + RESEND_AFTER, 3.3))
    assert again.sequence == 0
    assert again.age_s == 3600 + RESEND_AFTER.seconds
    assert again.simulated
