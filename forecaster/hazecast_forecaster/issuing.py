"""Deciding which forecasts are due, and writing them to the store."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from hazecast.quantities import POLLUTANTS
from hazecast.times import HOUR, Clock, hour_start
from hazecast_forecaster.cascade import Outlook, forecast
from hazecast_forecaster.contract import CONTEXT_HOURS, Predictor, unpack
from hazecast_forecaster.models import BASELINE, MODELS
from hazecast_forecaster.panel import Panel, hours_since_valid, load_panel
from hazecast_store import forecasts, hourly, model_versions, stations
from hazecast_store.database import Database, StoreUnavailableError
from hazecast_store.forecasts import Forecast, Run
from hazecast_store.model_versions import UNTRAINED, ModelVersion

log = logging.getLogger(__name__)

# Time for the last reports of an hour to arrive before the next forecast starts from it.
SETTLE = timedelta(minutes=1)
# When late data arrives for an origin, as after an outage, it is issued again, but not more often than this.
REISSUE_AFTER = timedelta(minutes=2)


def is_due(wanted: Run, issued: Run | None) -> bool:
    if issued is None or issued.version != wanted.version:
        return True
    return wanted.values_seen != issued.values_seen and wanted.issued_at - issued.issued_at >= REISSUE_AFTER


def preference(name: str, model: ModelVersion | None) -> float:
    """A network is served by default only if it beat persistence, whose skill is 0, on held-out weeks."""
    if name == BASELINE:
        return 0.0
    return -1.0 if model is None or model.skill is None else model.skill


class Issuer:
    def __init__(self, database: Database, zone: ZoneInfo, clock: Clock) -> None:
        self._database, self._zone, self._clock = database, zone, clock
        self._predictors: dict[str, Predictor] = {BASELINE: MODELS[BASELINE].load({})}
        self._loaded: dict[str, ModelVersion] = {}
        self._unusable: set[ModelVersion] = set()

    def issue_due(self) -> list[Run]:
        """Issues what the store lacks for this hour, so a restart repeats nothing."""
        self._load_new_versions()
        now = self._clock()
        origin = hour_start(now - SETTLE, self._zone)
        start = origin - CONTEXT_HOURS * HOUR
        with self._database.read() as connection:
            issued = forecasts.newest_runs(connection, origin)
            values_seen = hourly.count_values(connection, start, origin)
            wanted = [
                Run(
                    origin,
                    name,
                    self._version(name),
                    values_seen,
                    now,
                    preference(name, self._loaded.get(name)),
                )
                for name in self._predictors
            ]
            due = [run for run in wanted if is_due(run, issued.get(run.model))]
            if not due or not (known := stations.every(connection)):
                return []
            recent = load_panel(connection, known, start, origin, self._zone)
        written = []
        for run in due:
            if rows := self._rows(forecast(run.model, self._predictors, recent), recent, known):
                with self._database.write() as connection:
                    run = replace(run, issued_at=self._clock())
                    written += [run] if forecasts.add_run(connection, run, rows) else []
        return written

    def _version(self, name: str) -> int:
        return self._loaded[name].version if name in self._loaded else UNTRAINED

    def _load_new_versions(self) -> None:
        with self._database.read() as connection:
            newest_first = model_versions.every(connection)[::-1]
        for model in newest_first:
            name = model.name
            if name not in MODELS or model in self._unusable or model.version <= self._version(name):
                continue
            try:
                with self._database.read() as connection:
                    packed = model_versions.parameters(connection, model)
                self._predictors[name], self._loaded[name] = MODELS[name].load(unpack(packed)), model
            except StoreUnavailableError:
                raise
            except Exception:  # one damaged model must not stop the others
                log.exception(
                    "Cannot load %s version %d. `hazecast train` makes a new one.", name, model.version
                )
                self._unusable.add(model)

    def _rows(self, outlook: Outlook, recent: Panel, known: list[stations.Station]) -> list[Forecast]:
        age_hours = hours_since_valid(recent.pollutants)[:, -1]
        rows = []
        for at in map(tuple, np.argwhere(outlook.made_by)):
            name, quantiles = outlook.made_by[at], outlook.quantiles[at].astype("<f4").tobytes()
            until: datetime | None = (
                recent.end - int(age_hours[at]) * HOUR if np.isfinite(age_hours[at]) else None
            )
            series = (known[at[0]].key, POLLUTANTS[at[1]])
            rows.append(Forecast(*series, name, self._version(name), outlook.reasons[at], until, quantiles))
        return rows
