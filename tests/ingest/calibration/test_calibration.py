import json
import re
from pathlib import Path

import numpy as np
import pytest

from hazecast.measurements.calibration import Correction
from hazecast.times import HOUR
from hazecast_ingest.calibration.clock_offset import clock_offset_hours
from hazecast_ingest.calibration.regression import fit
from tests.support.data import NODE, at, deliver, exported, listed, report, store_hours

START = at("2026-06-01T00:00")
HOURS = [START + index * HOUR for index in range(400)]
GENERATOR = np.random.default_rng(0)
TRUTH = dict(zip(HOURS, GENERATOR.uniform(10, 90, 400).round(1).tolist(), strict=True))
HUMIDITY = dict(zip(HOURS, GENERATOR.uniform(20, 92, 400).round().tolist(), strict=True))
NOISE = dict(zip(HOURS, GENERATOR.normal(0, 2, 400).tolist(), strict=True))


@pytest.mark.parametrize(
    ("sensor", "form"),
    [
        (lambda true, wet: 1.5 * true + 4, "line"),
        (lambda true, wet: 1.5 * true + 0.4 * wet, "line-humidity"),
        (lambda true, wet: true * (1 + 0.3 / 1.65 * wet / (100 - wet)), "kohler"),
    ],
)
def test_humidity_is_used_only_where_it_helps_on_held_out_hours(sensor, form):
    found = fit(
        {hour: sensor(TRUTH[hour], HUMIDITY[hour]) + NOISE[hour] for hour in HOURS}, HUMIDITY, TRUTH, "pm25"
    )
    assert (found.correction.form, found.held_out_rmse[form] < 2.5) == (form, True)


def test_an_hour_in_which_the_reference_failed_decides_neither_the_fit_nor_the_offset():
    raw, reference = {hour: 2 * TRUTH[hour] + NOISE[hour] for hour in HOURS}, TRUTH | {HOURS[9]: 1289}
    found = fit(raw, {}, reference, "pm25")
    assert (found.left_out, found.correction.slope) == ([HOURS[9]], pytest.approx(0.5, abs=0.01))
    assert clock_offset_hours({hour + HOUR: value for hour, value in raw.items()}, reference) == 1


@pytest.mark.parametrize("late", [0, 1, -8])
def test_a_clock_offset_is_found(late):
    assert (
        clock_offset_hours(
            {hour + late * HOUR: 2 * value + NOISE[hour] for hour, value in TRUTH.items()}, TRUTH
        )
        == late
    )


@pytest.mark.parametrize(
    ("form", "raw", "expected"),
    [
        ("epa-2021", 100, 53.84),
        ("epa-extended", 20, 11.92),
        ("epa-extended", 40, 27.64),
        ("epa-extended", 100, 80.04),
        ("epa-extended", 300, 289.526),
        ("kohler", 100, 80.488),
    ],
)
def test_published_corrections_at_half_humidity(form, raw, expected):
    assert Correction(form=form, kappa=0.4).apply(raw, 50) == pytest.approx(expected, abs=1e-3)


def test_a_calibration_is_dated_reversible_and_stays_with_its_node(
    any_database, database, hazecast, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    other, hours = "0013A20041000002", HOURS[:100]
    store_hours(database, {"reference": {hour: {"pm25": TRUTH[hour]} for hour in hours}})
    hazecast("station", "add", "pole")
    hazecast("node", "place", NODE, "pole", "--since", HOURS[96].isoformat())
    deliver(
        database,
        [
            report(hour, {"pm25": 2 * TRUTH[hour]}, node=node, interval_s=3600)
            for hour in hours
            for node in (NODE, other)
        ],
    )
    raw = exported(hazecast, tmp_path, "--raw")

    def ratios():
        rows = [row for row in exported(hazecast, tmp_path) if row["station"] == "pole"]
        return [(round(float(row["value"]) / TRUTH[at(row["start"])], 3), row["flags"]) for row in rows]

    said = hazecast("node", "calibrate", NODE, "--reference", "reference").out
    assert re.search(r"slope +1 ± 0.35 +2.00 MISSED +1.00 met", said)
    assert (ratios(), next(tmp_path.glob("*.png")).read_bytes()[1:4]) == ([(2, "raw")] * 4, b"PNG")
    hazecast(
        "node", "calibrate", NODE, "--reference", "reference", "--apply", "--since", HOURS[97].isoformat()
    )
    hazecast("node", "swap", NODE, other, "--since", HOURS[99].isoformat())
    assert ratios() == [(2, "raw"), (1, "calibrated"), (1, "calibrated"), (2, "raw")]
    hazecast("node", "calibrate", other, "--form", "epa-extended", "--apply", "--since", "2026-01-01")
    assert listed(hazecast, "node", "calibrations", "--revoke", 1)[1]["revoked_at"]
    assert (ratios(), exported(hazecast, tmp_path, "--raw")) == ([(2, "raw")] * 4, raw)  # it has no humidity


def test_kampala_fitted_on_the_first_half(hazecast, real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("HAZECAST_TIMEZONE", "Africa/Kampala")
    layouts = Path(__file__).parents[3] / "benchmarks" / "kampala.toml"
    for name in ("sensor", "reference"):
        hazecast(
            "import",
            *(real_data / "colocation").glob(f"kampala_{name}*"),
            "--layout",
            layouts,
            "--station",
            name,
        )
    command = "node", "calibrate", "sensor", "--reference", "reference", "--plot", tmp_path / "fit.png"
    found = json.loads(hazecast(*command, "--to", "2020-08-06", "--apply", "--json").out)
    assert (found["correction"]["form"], found["clock_offset_hours"]) == ("line", 0)
    rows = [
        row
        for row in exported(hazecast, tmp_path)
        if row["quantity"] == "pm25" and row["value"] and row["start"] >= "2020-08-06"
    ]
    sensor, reference = (
        {row["start"]: float(row["value"]) for row in rows if row["station"] == name}
        for name in ("sensor", "reference")
    )
    assert {row["flags"] for row in rows if row["station"] == "sensor"} == {"calibrated"}
    errors = np.array([sensor[hour] - reference[hour] for hour in sensor.keys() & reference.keys()])
    assert len(errors) > 400
    assert np.sqrt(np.mean(errors**2)) <= 9.5
