"""Measure the errors of `auto`, with unchanged settings, on a two-week-old network and on another city.

The young network is Beijing with all but 14 days of its history hidden, from four starts in the year. The
other city is Shenyang in 2015, scored by `hazecast backtest`. The baseline is persistence.
"""

import json
import time
from pathlib import Path

from common.options import add_beijing, add_number, add_steps, new_parser
from common.panels import beijing_time, imported_panel, train_model
from common.processes import run_hazecast, scratch_folder
from common.tables import print_header, print_row
from hazecast.forecast.score_sums import ScoreSums
from hazecast.forecast.scores import scores_of
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import DAY, HOUR
from hazecast_forecaster.evaluation.replay import replay

NETWORK_STARTS = ("2015-04-01", "2015-07-01", "2015-10-01", "2016-01-01")
HISTORY = 14 * DAY
# This holds 14 days of origins, and the days that the last of them forecasts.
TEST_PERIOD = 19 * DAY
ORIGIN_STEP = 7 * HOUR


def score_young_network(beijing, start, origin_count, steps):
    """Train on the 14 days from `start`, forecast through the next 14, and return the sums of errors."""
    first_origin = start + HISTORY
    panel = beijing.window(first_origin + TEST_PERIOD, (HISTORY + TEST_PERIOD) // HOUR)
    predictors = train_model("auto", panel.window(first_origin, HISTORY // HOUR), steps)
    origins = [first_origin + index * ORIGIN_STEP for index in range(origin_count)]
    return ScoreSums.total(run.sums for run in replay("auto", predictors, panel, origins, "cn"))


def print_error_ratios(label, sums):
    """Print each pollutant's MAE on the first day, divided by that of persistence."""
    first_day_scores = [by_band["1-24"] for by_band in scores_of(sums).hourly.values()]
    print_row([label, *(f"{score.mae / score.persistence_mae:.2f}" for score in first_day_scores)])


def print_young_networks(beijing_folder, origin_count, steps):
    """Score the young network from each start, and from all together."""
    beijing = imported_panel(beijing_folder)
    print_header("14 days of history: MAE at 1-24 h over persistence's", *POLLUTANTS)
    total = ScoreSums()
    for start in NETWORK_STARTS:
        sums = score_young_network(beijing, beijing_time(start), origin_count, steps)
        print_error_ratios(f"From {start}", sums)
        total += sums
    print_error_ratios("All four", total)


def print_shenyang(shenyang_folder, last_day, steps, report):
    """Import Shenyang, backtest it from the start of 2015, and print the errors of PM2.5."""
    with scratch_folder() as home:
        run_hazecast(home, "import", shenyang_folder, quality_checks="false")
        period = ["--from", "2015-01-01", "--to", last_day]
        outputs = ["--report", report or home / "report.html", "--json"]
        start_s = time.perf_counter()
        printed = run_hazecast(home, "backtest", *period, *outputs, training_steps=str(steps))
        backtest_s = time.perf_counter() - start_s

    by_band = json.loads(printed)["hourly"]["pm25"]
    print_header("Shenyang 2015: PM2.5 MAE, µg/m³", *(f"{band} h" for band in by_band))
    print_row(["persistence", *(f"{score['persistence_mae']:.2f}" for score in by_band.values())])
    print_row(["auto", *(f"{score['mae']:.2f}" for score in by_band.values())])
    share_inside = by_band["1-24"]["inside_band"]
    print(f"\nIn q10..q90 at 1-24 h: {share_inside:.0%}. The backtest took {backtest_s:.0f} s.")


def main():
    """Run both tests."""
    parser = new_parser(__doc__)
    add_beijing(parser)
    parser.add_argument("shenyang", type=Path, help="the folder of the Shenyang data set")
    parser.add_argument("--report", type=Path, help="an HTML file for the report of Shenyang's backtest")
    parser.add_argument("--to", default="2015-12-28", help="the end of that backtest (default %(default)s)")
    add_number(parser, "--origins", 48, "origins of each young network, at most 48")
    add_steps(parser)
    options = parser.parse_args()
    print_young_networks(options.beijing, options.origins, options.steps)
    print_shenyang(options.shenyang, options.to, options.steps, options.report)


if __name__ == "__main__":
    main()
