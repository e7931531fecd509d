"""Models on a year of Beijing that they have never seen, beside persistence and LightGBM.

Each trains once on March 2013 to February 2015. One that takes future weather is then run without it,
with the observed weather (an upper bound), and with that weather six hours late.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import before, beijing_time, imported_panel, print_header, print_row
from lightgbm_baseline import Baseline

from hazecast.atomic_write import csv_file
from hazecast.forecast.score_sums import ScoreSums
from hazecast.forecast.score_tables import daily_rows
from hazecast.forecast.scores import LEAD_BANDS, Scores, scores_of
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.settings.model import Settings
from hazecast.times import HOUR
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.evaluation.backtest import CSV_HEADER, csv_rows
from hazecast_forecaster.evaluation.replay import fit_predictors, replay
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_forecaster.models.registry import MODELS

ORIGINS = [beijing_time("2015-03-01") + 25 * index * HOUR for index in range(348)]
WEATHER_SHIFTS = {"observed weather (upper bound)": 0, "observed weather 6 h late": 6}


def run_model(name: str, panel: Panel, folder: Path) -> dict[str, Scores]:
    defaults, start_s = Settings(), time.perf_counter()
    predictors = fit_predictors(
        name, before(panel, ORIGINS[0]), TrainingOptions(defaults.training_seed, defaults.training_steps)
    )
    futures = {name: None}
    if MODELS[name].takes_future_weather:
        futures |= {
            f"{name}, {label}": partial(panel.observed_future, shift_hours=hours)
            for label, hours in WEATHER_SHIFTS.items()
        }
    results = {}
    for label, future in futures.items():
        total = ScoreSums()
        with csv_file(folder / f"{label}.csv", CSV_HEADER) as writer:
            for run in replay(name, predictors, panel, ORIGINS, defaults.standard, future):
                total += run.sums
                writer.writerows(csv_rows(panel, run))
        results[label] = scores_of(total)
        print(f"{label}: done after {time.perf_counter() - start_s:.0f} s", flush=True)
    return results


def run_lightgbm(panel: Panel, *, weather: bool) -> list[float]:
    """PM2.5 MAE by band."""
    last_hours = np.array([(origin - panel.start) // HOUR - 1 for origin in ORIGINS])
    baseline = Baseline(panel, weather=weather)
    baseline.fit(np.arange(panel.hours) <= last_hours[0])
    station, hour = (each.ravel() for each in np.meshgrid(np.arange(len(panel.station_ids)), last_hours))
    errors = np.abs(
        baseline.predict(station, hour) - panel.values[station[:, None], hour[:, None] + np.arange(1, 73), 0]
    )
    return [float(np.nanmean(errors[:, first - 1 : last])) for first, last in LEAD_BANDS.values()]


def print_tables(results: dict[str, Scores], lightgbm: dict[str, list[float]]) -> None:
    print_header("PM2.5 MAE, µg/m³", *(f"{band} h" for band in LEAD_BANDS))
    errors = {
        label: [each.mae for each in scores.hourly["pm25"].values()] for label, scores in results.items()
    }
    for label, row in (errors | lightgbm).items():
        print_row([label, *(f"{each:.2f}" for each in row)])
    print_header("MAE at 1-24 h; share in q10..q90 at 1-72 h", *POLLUTANTS)
    for label, scores in results.items():
        inside = {
            name: np.mean([bands[band].inside_band for band in ("1-24", "25-48", "49-72")])
            for name, bands in scores.hourly.items()
        }
        print_row(
            [label, *(f"{scores.hourly[name]['1-24'].mae:.4g}; {inside[name]:.0%}" for name in POLLUTANTS)]
        )
    for label in (label for label in results if label.startswith("auto")):
        rows = [row for row in daily_rows(results[label]) if row.pop("of") == "city"]
        print_header(f"City days: {label}", *list(rows[0])[1:])
        for row in rows:
            print_row(row.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beijing", type=Path)
    parser.add_argument("models", nargs="*", default=["rnn", "stl-convlstm-gru", "auto", "lightgbm"])
    parser.add_argument("--keep", type=Path, help="a folder for each run's forecasts")
    options = parser.parse_args()
    results, lightgbm = {}, {}
    with TemporaryDirectory() as folder:
        panel = imported_panel(options.beijing, Path(folder))
        for name in ("persistence", *options.models):
            if name == "lightgbm":
                lightgbm["LightGBM"] = run_lightgbm(panel, weather=False)
                lightgbm["LightGBM, observed weather (upper bound)"] = run_lightgbm(panel, weather=True)
            else:
                results |= run_model(name, panel, options.keep or Path(folder))
    print_tables(results, lightgbm)


if __name__ == "__main__":
    main()
