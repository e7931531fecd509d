import json
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.errors import HazecastError
from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS, ClockCheck, NodeReport
from hazecast_gateway.clock.server_sync import KNOWN_SERVER_WAIT_S, NEW_SERVER_WAIT_S, ClockWait
from hazecast_gateway.clock.timestamps import Timekeeper
from hazecast_gateway.outbox.queue import Outbox
from hazecast_gateway.reports.decode import SampleNumbering, decode_arrival
from hazecast_gateway.reports.loss_counters import NodeAccount
from hazecast_gateway.reports.reassembly import WholePayload
from hazecast_gateway.uplink.in_flight import MAX_BATCHES, RESEND_AFTER_S, InFlightBatches
from hazecast_gateway.xbee.events import Packet
from tests.support.data import NODE, at
from tests.support.radio import START, arrival, stamp


@pytest.fixture
def reopened(tmp_path):
    return lambda limit=10_000, boot="first": closing(Outbox(tmp_path / "outbox.db", limit, boot))


def waiting(outbox, now=None):
    return [json.loads(each) for each in outbox.newest(10_000, (), now or stamp()).values()]


def test_reports_wait_across_restarts_newest_first_and_ids_are_never_reused(reopened):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(2), arrival(3)], stamp())
    with reopened() as outbox:
        first = outbox.newest(10, (), stamp())
        assert [NodeReport.model_validate_json(each).sequence for each in first.values()] == [3, 2, 1]
        assert list(outbox.newest(1, list(first)[:1], stamp())) == list(first)[1:2]
        outbox.remove([*first, "unknown"])
        outbox.put([arrival(4)], stamp())
        assert outbox.waiting == 1
        assert outbox.newest(10, (), stamp()).keys().isdisjoint(first)


def test_a_copy_is_dropped_and_counted_even_after_a_restart(reopened):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(1, now=stamp(2))], stamp(2))  # the radio's own retry
    with reopened() as outbox:
        outbox.put([arrival(1, age_s=7200, now=stamp(7201))], stamp(7201))  # the node missed the answer
        assert (outbox.waiting, outbox.accounts[NODE][:2]) == (1, (3, 2))


def test_a_restarted_node_and_a_wrapped_count_are_no_copies_and_no_losses(reopened):
    with reopened() as outbox:
        wrapping = [arrival(2**32 - 1), arrival(0), arrival(0), arrival(1)]
        outbox.put([*wrapping, arrival(0, boot=2), arrival(0, boot=2, now=stamp(3600))], stamp())
        assert (outbox.waiting, outbox.accounts[NODE].lost) == (5, 0)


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


@given(st.sets(st.integers(1, 600), min_size=1), st.sampled_from([256, 2**32]))
def test_gaps_are_counted_as_lost(steps, modulus):
    arrived = sorted({*steps, *range(0, 601, 10)})
    account = NodeAccount()
    for number in arrived:
        account = account.after_sequence_number(
            SampleNumbering((modulus - 50 + number) % modulus, modulus, None, "")
        )
    assert account.lost == 601 - len(arrived)


def test_a_sample_that_comes_late_is_no_longer_lost(reopened):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(5)], stamp())
        assert outbox.accounts[NODE].lost == 3
        outbox.put([arrival(3), arrival(3)], stamp())
        assert outbox.accounts[NODE].lost == 2


def test_what_cannot_be_decoded_is_kept_and_not_acknowledged(reopened):
    strange, nameless = (
        decode_arrival(WholePayload(Packet(NODE, 1, b"412 PPM"), stamp())),
        arrival(1, address=UNKNOWN_ADDRESS),
    )
    assert (strange.acknowledgement, nameless.acknowledgement, nameless.report.values) == (None, None, {})
    with reopened() as outbox:
        outbox.put([strange], stamp())
        assert bytes.fromhex(waiting(outbox)[0]["payload"]) == b"412 PPM"


