"""Proposing warnings, from the observed hours and the served forecast. Only a person makes one public."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from hazecast.alerts.lifecycle import Cause, Subject
from hazecast.alerts.warning_rules import (
    PAST_DAYS,
    PAST_HOURS,
    PeriodAqi,
    WarningRule,
    find_cause,
    is_undecided,
    with_common_primary,
)
from hazecast.aqi import standard_for
from hazecast.aqi.station_aqi import LOOK_BACK
from hazecast.forecast.types import DayOutlook
from hazecast.geo.station import CITY_KEY
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, Period, hour_start, hours_between
from hazecast_forecaster.data.arrays import any_valid
from hazecast_forecaster.data.load import load_panel
from hazecast_forecaster.data.monitored import with_earlier_readings
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.models.registry import BASELINES
from hazecast_forecaster.postprocess.daily_outlook import observed_outlooks, outlook_days
from hazecast_store.db.engine import Database
from hazecast_store.services import areas, stations, system_status
from hazecast_store.tables import alerts, forecasts

# A proposal falls or clears only when the rules have found less for this long.
HOLD = timedelta(hours=6)


class Ahead(NamedTuple):
    model: str
    # Today and the next days, by station id, and under "" for the city.
    days: Mapping[str, Sequence[DayOutlook]]


class Findings(NamedTuple):
    causes: dict[Subject, Cause]
    # Standing proposals that the figures at hand can neither uphold nor lower.
    undecided: set[Subject]


def judge(
    recent: Panel, ahead: Ahead | None, settings: Settings, standing: Mapping[Subject, Cause]
) -> Findings:
    """`recent` ends now, and reaches back to the start of the past days."""
    now, zone, findings = recent.end, settings.timezone, Findings({}, set())
    by_name: dict[str, list[WarningRule]] = {}
    for rule in settings.warning_rules:
        by_name.setdefault(rule.name, []).append(rule)
    by_period = {
        period: _series(recent, ahead, settings, period)
        for period in {rule.period for rule in settings.warning_rules}
    }
    for name, rules in by_name.items():
        for place in [""] if rules[0].scope == "city" else recent.station_ids:
            subject, series = Subject(name, place), by_period[rules[0].period][place]
            if subject in standing and is_undecided(rules, series, standing[subject], now, zone):
                findings.undecided.add(subject)
            elif cause := find_cause(rules, series, now, zone):
                model = ahead.model if ahead and any(each.forecast for each in cause.evidence) else None
                findings.causes[subject] = cause.model_copy(update={"model": model})
    return findings


def _series(
    recent: Panel, ahead: Ahead | None, settings: Settings, period: str
) -> dict[str, list[PeriodAqi]]:
    """By station id, and under "" for the city. A period without figures is there, with no index."""
    now, zone = recent.end, settings.timezone
    if period == "day":
        today = now.astimezone(zone).date()
        past = [Period.day(today - back * DAY, zone) for back in range(PAST_DAYS, 0, -1)]
    else:
        # The newest hour may still be on its way.
        last = now if any_valid(recent.pollutants[:, -1], (0, 1)) else now - HOUR
        past = [Period.hour(start) for start in hours_between(last - PAST_HOURS * HOUR, last)]
    places = observed_outlooks(recent, past, settings.standard)
    coming = [_unknown(day, settings) for day in outlook_days(recent)] if period == "day" else []
    for place, own in places.items():
        forecast = {day.start: day for day in ahead.days.get(place, ())} if ahead else {}
        own += [forecast.get(day.start, day) for day in coming]
    places[""] = [
        with_common_primary(city, [places[name][at] for name in recent.station_ids])
        for at, city in enumerate(places[""])
    ]
    return {
        place: [PeriodAqi(index, forecast=at >= len(past)) for at, index in enumerate(own)]
        for place, own in places.items()
    }


def _unknown(day: Period, settings: Settings) -> DayOutlook:
    standard = standard_for(settings.standard, day.start).name
    return DayOutlook(
        start=day.start, end=day.end, standard=standard, status="unavailable", aqi=None, primary=()
    )


def propose(database: Database, settings: Settings, now: datetime) -> None:
    hour = hour_start(now, settings.timezone)
    with database.read() as connection:
        known = stations.list_all(connection)
        recent = load_panel(
            connection, known, hour - (PAST_DAYS + 1) * DAY - LOOK_BACK, hour, settings.timezone
        )
        recent = with_earlier_readings(connection, recent, known)
        served = system_status.forecast_status(connection, areas.city(connection), settings, now)
        key, run = served.run_key, served.run
        ahead = None
        if key and run and run.model not in BASELINES and not served.stale:
            names = {CITY_KEY: ""} | {station.key: station.id for station in known}
            stored = forecasts.outlooks_of(connection, key, list(names))
            ahead = Ahead(run.model, {names[place]: outlook.days for place, outlook in stored.items()})
        standing = {
            Subject(each.rule, each.subject): each.cause for each in alerts.current(connection, "warning")
        }
    causes, undecided = judge(recent, ahead, settings, standing) if known else Findings({}, set())
    label = {"simulated": any(station.simulated for station in known)}
    found = {subject: cause.model_copy(update=label) for subject, cause in causes.items()}
    with database.write(lock="alerts") as connection:
        alerts.reconcile(connection, "warning", found, lambda subject: subject not in undecided, now, HOLD)
        alerts.expire(connection, now)
