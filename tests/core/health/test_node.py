from datetime import timedelta

import pytest

from hazecast.health.node import concerns_of, is_node_online, visiting_order
from tests.support.health import LOW_BATTERY_V, NOW, healthy_node, reports


def concerns(node, *, gateway_online=True, undecodable=False, drifts=False):
    return concerns_of(
        node, LOW_BATTERY_V, gateway_online=gateway_online, undecodable=undecodable, drifts=drifts
    )


@pytest.mark.parametrize(("interval_s", "allowed_s"), [(900, 2700), (1, 300), (None, 3600)])
def test_a_node_is_online_until_it_has_missed_three_reports(interval_s, allowed_s):
    assert is_node_online(NOW, interval_s, NOW + timedelta(seconds=allowed_s))
    assert not is_node_online(NOW, interval_s, NOW + timedelta(seconds=allowed_s + 1))


def test_a_node_that_was_never_heard_is_offline():
    assert not is_node_online(None, 60, NOW)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"online": False}, ["silent"]),
        ({"online": False, "battery_v": 2.5}, ["silent", "low_battery"]),
        ({"flags": {"pm25": "stuck"}}, ["bad_values"]),
        ({"battery_v": 2.89}, ["low_battery"]),
        ({"battery_v": None, "signal_dbm": None}, []),
        ({"signal_dbm": -90}, []),
        ({"signal_dbm": -91}, ["weak_signal"]),
        ({"station": None}, ["not_placed"]),
        ({"reports": reports(received=89, lost=11)}, ["losses"]),
        ({"reports": reports(received=90, lost=10)}, []),
        ({"reports": reports(received=1, lost=5)}, []),
    ],
)
def test_the_reasons_to_visit_a_node(changes, expected):
    assert concerns(healthy_node(**changes)) == expected


def test_a_retired_node_gives_no_concern():
    retired = healthy_node(online=False, station=None, battery_v=2.0, flags={"pm25": "stuck"})
    assert concerns(retired, undecodable=True) == []


def test_silence_is_blamed_on_a_gateway_that_is_down():
    assert concerns(healthy_node(online=False), gateway_online=False) == ["gateway_offline"]


def test_concerns_come_with_the_most_urgent_first():
    node = healthy_node(battery_v=2.5)
    assert concerns(node, undecodable=True, drifts=True) == ["undecodable", "low_battery", "drift"]


def test_nodes_are_visited_by_urgency_and_those_in_maintenance_last():
    in_order = [
        healthy_node(concerns=["silent", "low_battery"]),
        healthy_node(concerns=["silent"]),
        healthy_node(concerns=["drift", "losses", "weak_signal"]),
        healthy_node(),
        healthy_node(concerns=["silent"], in_maintenance=True),
    ]
    backwards = in_order[::-1]
    assert sorted(backwards, key=visiting_order) == in_order
