"""Deciding which forecasts are due, and writing them to the store."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from hazecast.forecast.score_sums import LEAD_GROUPS
from hazecast.forecast.types import SETTLE, Outlook, WeatherUse
from hazecast.geo.station import CITY_KEY, Station
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.settings.model import Settings
from hazecast.times import HOUR, Clock, hour_start
from hazecast_forecaster.data.arrays import hours_since_valid
from hazecast_forecaster.data.load import issued_weather, load_panel
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Array, Panel
from hazecast_forecaster.inference.fallbacks import HourlyForecast
from hazecast_forecaster.inference.model_cache import ServedModels
from hazecast_forecaster.inference.predict import ForecastResult, make_forecast
from hazecast_forecaster.models.registry import AUTO, BASELINE, MODELS
from hazecast_forecaster.postprocess.adaptive_intervals import MEMORY, Adaptation
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import stations
from hazecast_store.tables import forecast_scores, forecasts, hourly_values, weather
from hazecast_store.tables.forecasts import Forecast, Run

log = logging.getLogger(__name__)

# When late data arrives for an origin, as after an outage, it is issued again, but not more often than this.
REISSUE_AFTER = timedelta(minutes=2)


def is_due(wanted: Run, issued: Run | None) -> bool:
    if issued is None or issued.version != wanted.version:
        return True
    return (
        wanted.data_checksum != issued.data_checksum and wanted.issued_at - issued.issued_at >= REISSUE_AFTER
    )


def preference(name: str, skill: float | None) -> float:
    """Without `auto`, the default is the model with the most skill. That of persistence is 0."""
    return {AUTO: 1.0, BASELINE: 0.0}.get(name, -1.0 if skill is None else skill)


class Issuer:
    def __init__(self, database: Database, settings: Settings, clock: Clock) -> None:
        self._database, self._settings, self._clock = database, settings, clock
        self._models = ServedModels(database)
        self._failed: dict[str, datetime] = {}
        self._checksum: tuple[object, int] = (None, 0)

    def issue_due(self) -> list[Run]:
        """Issues what the store lacks for this hour, so a restart repeats nothing."""
        self._models.refresh()
        settings, now = self._settings, self._clock()
        origin = hour_start(now - SETTLE, settings.timezone)
        start, max_age = origin - CONTEXT_HOURS * HOUR, settings.weather_max_age_hours * HOUR
        state = origin, self._database.revisions().get("hourly")
        with self._database.read() as connection:
            if self._checksum[0] != state:  # it reads 30 days of every station
                self._checksum = state, hourly_values.checksum(connection, start, origin)
            due = self._due_runs(connection, origin, now)
            if not due or not (known := stations.list_all(connection)):
                return []
            future, use = issued_weather(connection, known, origin, max_age)
            recent = replace(load_panel(connection, known, start, origin, settings.timezone), future=future)
            factors = _band_factors(connection, origin) if any(run.model == AUTO for run in due) else None
        written = []
        for run in due:
            own_factors = factors if run.model == AUTO else None
            try:
                product = make_forecast(
                    run.model, self._models.predictors, recent, settings.standard, own_factors
                )
            except Exception:  # a fault in one model must not stop the others
                log.exception("Cannot issue %s from this origin", run.model)
                self._failed[run.model] = origin
                continue
            if rows := self._rows(product.hourly, recent, known):
                outlooks = _outlooks(run.model, product, use, known)
                with self._database.write(lock="forecasts") as connection:
                    run = replace(run, issued_at=self._clock())
                    written += [run] if forecasts.add_run(connection, run, rows, outlooks) else []
        return written

    def _due_runs(self, connection: Connection, origin: datetime, now: datetime) -> list[Run]:
        issued = forecasts.newest_runs(connection, origin)
        data_checksum = self._checksum[1] + weather.count_issued(connection, origin)
        wanted = (
            Run(
                origin=origin,
                model=name,
                version=self._models.version(name),
                revision=issued[name].revision + 1 if name in issued else 1,
                data_checksum=data_checksum,
                issued_at=now,
                preference=preference(name, self._models.skill(name)),
            )
            for name in self._models.predictors
            if self._failed.get(name) != origin
        )
        # The default first, so that clients never get a lesser model for the moments in between.
        return sorted(
            (run for run in wanted if is_due(run, issued.get(run.model))), key=lambda run: -run.preference
        )

    def _rows(self, result: HourlyForecast, recent: Panel, known: list[Station]) -> list[Forecast]:
        age_hours = hours_since_valid(recent.pollutants)[:, -1]
        rows = []
        for at in map(tuple, np.argwhere(result.made_by)):
            name, quantiles = result.made_by[at], result.quantiles[at].astype("<f4").tobytes()
            until = recent.end - int(age_hours[at]) * HOUR if np.isfinite(age_hours[at]) else None
            series = (known[at[0]].key, POLLUTANTS[at[1]])
            rows.append(
                Forecast(*series, name, self._models.version(name), result.reasons[at], until, quantiles)
            )
        return rows


def _band_factors(connection: Connection, origin: datetime) -> Array:
    adaptation = Adaptation()
    for run in forecast_scores.since(connection, origin - MEMORY, AUTO):
        for group in LEAD_GROUPS:
            adaptation.add(run.origin, run.sums, group)
    return adaptation.factors(origin)


def _outlooks(
    name: str, product: ForecastResult, offered: WeatherUse, known: list[Station]
) -> dict[int, Outlook]:
    hours = int(product.hourly.used_weather.sum())
    if not MODELS[name].takes_future_weather:
        use = WeatherUse(absent_reason=f"{name} takes no future weather")
    elif hours or offered.absent_reason:
        use = offered.model_copy(update={"hours": hours})
    else:
        use = WeatherUse(
            absent_reason=f"{name} was not trained on this weather; it needs 28 days of past weather"
        )
    by_fallback = WeatherUse(absent_reason="the fallback takes no future weather") if hours else use
    outlooks = {CITY_KEY: Outlook(days=product.city_days, weather=use)}
    for station, days, made_by in zip(known, product.station_days, product.hourly.made_by, strict=True):
        if any(made_by):
            outlooks[station.key] = Outlook(days=days, weather=use if name in made_by else by_fallback)
    return outlooks
