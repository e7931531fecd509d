"""Proposing warnings, from the observed hours and the served forecast. Only a person makes one public."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from hazecast.alerts import Cause, Subject
from hazecast.aqi.series import LOOK_BACK
from hazecast.forecasts import DayOutlook
from hazecast.rules import Known, Rule, find_cause
from hazecast.settings import Settings
from hazecast.times import DAY, HOUR, Span, hour_start, hours_between
from hazecast_forecaster.days import observed_outlooks
from hazecast_forecaster.loading import load_panel
from hazecast_forecaster.panel import Panel, any_valid
from hazecast_store import alerts, forecasts, stations
from hazecast_store.database import Database
from hazecast_store.stations import CITY_KEY

# A proposal falls or clears only when the rules have found less for this long.
HOLD = timedelta(hours=6)
# An episode that is under way keeps the days that it has had.
PAST_DAYS = 2
PAST_HOURS = 24
# These repeat the present or the season, so they foresee no episode.
BASELINES = ("persistence", "climatology")


class Ahead(NamedTuple):
    model: str
    # Today and the next days, by station id, and under "" for the city.
    days: Mapping[str, Sequence[DayOutlook]]


def find_causes(recent: Panel, ahead: Ahead | None, settings: Settings) -> dict[Subject, Cause]:
    """`recent` ends now, and reaches back to the start of the past days."""
    now, zone, found = recent.end, settings.timezone, {}
    today = now.astimezone(zone).date()
    # The newest hour may still be on its way.
    last = now if any_valid(recent.pollutants[:, -1], (0, 1)) else now - HOUR
    periods = {
        "day": [Span.day(today - back * DAY, zone) for back in range(PAST_DAYS, 0, -1)],
        "hour": [Span.hour(start) for start in hours_between(last - PAST_HOURS * HOUR, last)],
    }
    rules = settings.warning_rules
    observed = {
        name: observed_outlooks(recent, periods[name], settings.standard)
        for name in {rule.period for rule in rules}
    }

    def kind(rule: Rule) -> tuple[str, str, str]:
        return rule.name, rule.period, rule.scope

    for (name, period, scope), group in groupby(sorted(rules, key=kind), kind):
        own = list(group)
        for place in [""] if scope == "city" else recent.station_ids:
            series = [Known(index, forecast=False) for index in observed[own[0].period][place]]
            if ahead and period == "day":
                series += [Known(day, forecast=True) for day in ahead.days.get(place, ()) if day.end > now]
            if cause := find_cause(own, series, now, zone):
                model = ahead.model if ahead and any(each.forecast for each in cause.evidence) else None
                found[Subject(name, place)] = cause.model_copy(update={"model": model})
    return found


def propose(database: Database, settings: Settings, now: datetime) -> None:
    hour = hour_start(now, settings.timezone)
    with database.read() as connection:
        known = stations.every(connection)
        recent = load_panel(
            connection, known, hour - (PAST_DAYS + 1) * DAY - LOOK_BACK, hour, settings.timezone
        )
        key, run = forecasts.find_run(connection, now) or (0, None)
        ahead = None
        if run and run.model not in BASELINES and now - run.origin <= settings.stale_after:
            names = {CITY_KEY: ""} | {station.key: station.id for station in known}
            stored = forecasts.outlooks_of(connection, key, list(names))
            ahead = Ahead(run.model, {names[place]: outlook.days for place, outlook in stored.items()})
        running = {
            Subject(each.rule, each.subject)
            for each in alerts.current(connection, "warning")
            if (each.cause.until or now) > now
        }
    has_data = bool(known) and bool(
        any_valid(recent.pollutants[:, -(settings.stale_after // HOUR) - 1 :], (0, 1, 2))
    )
    simulated = any(station.simulated for station in known)
    found = find_causes(recent, ahead, settings) if has_data else {}
    with database.write(lock="alerts") as connection:
        # No data is not clean air: without any, a proposal stands until its own end.
        alerts.reconcile(
            connection,
            "warning",
            {subject: cause.model_copy(update={"simulated": simulated}) for subject, cause in found.items()},
            lambda subject: has_data or subject not in running,
            now,
            HOLD,
        )
