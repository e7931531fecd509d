import json

import pytest
from pydantic import ValidationError

from hazecast.protocol.mqtt_messages import GatewayStatus, NodeReport
from hazecast.protocol.topics import TopicParts, split_topic, topic

REPORT = {
    "id": "a-1",
    "node": "0013A20041AEB54E",
    "observed_at": "2026-06-01T02:00:00Z",
    "values": {"pm25": 1.5},
}


def test_a_topic_names_its_gateway_and_kind():
    assert topic("roof", "reports") == "hazecast/v1/roof/reports"
    assert split_topic("hazecast/v1/roof/reports") == TopicParts(gateway_id="roof", kind="reports")


def test_defaults_are_left_out_of_a_message():
    assert GatewayStatus(online=False).to_json() == '{"online":false}'


def test_unknown_fields_are_ignored_and_an_address_is_made_upper_case():
    report = NodeReport.model_validate(REPORT | {"node": REPORT["node"].lower(), "newer_field": 1})
    assert json.loads(report.to_json()) == REPORT


@pytest.mark.parametrize(
    "change",
    [
        {"id": "with space"},
        {"node": "1234"},
        {"observed_at": "2026-06-01T02:00:00"},
        {"values": {"pm25": "1.5"}},
        {"values": {"pm25": float("nan")}},
        {"error": "two\nlines"},
    ],
)
def test_a_bad_field_is_refused(change):
    [field] = change
    with pytest.raises(ValidationError, match=field):
        NodeReport.model_validate(REPORT | change)
