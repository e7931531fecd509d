"""A running total of precipitation never passes for the amount of each hour."""

import pytest

from hazecast_ingest.files import measurement_reader
from tests.support.tables import CHINA_HOUR_BEGINNING, timestamp

YEARLY_TOTAL = [310.5] * 4 + [312.0] * 4
DAILY_TOTAL = [0] * 10 + [0.5, 2.5] + [4.0] * 12 + [0.2] * 4


def rain_table(values):
    rows = "".join(f"A,{timestamp(hours=hour)},{value}\n" for hour, value in enumerate(values))
    return "station,time,rain (mm)\n" + rows


@pytest.mark.parametrize("totals", [YEARLY_TOTAL, DAILY_TOTAL, range(20, 60, 2)])
def test_a_total_is_flagged_and_the_option_is_named(hazecast, write, stored, totals):
    assert "--rain total" in hazecast("import", write(rain_table(totals)), *CHINA_HOUR_BEGINNING).out
    assert set(stored().values()) == {""}


@pytest.mark.parametrize(
    "amounts", [[0, 1, 2, 4, 8, 12, 15, 0], [0.1] * 30, [0] * 30, [2, 2, 2, 5, 5, 5, 1, 0]]
)
def test_real_rain_is_kept(read, amounts):
    assert [row.value for row in read(rain_table(amounts))] == amounts


def test_a_total_becomes_amounts_across_chunks_resets_and_gaps(read, monkeypatch):
    monkeypatch.setattr(measurement_reader, "CHUNK_CELLS", 9)
    rows = read(rain_table([510, 510, 511.5, 512, 0.4, "", 3, 3.2]), rain="total")
    assert [(row.start, row.value) for row in rows] == [
        ("01 01:00", 0),
        ("01 02:00", 1.5),
        ("01 03:00", 0.5),
        ("01 04:00", 0.4),
        ("01 07:00", 0.2),
    ]


def test_the_user_can_vouch_for_the_amounts(read):
    assert [row.value for row in read(rain_table(YEARLY_TOTAL), rain="amount")] == YEARLY_TOTAL
