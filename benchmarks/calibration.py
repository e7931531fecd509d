"""`node calibrate` on the Kampala co-location: fitted on the first half, and scored on the second.

Usage: python benchmarks/calibration.py COLOCATION_FOLDER [PLOT]
"""

import csv
import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import hazecast, print_header, print_row

from hazecast.measurements.calibration import Correction
from hazecast_ingest.calibration.epa_targets import Agreement

LAYOUTS = Path(__file__).with_name("kampala.toml")


def pairs(run, folder):
    """By hour, the sensor's PM2.5 and the reference's, as `export` gives them."""
    run("export", "--out", folder / "hours.csv")
    with (folder / "hours.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row["quantity"] == "pm25" and row["value"]]
    sensor, reference = (
        {row["start"]: float(row["value"]) for row in rows if row["station"] == name}
        for name in ("sensor", "reference")
    )
    return {hour: (sensor[hour], reference[hour]) for hour in sorted(sensor.keys() & reference.keys())}


def main(colocation, plot=None):
    with TemporaryDirectory() as name:
        folder = Path(name)
        run = partial(hazecast, folder / "home", timezone="Africa/Kampala")
        for station in ("sensor", "reference"):
            files = Path(colocation).glob(f"kampala_{station}*")
            run("import", *files, "--layout", LAYOUTS, "--station", station)
        raw = pairs(run, folder)
        second_half = list(raw)[len(raw) // 2 :]
        options = "--to", second_half[0], "--plot", plot or folder / "fit.png", "--apply", "--json"
        fit = json.loads(run("node", "calibrate", "sensor", "--reference", "reference", *options)[0])
        calibrated = pairs(run, folder)
    print(f"{len(raw)} paired hours. Fitted on {fit['hours']}: {Correction(**fit['correction'])}")
    print_header(f"From {second_half[0]}", "Hours", "RMSE", "R²", "Slope", "Intercept")
    for label, hours in (("raw", raw), ("calibrated", calibrated)):
        values = np.array([hours[hour] for hour in second_half])
        scores = Agreement.of(*values.T)
        cells = scores.rmse, scores.r2, scores.slope, scores.intercept
        print_row([label, len(values), *(f"{cell:.2f}" for cell in cells)])


if __name__ == "__main__":
    main(*sys.argv[1:])
