from collections import Counter

import pytest

from hazecast.errors import HazecastError
from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS, NodeReport
from hazecast_gateway.reports.decode import decode_arrival
from hazecast_gateway.reports.reassembly import WholePayload
from hazecast_gateway.xbee.events import Packet
from tests.support.data import NODE
from tests.support.radio import arrival, stamp, waiting


def test_reports_wait_across_restarts_newest_first_and_ids_are_never_reused(reopened):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(2), arrival(3)], stamp())
    with reopened() as outbox:
        first = outbox.newest(10, (), stamp())
        assert [NodeReport.model_validate_json(report).sequence for report in first.values()] == [3, 2, 1]
        assert list(outbox.newest(1, list(first)[:1], stamp())) == list(first)[1:2]
        outbox.remove([*first, "unknown"])
        outbox.put([arrival(4)], stamp())
        assert outbox.waiting == 1
        assert outbox.newest(10, (), stamp()).keys().isdisjoint(first)


def test_a_report_names_its_sample_by_boot_and_sequence_number(reopened):
    with reopened() as outbox:
        outbox.put([arrival(7, boot=48879)], stamp())
        assert [(report["boot"], report["sequence"]) for report in waiting(outbox)] == [(48879, 7)]


def test_a_sample_that_comes_late_is_no_longer_lost(reopened):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(5)], stamp())
        assert outbox.accounts[NODE].lost == 3
        outbox.put([arrival(3), arrival(3)], stamp())
        assert outbox.accounts[NODE].lost == 2


def test_what_cannot_be_decoded_is_kept_and_not_acknowledged(reopened):
    strange = decode_arrival(WholePayload(Packet(NODE, 1, b"412 PPM"), stamp()))
    nameless = arrival(1, address=UNKNOWN_ADDRESS)
    assert strange.acknowledgement is None
    assert nameless.acknowledgement is None
    assert nameless.report.values == {}
    with reopened() as outbox:
        outbox.put([strange], stamp())
        assert bytes.fromhex(waiting(outbox)[0]["payload"]) == b"412 PPM"


def test_past_its_limit_the_oldest_go_and_are_counted(reopened):
    with reopened(limit=3) as outbox:
        outbox.put([arrival(number) for number in range(5)], stamp(), Counter({NODE: 4}))
    with reopened() as outbox:
        assert [report["sequence"] for report in waiting(outbox)] == [4, 3, 2]
        assert outbox.accounts[NODE].received == 9
        assert outbox.accounts[NODE].dropped == 6


def test_two_gateways_cannot_share_an_outbox(reopened):
    with reopened(), pytest.raises(HazecastError, match="Another gateway"):
        reopened()
