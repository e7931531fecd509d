from hazecast.health.report_counts import count_reports
from hazecast.protocol.mqtt_messages import NodeStatus


def test_the_counts_of_several_gateways_add_up():
    first = NodeStatus(received=10, lost=2, duplicates=1, waiting=3)
    second = NodeStatus(received=5, lost=None, dropped=4)
    assert count_reports([first, second], stored=6, undecodable=1).model_dump() == {
        "received": 15,
        "lost_on_air": 2,
        "duplicate": 1,
        "waiting": 3,
        "dropped": 4,
        "undecodable": 1,
        "stored": 6,
    }


def test_a_count_that_no_gateway_keeps_is_missing_and_not_zero():
    assert count_reports([], stored=6, undecodable=0).received is None
    assert count_reports([NodeStatus(received=6)], stored=6, undecodable=0).lost_on_air is None