def test_past_its_limit_the_oldest_go_and_are_counted(reopened):
    with reopened(limit=3) as outbox:
        outbox.put([arrival(number) for number in range(5)], stamp(), Counter({NODE: 4}))
    with reopened() as outbox:
        assert [each["sequence"] for each in waiting(outbox)] == [4, 3, 2]
        assert (outbox.accounts[NODE].received, outbox.accounts[NODE].dropped) == (9, 6)


def test_two_gateways_cannot_share_an_outbox(reopened):
    with reopened(), pytest.raises(HazecastError, match="Another gateway"):
        reopened()


def test_a_damaged_page_costs_only_its_own_reports_and_they_are_counted(reopened, tmp_path, caplog):
    path = tmp_path / "outbox.db"
    with reopened() as outbox:
        outbox.put([arrival(number) for number in range(2000)], stamp())
    content = bytearray(path.read_bytes())
    page = content.index(b'"sequence":1000,') // 4096 * 4096
    content[page : page + 4096] = b"\xff" * 4096
    path.write_bytes(content)
    signs_of_life = []
    with closing(Outbox(path, 10_000, "first", lambda: signs_of_life.append(1))) as outbox:
        saved = len(waiting(outbox))
        assert len(signs_of_life) > 10  # or systemd would end a long rescue, at every start
        assert 1950 < saved < 2000
        assert (outbox.waiting, outbox.accounts[NODE].dropped) == (saved, 2000 - saved)
        assert f"{2000 - saved} are known to be lost" in outbox.damage
    assert "outbox was damaged" in caplog.text
    assert (tmp_path / "outbox.db.damaged-1").exists()


def test_a_file_that_is_no_outbox_is_put_aside_and_the_gateway_goes_on(reopened, tmp_path):
    (tmp_path / "outbox.db").write_bytes(b"damage" * 1000)
    with reopened() as outbox:
        outbox.put([arrival(1)], stamp())
        assert (outbox.waiting, bool(outbox.damage)) == (1, True)
    assert (tmp_path / "outbox.db.damaged-1").read_bytes() == b"damage" * 1000


