"""Measure the error of a low-cost sensor's PM2.5 after `hazecast node calibrate`.

The correction is fitted on the first half of the Kampala co-location, and scored against the reference
monitor on the second half. The baseline is the same sensor without the correction.
"""

import csv
import json
from pathlib import Path

import numpy as np

from common.options import new_parser
from common.processes import run_hazecast, scratch_folder
from common.tables import print_header, print_row
from hazecast.measurements.calibration import Correction
from hazecast_ingest.calibration.epa_targets import Agreement

LAYOUTS = Path(__file__).parent / "common" / "kampala_layouts.toml"
STATIONS = ("sensor", "reference")


def run_in_kampala(home, *arguments):
    """Run a command with Kampala's time zone, and return its output."""
    return run_hazecast(home, *arguments, timezone="Africa/Kampala")


def exported_pairs(home):
    """Return the sensor's PM2.5 and the reference's by hour, in order, as `hazecast export` gives them."""
    file = home / "hours.csv"
    run_in_kampala(home, "export", "--out", file)
    pm25_by_station = {station: {} for station in STATIONS}
    with file.open(encoding="utf-8-sig", newline="") as stream:
        for row in csv.DictReader(stream):
            if row["quantity"] == "pm25" and row["value"]:
                pm25_by_station[row["station"]][row["start"]] = float(row["value"])
    sensor, reference = pm25_by_station["sensor"], pm25_by_station["reference"]
    return {hour: (sensor[hour], reference[hour]) for hour in sorted(sensor.keys() & reference.keys())}


def calibrate(home, until, plot):
    """Fit a correction on the hours before `until`, apply it, and return what the command reports."""
    options = ["--reference", "reference", "--to", until, "--plot", plot, "--apply", "--json"]
    return json.loads(run_in_kampala(home, "node", "calibrate", "sensor", *options))


def print_agreement(label, pairs, hours):
    """Print how well the sensor agrees with the reference in some hours."""
    sensor, reference = np.array([pairs[hour] for hour in hours]).T
    agreement = Agreement.of(sensor, reference)
    figures = (agreement.rmse, agreement.r2, agreement.slope, agreement.intercept)
    print_row([label, len(hours), *(f"{figure:.2f}" for figure in figures)])


def main():
    """Import both instruments, calibrate the sensor, and compare its errors before and after."""
    parser = new_parser(__doc__)
    parser.add_argument("colocation", type=Path, help="the folder of the Kampala co-location")
    parser.add_argument("--plot", type=Path, help="a PNG file for the plot of the fit")
    options = parser.parse_args()

    with scratch_folder() as home:
        for station in STATIONS:
            files = options.colocation.glob(f"kampala_{station}*")
            run_in_kampala(home, "import", *files, "--layout", LAYOUTS, "--station", station)
        raw = exported_pairs(home)
        test_hours = list(raw)[len(raw) // 2 :]
        fit = calibrate(home, until=test_hours[0], plot=options.plot or home / "fit.png")
        calibrated = exported_pairs(home)

    print(f"{len(raw)} paired hours. Fitted on {fit['hours']}: {Correction(**fit['correction'])}")
    print_header(f"From {test_hours[0]}", "Hours", "RMSE", "R²", "Slope", "Intercept")
    print_agreement("raw", raw, test_hours)
    print_agreement("calibrated", calibrated, test_hours)


if __name__ == "__main__":
    main()
