"""`auto`, with the same settings, on another city and on a network that is two weeks old.

Usage: python benchmarks/elsewhere.py BEIJING_FOLDER SHENYANG_FOLDER [SHENYANG_REPORT.html]
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import beijing_time, hazecast, imported_panel, print_header, print_row

from hazecast.forecast.score_sums import ScoreSums
from hazecast.forecast.scores import scores_of
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR
from hazecast_forecaster.evaluation.replay import fit_predictors, replay
from hazecast_forecaster.models.base import TrainingOptions

STARTS = ("2015-04-01", "2015-07-01", "2015-10-01", "2016-01-01")


def two_weeks_old(beijing: Path, home: Path) -> None:
    """Nothing before the 14 days exists. It trains once, and forecasts every 7 hours for 14 more days."""
    whole, defaults, all_starts = imported_panel(beijing, home), Settings(), {}
    print_header("14 days of history: MAE at 1-24 h over persistence's", *POLLUTANTS)

    def print_ratios(label: str, tally: ScoreSums) -> None:
        scores = (bands["1-24"] for bands in scores_of(tally).hourly.values())
        print_row([label, *(f"{each.mae / each.persistence_mae:.2f}" for each in scores)])

    for start in STARTS:
        first, total = beijing_time(start) + 14 * DAY, {}
        panel = whole.window(first + 19 * DAY, 33 * 24)
        predictors = fit_predictors(
            "auto",
            panel.window(first, 14 * 24),
            TrainingOptions(defaults.training_seed, defaults.training_steps),
        )
        for _, _, tally in replay("auto", predictors, panel, [first + 7 * n * HOUR for n in range(48)], "cn"):
            total += tally
        all_starts += total
        print_ratios(f"From {start}", total)
    print_ratios("All four", all_starts)


def shenyang(data: Path, home: Path, report: Path) -> None:
    hazecast(home, "import", data, quality_checks="false")
    text, seconds = hazecast(
        home, "backtest", "--from", "2015-01-01", "--to", "2015-12-28", "--report", report, "--json"
    )
    bands = json.loads(text)["hourly"]["pm25"]
    print_header("Shenyang 2015: PM2.5 MAE, µg/m³", *(f"{band} h" for band in bands))
    for label, key in (("persistence", "persistence_mae"), ("auto", "mae")):
        print_row([label, *(f"{each[key]:.2f}" for each in bands.values())])
    print(f"\nIn q10..q90 at 1-24 h: {bands['1-24']['inside_band']:.0%}. The backtest took {seconds:.0f} s.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        two_weeks_old(Path(sys.argv[1]), Path(scratch, "beijing"))
        shenyang(
            Path(sys.argv[2]), Path(scratch, "shenyang"), Path(*sys.argv[3:4] or (scratch, "report.html"))
        )
