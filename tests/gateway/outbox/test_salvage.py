import json
import sqlite3
from contextlib import closing

import pytest

from hazecast_gateway.outbox.queue import Outbox
from tests.support.data import NODE
from tests.support.radio import arrival, stamp, waiting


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
        assert outbox.waiting == saved
        assert outbox.accounts[NODE].dropped == 2000 - saved
        assert f"{2000 - saved} are known to be lost" in outbox.damage
    assert "outbox was damaged" in caplog.text
    assert (tmp_path / "outbox.db.damaged-1").exists()


def test_a_file_that_is_no_outbox_is_put_aside_and_the_gateway_goes_on(reopened, tmp_path):
    (tmp_path / "outbox.db").write_bytes(b"damage" * 1000)
    with reopened() as outbox:
        outbox.put([arrival(1)], stamp())
        assert outbox.waiting == 1
        assert bool(outbox.damage)
    assert (tmp_path / "outbox.db.damaged-1").read_bytes() == b"damage" * 1000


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
        assert [report["id"] for report in json.loads(f"[{','.join(batch.values())}]")] == list(batch)
        outbox.remove(batch)
        assert outbox.waiting == 0
        assert outbox.accounts[NODE].dropped == 200 - len(batch)
        assert len(batch) >= 20
        assert list(outbox.accounts) == [NODE]
        assert "damaged" in outbox.damage


@pytest.mark.parametrize(
    "damage",
    [
        "json = replace(json, '12.0', '72.0')",
        "json = replace(json, '2026-06', '2026-07')",
        "uptime_s = coalesce(uptime_s, 0) + 1000",
    ],
)
@pytest.mark.parametrize("was_sent", [True, False])
def test_a_changed_digit_is_detected_and_counted(reopened, tmp_path, damage, was_sent):
    with reopened() as outbox:
        now = stamp(confirmed=False)
        outbox.put([arrival(1, now=now), arrival(2, now=now)], now)
        if was_sent:
            assert len(waiting(outbox)) == 2
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as file, file:
        file.execute(f"UPDATE reports SET {damage} WHERE position = 1")
    with reopened() as outbox:
        assert [report["sequence"] for report in waiting(outbox)] == [2]
        assert (outbox.waiting, outbox.accounts[NODE].dropped) == (1, 1)
        assert "damaged" in outbox.damage


def test_a_changed_digit_in_the_time_of_a_boot_dates_no_reading(reopened, tmp_path):
    with reopened() as outbox:
        now = stamp(confirmed=False)
        outbox.put([arrival(1, now=now)], now)
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as file, file:
        file.execute("UPDATE boots SET time_s = time_s + 100000")
    with reopened(boot="second") as outbox:
        [report] = waiting(outbox)
    assert "values" not in report
    assert report["untimed"]["values"] == {"pm25": 12.0}


def test_a_damaged_account_is_counted_afresh(reopened, tmp_path):
    with reopened() as outbox:
        outbox.put([arrival(1), arrival(2)], stamp())
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as file, file:
        file.execute("UPDATE accounts SET json = substr(json, 2)")
    with reopened() as outbox:
        assert outbox.waiting == 2
        assert len(waiting(outbox)) == 2
