"""Indices against those that the authorities published beside the same concentrations."""

import csv
import io
from datetime import datetime
from decimal import ROUND_DOWN, Decimal

import pytest

from hazecast.aqi import STANDARDS
from hazecast.aqi.united_states import nowcast
from hazecast.measurements.units import conversion
from hazecast.times import HOUR
from tests.support.data import read_csv

NAMES = {"HJ633-2012": "cn-2012", "HJ633-2026": "cn-2026", "US-EPA-2024": "us-2024"}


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
            path.write_text("\n".join(",".join(row) for row in [rows[0], *(each.values() for each in rows)]))
        return list(csv.DictReader(io.StringIO(hazecast("aqi", path, "--standard", *options).out)))

    return run


def test_all_of_china_on_new_years_day_2017(published, computed):
    lines = {(row["hour"], row["type"]): row for row in read_csv(published / "china_sites_20170101.csv.gz")}
    rows = [
        {"official": aqi}
        | {name: lines[hour, name][station] for name in ("PM2.5", "PM10", "SO2", "NO2", "CO", "O3")}
        for (hour, kind), line in lines.items()
        if kind == "AQI"
        for station, aqi in list(line.items())[3:]
        if aqi
    ]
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
    old, new = (computed(published / "cnemc_hourly_2026.csv", name) for name in ("cn-2012", "cn-2026"))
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
    source = [list(row.values()) for row in read_csv(published / f"epa_daily_{name}.csv.gz")]
    rows = computed([{heading: row[4], "official": row[6]} for row in source], "us-2024", "--daily")
    assert [row["aqi"] for row in rows] == [row[6] for row in source]


def test_airnow_nowcast(published):
    rows = read_csv(published / "airnow_nowcast_chennai_2020.csv.gz")
    by_hour = {datetime(*(int(row[part]) for part in ("Year", "Month", "Day", "Hour"))): row for row in rows}  # noqa: DTZ001
    raw = {hour: Decimal(row["Raw Conc."]) for hour, row in by_hour.items() if row["QC Name"] == "Valid"}
    matches = []
    for hour, row in by_hour.items():
        ours = nowcast([raw.get(hour - age * HOUR) for age in range(11, -1, -1)])
        if Decimal(row["NowCast Conc."]) >= 0:
            matches.append(
                ours is not None
                and ours.quantize(Decimal("0.1"), ROUND_DOWN) == Decimal(row["NowCast Conc."])
            )
    assert (sum(matches), len(matches)) == (7168, 7195)


def test_worked_examples(published):
    cases = [row for row in read_csv(published / "worked-examples.csv") if row["standard"] in NAMES]
    misses = [case["note"] for case in cases if _answer(case) != _pairs(case["expected"])]
    assert len(cases) == 72
    # Both are CNEMC's practice where it departs from the text of the edition then in force.
    assert [note[:25] for note in misses] == ["one pollutant missing, 10", "DEVIATES from clause 5.3."]


def _pairs(text):
    return dict(pair.split("=") for pair in text.split(";"))


def _answer(case):
    standard, given = STANDARDS[NAMES[case["standard"]]], _pairs(case["inputs"])
    if case["kind"] == "nowcast":
        value = nowcast(
            [None if each == "NA" else Decimal(each) for each in given["pm25_oldest_first"].split()]
        )
        return {"nowcast": "NA" if value is None else str(value.quantize(Decimal("0.1"), ROUND_DOWN))}
    inputs, monitored = {}, set()
    for key, text in given.items():
        pollutant, period = key.split("_")
        monitored |= set() if text == "/" else {pollutant}
        if text not in ("NA", "/"):
            unit = (
                {"o3": "ppm", "co": "ppm", "so2": "ppb"}.get(pollutant)
                if standard.name == "us-2024"
                else None
            )
            value = conversion(pollutant, unit).apply(Decimal(text)) if unit else Decimal(text)
            inputs.setdefault(pollutant, {})[period] = value
    index = standard.index(inputs, monitored, daily=any(not key.endswith("_1h") for key in given))
    answer = {"iaqi" if case["kind"] == "iaqi" else "aqi": str(index.aqi or "NA")}
    return answer | (
        {"primary": "+".join(sorted(index.primary)) or "none"} if "primary" in case["expected"] else {}
    )
