from hazecast_gateway.reports.decode import decode_arrival
from hazecast_gateway.reports.reassembly import WholePayload
from hazecast_gateway.xbee.events import Packet
from tests.support.data import NODE
from tests.support.radio import arrival, stamp


def test_a_copy_is_dropped_and_counted_even_after_a_restart(reopened):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(1, now=stamp(2))], stamp(2))  # the radio's own retry
    with reopened() as outbox:
        outbox.put([arrival(1, age_s=7200, now=stamp(7201))], stamp(7201))  # the node missed the answer
        assert outbox.waiting == 1
        assert outbox.accounts[NODE].received == 3
        assert outbox.accounts[NODE].duplicates == 2


def test_a_restarted_node_and_a_wrapped_count_are_no_copies_and_no_losses(reopened):
    with reopened() as outbox:
        wrapping = [arrival(2**32 - 1), arrival(0), arrival(0), arrival(1)]
        outbox.put([*wrapping, arrival(0, boot=2), arrival(0, boot=2, now=stamp(3600))], stamp())
        assert outbox.waiting == 5
        assert outbox.accounts[NODE].lost == 0


def test_a_retry_of_a_waspmote_or_zcl_frame_is_dropped_but_not_its_number_coming_round(reopened):
    with reopened() as outbox:
        for packet in (
            Packet(NODE, 1, b"<=>\x86\x01#1#a#7#TC:1#"),
            Packet(NODE, 1, b"\x18\x08\x0a\0\0\x29\0\0", 0x402),
        ):
            outbox.put(
                [decode_arrival(WholePayload(packet, stamp(seconds))) for seconds in (0, 1, 300)], stamp()
            )
        assert outbox.waiting == 4
