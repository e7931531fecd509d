"""Indices against those that the authorities published beside the same concentrations."""

import csv
import io
from datetime import UTC, datetime
from decimal import ROUND_DOWN, Decimal

import pytest

from hazecast.aqi import STANDARDS
from hazecast.aqi.united_states import nowcast
from hazecast.measurements.units import conversion
from hazecast.times import HOUR, hours_between
from tests.support.data import read_csv

NAMES = {"HJ633-2012": "cn-2012", "HJ633-2026": "cn-2026", "US-EPA-2024": "us-2024"}
CNEMC_POLLUTANTS = ("PM2.5", "PM10", "SO2", "NO2", "CO", "O3")
US_UNITS = {"o3": "ppm", "co": "ppm", "so2": "ppb"}


@pytest.fixture
def published(real_data):
    return real_data / "published-aqi"


@pytest.fixture
def computed(hazecast, tmp_path):
    """The rows that `hazecast aqi` prints for a file, or for rows of our own."""

    def run(rows, *options):
        path = rows
        if isinstance(rows, list):
            path = tmp_path / "rows.csv"
            with path.open("w", newline="") as stream:
                writer = csv.DictWriter(stream, rows[0].keys())
                writer.writeheader()
                writer.writerows(rows)
        return list(csv.DictReader(io.StringIO(hazecast("aqi", path, "--standard", *options).out)))

    return run


def test_all_of_china_on_new_years_day_2017(published, computed):
    # The file has a line for each hour and quantity, and a column for each station.
    lines = {(row["hour"], row["type"]): row for row in read_csv(published / "china_sites_20170101.csv.gz")}
    rows = []
    for (hour, kind), line in lines.items():
        if kind != "AQI":
            continue
        for station, aqi in line.items():
            if aqi and station not in ("date", "hour", "type"):
                concentrations = {name: lines[hour, name][station] for name in CNEMC_POLLUTANTS}
                rows.append({"official": aqi, **concentrations})
    results = [row for row in computed(rows, "cn-2012") if row["aqi"]]
    misses = [row for row in results if row["aqi"] != row["official"]]
    assert (len(results), len(misses)) == (25_736, 2)
    assert all(float(row["SO2"]) > 800 for row in misses)  # CNEMC left SO2 out, against the standard


def test_shenyang_in_2020(published, computed):
    rows = computed(published / "cnemc_stations_shenyang_202004.csv", "cn-2012", "--language", "zh")
    rows = [row for row in rows if row["AQI_input"] != "NaN"]
    assert len(rows) == 1084
    assert [(row["aqi"], row["category"]) for row in rows] == [
        (row["AQI_input"], row["Level"]) for row in rows
    ]


def test_the_change_of_edition(published, computed):
    old = computed(published / "cnemc_hourly_2026.csv", "cn-2012")
    new = computed(published / "cnemc_hourly_2026.csv", "cn-2026")
    before = [row for row in old if row["timepoint"] == "2026-03-01T0000" and row["aqi_input"].isdigit()]
    assert [row["aqi"] == row["aqi_input"] for row in before] == [True] * 25
    after = [row for row in new if row["timepoint"] > "2026-03-01T0000"]
    assert all(row["aqi"] == "" for row in after if row["aqi_input"] == "NA")
    numbered = [row for row in after if row["aqi_input"] != "NA"]
    misses = [row for row in numbered if row["aqi"] != row["aqi_input"]]
    assert (len(numbered), len(misses)) == (135, 4)
    assert all(row["aqi"] == "" and row["pm10"] == "NA" for row in misses)  # we follow the text, and withhold


def test_tianjin_days(published, computed):
    rows = computed(published / "aqistudy_daily_tianjin.csv", "cn-2012", "--daily")
    rows = [row for row in rows if row["time_point"][:4] in ("2016", "2018", "2019", "2020")]
    rows = [row for row in rows if row["quality"] != "无"]  # nine days without a published index
    assert len(rows) > 1200
    assert [row["aqi"] for row in rows] == [row["aqi_input"] for row in rows]


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("co_nyc_2023", "co (ppm)"),
        ("ozone_newyork_2023", "o3 (ppm)"),
        ("pm25_houston_2023_newbreakpoints", "pm25"),
    ],
)
def test_epa_days(published, computed, name, heading):
    source = read_csv(published / f"epa_daily_{name}.csv.gz")
    [value_column] = [column for column in source[0] if "concentration" in column.lower()]
    [aqi_column] = [column for column in source[0] if "AQI" in column]
    days = [{heading: row[value_column], "official": row[aqi_column]} for row in source]
    rows = computed(days, "us-2024", "--daily")
    assert [row["aqi"] for row in rows] == [day["official"] for day in days]


def test_airnow_nowcast(published):
    rows_by_hour = {}
    for row in read_csv(published / "airnow_nowcast_chennai_2020.csv.gz"):
        hour = datetime(int(row["Year"]), int(row["Month"]), int(row["Day"]), int(row["Hour"]), tzinfo=UTC)
        rows_by_hour[hour] = row
    raw = {hour: Decimal(row["Raw Conc."]) for hour, row in rows_by_hour.items() if row["QC Name"] == "Valid"}
    matches = []
    for hour, row in rows_by_hour.items():
        official = Decimal(row["NowCast Conc."])
        if official >= 0:
            last_12_hours = [raw.get(start) for start in hours_between(hour - 11 * HOUR, hour + HOUR)]
            matches.append(_truncated_nowcast(last_12_hours) == official)
    assert (sum(matches), len(matches)) == (7168, 7195)


def test_worked_examples(published):
    cases = [row for row in read_csv(published / "worked-examples.csv") if row["standard"] in NAMES]
    misses = [case["note"] for case in cases if _answer(case) != _pairs(case["expected"])]
    assert len(cases) == 72
    # Both are CNEMC's practice where it departs from the text of the edition then in force.
    assert [note[:25] for note in misses] == ["one pollutant missing, 10", "DEVIATES from clause 5.3."]


def _pairs(text):
    return dict(pair.split("=") for pair in text.split(";"))


def _truncated_nowcast(hours):
    value = nowcast(hours)
    return None if value is None else value.quantize(Decimal("0.1"), ROUND_DOWN)


def _answer(case):
    """Our result for a worked example, in the form of its column `expected`."""
    given = _pairs(case["inputs"])
    if case["kind"] == "nowcast":
        hours = [None if text == "NA" else Decimal(text) for text in given["pm25_oldest_first"].split()]
        value = _truncated_nowcast(hours)
        return {"nowcast": "NA" if value is None else str(value)}
    index = _index(STANDARDS[NAMES[case["standard"]]], given)
    name = "iaqi" if case["kind"] == "iaqi" else "aqi"
    answer = {name: str(index.aqi or "NA")}
    if "primary" in case["expected"]:
        answer["primary"] = "+".join(sorted(index.primary)) or "none"
    return answer


def _index(standard, given):
    """`given` has texts by keys such as `o3_8h`. "/" is not monitored, and "NA" is missing."""
    inputs = {}
    for key, text in given.items():
        if text == "/":
            continue
        pollutant, period = key.split("_")
        means = inputs.setdefault(pollutant, {})
        if text == "NA":
            continue
        means[period] = Decimal(text)
        if standard.name == "us-2024" and pollutant in US_UNITS:
            means[period] = conversion(pollutant, US_UNITS[pollutant]).apply(means[period])
    is_daily = any(not key.endswith("_1h") for key in given)
    return standard.index(inputs, monitored=inputs.keys(), daily=is_daily)
