import json
from decimal import Decimal

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.aqi.gb3095 import percentile
from hazecast.geo.station import Place
from hazecast.times import DAY, HOUR, hours_between
from tests.support.api import Clock, client_for
from tests.support.data import BEIJING, CLEAN_AIR, at, steady, store_hours


@pytest.fixture
def figures(hazecast, tmp_path):
    def make(period):
        hazecast("report", period, "--out", tmp_path / "report.json")
        return json.loads((tmp_path / "report.json").read_text())

    return make


@given(st.lists(st.integers(0, 999), min_size=1), st.sampled_from([90, 95, 98]))
def test_percentiles_are_numpys(values, percent):
    assert float(percentile(sorted(map(Decimal, values)), percent)) == pytest.approx(
        np.percentile(values, percent)
    )


def test_each_day_is_held_against_its_own_limit(database, figures):
    store_hours(database, {"a": steady(at("2026-02-27"), 96, CLEAN_AIR | {"pm25": 70, "no2": 201})})
    [city, station] = figures("2026")["places"]
    pm25 = station["pollutants"]["pm25"]
    assert (pm25["valid_days"], pm25["days_over_limit"], pm25["complete"], pm25["over_annual_limit"]) == (
        4,
        2,
        False,
        None,
    )
    assert (
        station["pollutants"]["no2"]["hours_over_limit"],
        city["id"],
        city["good_days"],
        city["valid_days"],
    ) == (96, None, 0, 4)


def test_a_year_needs_its_days_and_a_day_its_hours(database, figures):
    def has(hour, name):
        local = hour.astimezone(BEIJING)
        return not (name == "no2" and local.month == 4 and local.day <= 4 and local.hour < 5)

    hours = hours_between(at("2025-01-01"), at("2026-01-01"))
    store_hours(
        database,
        {
            "a": {
                hour: {name: value for name, value in (CLEAN_AIR | {"pm25": 36}).items() if has(hour, name)}
                for hour in hours
            }
        },
    )
    station = figures("2025")["places"][1]
    assert {
        name: (each["valid_days"], each["complete"], each["over_annual_limit"])
        for name, each in station["pollutants"].items()
        if name in ("pm25", "no2")
    } == {"pm25": (365, True, True), "no2": (361, False, None)}
    assert (station["good_days"], station["valid_days"]) == (361, 361)


def test_a_day_with_a_change_of_the_clocks(database, figures, monkeypatch):
    monkeypatch.setenv("HAZECAST_TIMEZONE", "America/Denver")
    store_hours(database, {"a": steady(at("2026-03-08T00:00-07:00"), 23, CLEAN_AIR)})
    assert figures("2026-03-08")["places"][1]["pollutants"]["pm25"]["valid_hours_share"] == 1
    [day] = (
        client_for(database, Clock(at("2026-03-09T01:00-06:00")))
        .get("/v1/history?period=day&start=2026-03-08")
        .json()["periods"]
    )
    assert (day["start"], day["end"], at(day["end"]) - at(day["start"])) == (
        "2026-03-08T00:00:00-07:00",
        "2026-03-09T00:00:00-06:00",
        23 * HOUR,
    )


def test_names_stay_text_in_the_page_and_in_the_workbook(database, hazecast, tmp_path):
    name = "=1+1<img src=x onerror=alert(1)>东四"
    store_hours(database, {Place("a", name): steady(at("2026-01-05"), 24, CLEAN_AIR)}, simulated=True)
    client = client_for(database, Clock(at("2026-01-05") + DAY))
    page = client.get("/v1/report?period=2026-01&format=html&lang=zh").text
    assert ("<img" in page, "&lt;img" in page, "模拟数据" in page, "截至目前" in page) == (
        False,
        True,
        True,
        True,
    )
    (tmp_path / "a.xlsx").write_bytes(client.get("/v1/report?format=xlsx").content)
    [row] = [
        row for row in openpyxl.load_workbook(tmp_path / "a.xlsx")["Daily AQI"].rows if row[0].value == name
    ]
    assert (row[0].data_type, row[2].value) == ("s", 20)
    assert "2026-03" in hazecast("report", "2026-13", code=1).err


def test_a_month_without_data_has_no_counts(database, figures):
    store_hours(database, {"a": steady(at("2026-01-05"), 24, CLEAN_AIR)})
    for place in figures("2026-02")["places"]:
        counts = place["good_days"], place["heavy_days"], place["pollutants"]["pm25"]["days_over_limit"]
        assert (place["valid_days"], {*counts, *place["days_by_level"].values()}) == (0, {None})
