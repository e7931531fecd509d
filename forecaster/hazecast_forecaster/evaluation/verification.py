"""Scoring the runs that were really issued, as their hours are observed."""

from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

import numpy as np

from hazecast.forecast.score_sums import LEAD_GROUPS, ScoreSums
from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast.geo.station import CITY_KEY
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import HOUR, hour_start
from hazecast_forecaster.data.load import load_panel
from hazecast_forecaster.data.panel import CONTEXT_HOURS
from hazecast_forecaster.scoring.metrics import Scorer
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import stations
from hazecast_store.tables import forecast_scores, forecasts

# Late readings get this long to arrive. Each later stage scores the whole run again, and takes in later ones.
SCORED_AFTER = HOUR
RUNS_PER_CALL = 100
_STAGES = [last for _, last in LEAD_GROUPS]


def verify_due(database: Database, zone: ZoneInfo, now: datetime) -> int:
    """Returns how many runs it scored."""
    until = hour_start(now, zone) - SCORED_AFTER
    with database.read() as connection:
        due = dict(forecast_scores.due(connection, _STAGES, until, RUNS_PER_CALL))
        known = stations.list_all(connection) if due else []
        tallies = {}
        # Runs from the same week share one load of the observations.
        for _, group in groupby(due.items(), key=lambda each: (until - each[1].origin).days // 7):
            runs = dict(group)
            first, last = min(run.origin for run in runs.values()), max(run.origin for run in runs.values())
            end = min(last + (HORIZON_HOURS + 7) * HOUR, until)
            observer = Scorer(load_panel(connection, known, first - CONTEXT_HOURS * HOUR, end, zone))
            for key, run in runs.items():
                leads = max(stage for stage in _STAGES if run.origin + stage * HOUR <= until)
                tallies[key] = (
                    leads,
                    _tally(connection, observer, [each.key for each in known], key, run.origin, leads),
                )
    if tallies:
        with database.write(lock="forecasts") as connection:
            for key, (leads, tally) in tallies.items():
                forecast_scores.save(connection, key, leads, tally)
    return len(tallies)


def _tally(
    connection: Connection,
    observer: Scorer,
    station_keys: list[int],
    run_key: int,
    origin: datetime,
    leads: int,
) -> ScoreSums:
    shape = (len(station_keys), len(POLLUTANTS))
    quantiles, made_by = (
        np.full((*shape, HORIZON_HOURS, len(QUANTILE_LEVELS)), np.nan, np.float32),
        np.full(shape, None),
    )
    position = {key: index for index, key in enumerate(station_keys)}
    for row in forecasts.of_run(connection, run_key, station_keys):
        at = position[row.station_key], POLLUTANTS.index(row.quantity)
        quantiles[at], made_by[at] = np.frombuffer(row.quantiles, "<f4").reshape(HORIZON_HOURS, -1), row.model
    outlooks = forecasts.outlooks_of(connection, run_key, [*station_keys, CITY_KEY])
    station_days = [outlooks[key].days if key in outlooks else [] for key in station_keys]
    return observer.score(origin, quantiles, made_by, station_days, outlooks[CITY_KEY].days, leads)
