"""How retraining `auto` and issuing it grow with the number of stations.

Past the 12 real stations the network is simulated: copies of Beijing's, set side by side.
Usage: python benchmarks/scaling.py BEIJING_FOLDER [STATIONS...]
"""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import command, environment, imported_panel, print_header, print_row

from hazecast.geo.station import Place
from hazecast.measurements.quantities import AMBIENT
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.settings.model import Settings
from hazecast.times import HOUR, hours_between
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Panel
from hazecast_forecaster.inference.issue import Issuer
from hazecast_ingest.files.importer import Importer
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_store.connect import open_database
from hazecast_store.tables import model_versions

# Above this many stations, the last trained version only issues.
MAX_TRAINED_STATIONS = 120
# Each measurement takes a new origin, since a run is issued once.
_HOURS_BACK = iter(range(48, 0, -1))


def add_copies(settings: Settings, panel: Panel, numbers: range) -> None:
    starts = hours_between(panel.start, panel.end)
    with closing(open_database(settings)) as database:
        with database.write() as connection:
            importer = Importer(connection, "copies", panel.end)
            for number in numbers:
                copy, station = divmod(number, len(panel.station_ids))
                latitude, longitude = panel.coordinates[station] + np.multiply(divmod(copy, 10), 0.6)
                cells = np.where(
                    np.isnan(panel.values[station]), None, panel.values[station].astype(float)
                ).T.tolist()
                place = Place(f"copy-{number}", None, latitude, longitude)
                columns = dict(zip(AMBIENT, cells, strict=True))
                importer.add_batches(
                    [ReadingBatch(place, 3600, starts, columns, range(len(starts)), simulated=True)]
                )
        refresh_hours(database, settings, panel.end)


def retrain(home: Path) -> tuple[float, float]:
    """Seconds and peak GB."""
    start_s = time.perf_counter()
    process = subprocess.Popen(command("train", "--model", "auto"), env=environment(home), stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("Training failed")
    return time.perf_counter() - start_s, usage.ru_maxrss / 1e6


def issue_s(settings: Settings, panel: Panel) -> dict[str, float]:
    """An hour's work for a running service: persistence alone, then persistence and auto."""
    seconds = {}
    with closing(open_database(settings)) as database:
        with database.read() as connection:
            auto = model_versions.served(connection)["auto"]
        for label, version in (("persistence", auto._replace(version=0)), ("auto", auto)):
            with database.write() as connection:
                model_versions.serve(connection, "hazenet", auto._replace(version=0))
                model_versions.serve(connection, "auto", version)
            now = [panel.end]
            issuer = Issuer(database, settings, lambda now=now: now[0])
            for _ in range(2):  # the first loads the models
                now[0], start_s = panel.end - (next(_HOURS_BACK) - 0.1) * HOUR, time.perf_counter()
                issued = [run.model for run in issuer.issue_due()]
                seconds[label] = time.perf_counter() - start_s
            if label not in issued:
                sys.exit(f"{label} was not issued")
    return seconds


def main(beijing: str, *counts: str) -> None:
    print_header(
        "Stations", "Retraining, s", "Retraining, GB", "Issuing persistence, s", "Issuing it and auto, s"
    )
    with TemporaryDirectory() as folder:
        home = Path(folder)
        panel, stations = imported_panel(Path(beijing), home), 12
        for count in map(int, counts or (12, 120, 1000)):
            trains = count <= MAX_TRAINED_STATIONS
            add_copies(
                Settings(home=home),
                panel if trains else panel.window(panel.end, CONTEXT_HOURS + 48),
                range(stations, count),
            )
            training = [f"{each:.1f}" for each in retrain(home)] if trains else ["-", "-"]
            print_row(
                [count, *training, *(f"{each:.1f}" for each in issue_s(Settings(home=home), panel).values())]
            )
            stations = count


if __name__ == "__main__":
    main(*sys.argv[1:])