@pytest.mark.parametrize("version", [1, 2])
def test_an_outbox_of_each_format_opens_whole(reopened, tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as old:
        old.executescript((Path(__file__).parents[2] / "formats" / f"outbox-{version}.sql").read_text())
    with reopened() as outbox:
        outbox.put([arrival(2), arrival(3)], stamp())
        assert [each["sequence"] for each in waiting(outbox)] == [3, 2, 1]
        outbox.remove([each["id"] for each in waiting(outbox)])
        assert outbox.waiting == 0


def test_a_newer_format_is_refused(reopened, tmp_path):
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as newer:
        newer.execute("PRAGMA user_version = 99")
    with pytest.raises(HazecastError, match="Upgrade"):
        reopened()


def test_readings_from_before_the_clock_was_set_get_their_true_time_even_after_a_reboot(reopened):
    early = stamp(confirmed=False, at=at("2012-01-01T00:00Z"))
    with reopened() as outbox:
        outbox.put([arrival(1, age_s=30, now=early)], early)
        outbox.note_time(stamp(600, confirmed=False))
    with reopened(boot="second") as outbox:
        assert at(waiting(outbox, stamp(5000))[0]["observed_at"]) == START - timedelta(seconds=30)


def test_a_time_that_was_sent_never_changes_and_one_that_was_never_known_is_no_reading(reopened):
    early = stamp(confirmed=False, at=at("2012-01-01T00:00Z"))
    with reopened(boot="never set") as outbox:
        outbox.put([arrival(1, now=early)], early)
    with reopened() as outbox:
        outbox.put([arrival(2, now=stamp(confirmed=False))], stamp(confirmed=False))
        sent = waiting(outbox)
        assert waiting(outbox, stamp(at=START + timedelta(hours=1))) == sent
    assert ("values" in sent[1], "time is unknown" in sent[1]["error"], sent[1]["untimed"]["values"]) == (
        False,
        True,
        {"pm25": 12},
    )


def test_the_servers_time_counts_only_from_a_prompt_answer_and_until_the_clock_is_set():
    own, uptime = [START + timedelta(minutes=30)], [0.0]
    time = Timekeeper(lambda: own[0], lambda: uptime[0])
    time.finish_check(ClockCheck(sent_at=START, received_at=START))  # not ours
    slow = ClockCheck(sent_at=time.start_check(), received_at=START)
    own[0], uptime[0] = own[0] + timedelta(seconds=60), 60.0
    time.finish_check(slow)
    assert (time.source, time.now().confirmed) == ("own", False)
    time.finish_check(ClockCheck(sent_at=time.start_check(), received_at=START))
    assert (time.source, time.now()) == ("server", (START, 60, True))
    own[0] = START
    assert (time.source, time.now()) == ("own", (START, 60, False))


def test_the_window_is_bounded_and_forgets_what_has_no_receipt():
    window = InFlightBatches()
    for batch in range(MAX_BATCHES):
        window.add([f"{batch}a", f"{batch}b"], now_s=batch)
    window.settle({"1a"}, now_s=4)
    assert not window.has_room
    window.settle({"1b"}, now_s=RESEND_AFTER_S)
    assert (window.has_room, window.ids) == (True, {"2a", "2b", "3a", "3b"})


@pytest.mark.parametrize("confirmed", [True, False])
@pytest.mark.parametrize("byte", [b"\xff", b'"', b"\x01", b"7"])
def test_no_damaged_byte_in_a_row_holds_up_the_others(reopened, tmp_path, byte, confirmed):
    with reopened() as outbox:
        now = stamp(confirmed=confirmed)
        outbox.put([arrival(number, now=now) for number in range(200)], now)
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as file, file:
        for position, text in file.execute("SELECT position, json FROM reports LIMIT 180").fetchall():
            place = position % len(text)
            damaged = text[:place].encode() + byte + text[place + 1 :].encode()
            file.execute("UPDATE reports SET json = CAST(? AS TEXT) WHERE position = ?", (damaged, position))
    with reopened() as outbox:
        batch = outbox.newest(200, (), stamp())
        assert [each["id"] for each in json.loads(f"[{','.join(batch.values())}]")] == list(batch)
        outbox.remove(batch)
        assert (outbox.waiting, outbox.accounts[NODE].dropped) == (0, 200 - len(batch))
        assert (len(batch) >= 20, list(outbox.accounts), "damaged" in outbox.damage) == (True, [NODE], True)


def test_a_damaged_account_is_counted_afresh(reopened, tmp_path):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(2)], stamp())
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as file, file:
        file.execute("UPDATE accounts SET json = substr(json, 2)")
    with reopened() as outbox:
        assert (outbox.waiting, len(waiting(outbox))) == (2, 2)


@pytest.mark.parametrize(
    ("times_s", "least_s", "most_s"),
    [
        ([*range(60, 600, 60), 90_000], 55, 60),
        ([300 * n + f for n in range(1, 4) for f in range(5)], 200, 300),
    ],
)
def test_the_usual_gap_is_the_pause_between_bursts_and_not_one_outage(times_s, least_s, most_s):
    account = NodeAccount()
    for at_s in times_s:
        account = account.after_arrival(at_s, is_copy=False)
    assert least_s <= account.gap_s <= most_s


def test_reports_wait_long_for_a_server_that_has_told_the_time_and_briefly_for_another(tmp_path):
    def after(seconds, *, confirmed=False):
        wait = ClockWait(tmp_path / "marker")
        wait.add_connected_time(seconds, confirmed=confirmed)
        return wait

    assert (after(4).is_over, after(4).is_urgent, after(NEW_SERVER_WAIT_S).is_over) == (False, True, True)
    after(1, confirmed=True)
    assert not after(600).is_over
    after(KNOWN_SERVER_WAIT_S).note_receipt_without_time()
    assert after(NEW_SERVER_WAIT_S).is_over
