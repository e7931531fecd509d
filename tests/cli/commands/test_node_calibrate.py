"""`node calibrate` and `node calibrations`, from the stored hours to the calibrated ones."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from hazecast.times import HOUR
from tests.support.colocation import HOURS, NOISE, TRUTH
from tests.support.data import NODE, at, deliver, exported, listed, report, store_hours

SHARED_HOURS = HOURS[:100]
KAMPALA_LAYOUTS = Path(__file__).parents[3] / "benchmarks" / "common" / "kampala_layouts.toml"


@pytest.fixture(autouse=True)
def plots_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reference_station(database):
    store_hours(database, {"reference": {hour: {"pm25": TRUTH[hour]} for hour in SHARED_HOURS}})


def test_a_calibration_is_dated_reversible_and_stays_with_its_node(
    any_database, database, reference_station, hazecast, tmp_path
):
    def ratios_to_truth():
        rows = [row for row in exported(hazecast, tmp_path) if row["station"] == "pole"]
        return [(round(float(row["value"]) / TRUTH[at(row["start"])], 3), row["flags"]) for row in rows]

    spare = "0013A20041000002"
    hazecast("station", "add", "pole")
    hazecast("node", "place", NODE, "pole", "--since", HOURS[96].isoformat())
    for node in (NODE, spare):
        reports = [
            report(hour, {"pm25": 2 * TRUTH[hour]}, node=node, interval_s=3600) for hour in SHARED_HOURS
        ]
        deliver(database, reports)
    readings_before = exported(hazecast, tmp_path, "--raw")

    calibrate = ("node", "calibrate", NODE, "--reference", "reference")
    assert re.search(r"slope +1 ± 0.35 +2.00 MISSED +1.00 met", hazecast(*calibrate).out)
    assert (tmp_path / f"calibration-{NODE}-pm25.png").read_bytes().startswith(b"\x89PNG")
    assert ratios_to_truth() == [(2, "raw")] * 4

    hazecast(*calibrate, "--apply", "--since", HOURS[97].isoformat())
    hazecast("node", "swap", NODE, spare, "--since", HOURS[99].isoformat())
    assert ratios_to_truth() == [(2, "raw"), (1, "calibrated"), (1, "calibrated"), (2, "raw")]

    # The spare sends no humidity, so this correction leaves its hour raw.
    hazecast("node", "calibrate", spare, "--form", "epa-extended", "--apply", "--since", "2026-01-01")
    assert listed(hazecast, "node", "calibrations", "--revoke", 1)[1]["revoked_at"]
    assert ratios_to_truth() == [(2, "raw")] * 4
    assert exported(hazecast, tmp_path, "--raw") == readings_before


@pytest.mark.parametrize(
    ("sensor", "doubt"),
    [
        ({hour + HOUR: 2 * TRUTH[hour] for hour in SHARED_HOURS}, "1 h late"),
        ({hour: 50 + NOISE[hour] for hour in SHARED_HOURS}, "too poorly"),
    ],
)
def test_a_doubtful_fit_is_applied_only_by_force(database, reference_station, hazecast, sensor, doubt):
    store_hours(database, {"pole": {hour: {"pm25": value} for hour, value in sensor.items()}}, grade="sensor")
    command = ("node", "calibrate", "POLE", "--reference", "reference", "--apply")
    assert doubt in hazecast(*command, code=1).err.splitlines()[-1]
    assert listed(hazecast, "node", "calibrations") == []
    hazecast(*command, "--force")
    assert [row["node"] for row in listed(hazecast, "node", "calibrations")] == ["import:pole/sensor"]
    assert listed(hazecast, "audit")[0]["action"].startswith("calibrated pm25 of import:pole/sensor from")


@pytest.mark.filterwarnings("error:Glyph")
def test_stations_with_chinese_ids_get_a_plot_each(database, reference_station, hazecast, tmp_path):
    hours = {hour: {"pm25": 2 * TRUTH[hour]} for hour in SHARED_HOURS}
    store_hours(database, {"东四": hours, "天坛": hours}, grade="sensor")
    for station in ("东四", "天坛"):
        hazecast("node", "calibrate", station, "--reference", "reference")
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "calibration-import-东四-sensor-pm25.png",
        "calibration-import-天坛-sensor-pm25.png",
    }


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["reference", "--form", "kohler"], "Import its file with --grade sensor"),
        (["nowhere", "--form", "kohler"], "give an id from `hazecast station list`"),
        ([NODE, "--form", "kohler", "--quantity", "o3"], "kohler is not for o3"),
        ([NODE], "Give --reference"),
        ([NODE, "--reference", "reference", "--quantity", "o3"], "no reference values of o3"),
        ([NODE, "--reference", "reference"], "share 0 valid hours"),
    ],
)
def test_a_mistake_gets_a_remedy(reference_station, hazecast, arguments, reason):
    hazecast("node", "place", NODE, "reference")
    assert reason in hazecast("node", "calibrate", *arguments, "--apply", code=1).err
    assert listed(hazecast, "node", "calibrations") == []


def test_kampala_fitted_on_the_first_half(hazecast, real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("HAZECAST_TIMEZONE", "Africa/Kampala")
    for station in ("sensor", "reference"):
        files = (real_data / "colocation").glob(f"kampala_{station}*")
        hazecast("import", *files, "--layout", KAMPALA_LAYOUTS, "--station", station)
    command = ("node", "calibrate", "sensor", "--reference", "reference", "--to", "2020-08-06")
    result = json.loads(hazecast(*command, "--apply", "--json").out)
    assert (result["correction"]["form"], result["clock_offset_hours"]) == ("line", 0)

    second_half = {"sensor": {}, "reference": {}}
    for row in exported(hazecast, tmp_path):
        if row["quantity"] == "pm25" and row["value"] and row["start"] >= "2020-08-06":
            second_half[row["station"]][row["start"]] = row
    sensor, reference = second_half["sensor"], second_half["reference"]
    assert {row["flags"] for row in sensor.values()} == {"calibrated"}
    shared = sensor.keys() & reference.keys()
    errors = np.array([float(sensor[hour]["value"]) - float(reference[hour]["value"]) for hour in shared])
    # The logger keeps an uneven pace, and only hours that its samples cover for 45 minutes count.
    assert len(errors) == 394
    assert np.sqrt(np.mean(errors**2)) <= 9.5
