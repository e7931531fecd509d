"""Measure how the cost of retraining `auto`, and of issuing its forecast, grows with the number of stations.

Retraining is the real command, on three years of data in SQLite. Issuing is one hour's work of a running
service, and its baseline is issuing persistence alone. Beyond Beijing's 12 stations the network is
simulated, by copies of them set side by side.
"""

import sys
import time
from contextlib import closing

import numpy as np

from common.options import add_beijing, add_steps, new_parser
from common.panels import stored_panel
from common.processes import measure_hazecast, run_hazecast, scratch_folder
from common.tables import print_header, print_row
from hazecast.geo.station import Place
from hazecast.measurements.quantities import AMBIENT
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.settings.definitions import Settings
from hazecast.times import HOUR, hours_between
from hazecast_forecaster.data.panel import CONTEXT_HOURS
from hazecast_forecaster.inference.issue_forecasts import Issuer
from hazecast_ingest.files.importer import Importer
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_store.connect import open_database
from hazecast_store.tables import model_versions

# With more stations than this nothing is trained, and the last trained version issues.
MAX_TRAINED_STATIONS = 120
COPIES_IN_A_ROW = 10
COPY_SPACING_DEGREES = 0.6
# Forecasts are issued in the last hours of the data.
ISSUING_HOURS = 48
# No model has this version, so a model that is set to it is not issued.
NO_VERSION = 0


class SteppedClock:
    """A clock that is moved on by an hour for each measurement, since an origin is issued only once."""

    def __init__(self, data_end):
        self._now = data_end - (ISSUING_HOURS + 1) * HOUR + 0.1 * HOUR

    def __call__(self):
        """Return the time, which is six minutes past an hour."""
        return self._now

    def step(self):
        """Move to the next hour."""
        self._now += HOUR


def copied_station(panel, number):
    """Make the readings of a station that repeats a real one, some way off on a grid of copies."""
    copy, station = divmod(number, len(panel.station_ids))
    row, column = divmod(copy, COPIES_IN_A_ROW)
    latitude, longitude = panel.coordinates[station]
    place = Place(
        f"copy-{number}",
        latitude=latitude + row * COPY_SPACING_DEGREES,
        longitude=longitude + column * COPY_SPACING_DEGREES,
    )
    values = panel.values[station]
    series = np.where(np.isnan(values), None, values.astype(float)).T.tolist()
    columns = dict(zip(AMBIENT, series, strict=True))
    starts = hours_between(panel.start, panel.end)
    return ReadingBatch(place, HOUR.seconds, starts, columns, range(len(starts)), simulated=True)


def add_copies(settings, panel, numbers):
    """Store the copied stations with these numbers, and derive their hourly values."""
    with closing(open_database(settings)) as database:
        with database.write() as connection:
            importer = Importer(connection, "copies", panel.end)
            for number in numbers:
                importer.add_batches([copied_station(panel, number)])
        refresh_hours(database, settings, panel.end)


def time_issuing(database, settings, clock, model):
    """Issue for two hours, and return the seconds of the second, when the models are already loaded."""
    issuer = Issuer(database, settings, clock)
    clock.step()
    issuer.issue_due()
    clock.step()
    start_s = time.perf_counter()
    issued_models = [run.model for run in issuer.issue_due()]
    seconds = time.perf_counter() - start_s
    if model not in issued_models:
        sys.exit(f"{model} was not issued")
    return seconds


def issuing_times_s(settings, clock):
    """Time the issuing of persistence alone, and then of persistence and `auto`."""
    with closing(open_database(settings)) as database:
        with database.write() as connection:
            served_auto = model_versions.served(connection)["auto"]
            not_served = served_auto._replace(version=NO_VERSION)
            # Training `auto` also stores its network as a model of its own, which is not to be timed.
            model_versions.serve(connection, "hazenet", not_served)
            model_versions.serve(connection, "auto", not_served)
        persistence_s = time_issuing(database, settings, clock, "persistence")
        with database.write() as connection:
            model_versions.serve(connection, "auto", served_auto)
        return persistence_s, time_issuing(database, settings, clock, "auto")


def measure(home, station_counts, steps):
    """Grow the stored city to each number of stations in turn, and print a row for it."""
    settings = Settings(home=home)
    beijing = stored_panel(home)
    clock = SteppedClock(beijing.end)
    stored_count = len(beijing.station_ids)
    for station_count in station_counts:
        new_numbers = range(stored_count, station_count)
        if station_count <= MAX_TRAINED_STATIONS:
            add_copies(settings, beijing, new_numbers)
            train = ["train", "--model", "auto"]
            cost = measure_hazecast(home, *train, stdout=sys.stderr, training_steps=str(steps))
            training_cells = [f"{cost.wall_s:.1f}", f"{cost.peak_kib / 1e6:.1f}"]
        else:
            add_copies(settings, beijing.window(beijing.end, CONTEXT_HOURS + ISSUING_HOURS), new_numbers)
            training_cells = ["-", "-"]
        issuing_cells = [f"{seconds:.1f}" for seconds in issuing_times_s(settings, clock)]
        print_row([station_count, *training_cells, *issuing_cells])
        stored_count = station_count


def main():
    """Import Beijing into a scratch home, and measure each size."""
    parser = new_parser(__doc__)
    add_beijing(parser)
    parser.add_argument(
        "stations", nargs="*", type=int, default=[12, 120, 1000], help="rising sizes (default 12 120 1000)"
    )
    add_steps(parser)
    options = parser.parse_args()
    print_header(
        "Stations", "Retraining, s", "Retraining, GB", "Issuing persistence, s", "Issuing it and auto, s"
    )
    with scratch_folder() as home:
        run_hazecast(home, "import", options.beijing, quality_checks="false")
        measure(home, options.stations, options.steps)


if __name__ == "__main__":
    main()
