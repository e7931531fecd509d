"""Proposing warnings from the observed hours and the served forecast. Only a person makes one public."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, TypeAlias

from hazecast.alerts.episodes import PeriodAqi, find_cause, is_undecided, with_common_primary
from hazecast.alerts.records import WHOLE_CITY, Cause, Subject
from hazecast.alerts.warning_rules import PAST_DAYS, PAST_HOURS, RulePeriod, WarningRule
from hazecast.aqi import standard_for
from hazecast.aqi.station_aqi import LOOK_BACK
from hazecast.forecast.types import DayOutlook
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, Period, hour_start, hours_between
from hazecast_forecaster.data.arrays import any_valid
from hazecast_forecaster.data.load import load_panel
from hazecast_forecaster.data.monitored import with_earlier_readings
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.models.registry import BASELINES
from hazecast_forecaster.postprocess.daily_outlook import observed_outlooks, outlook_days
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import alerts, areas, system_status
from hazecast_store.services.areas import Area
from hazecast_store.tables import forecasts

# A proposal falls or clears only when the rules have found less for this long.
HOLD = timedelta(hours=6)
# The rules need the past days, today so far, and the earlier hours that a running mean reads.
HISTORY_NEEDED = (PAST_DAYS + 1) * DAY + LOOK_BACK

# The keys are the ids of the stations, and WHOLE_CITY.
_SeriesByPlace: TypeAlias = dict[str, list[PeriodAqi]]


class DailyForecast(NamedTuple):
    """One model's outlook for today and the next days."""

    model: str
    # The keys are the ids of the stations, and WHOLE_CITY.
    days_by_place: Mapping[str, Sequence[DayOutlook]]


class WarningFindings(NamedTuple):
    """What the warning rules find at one time."""

    causes: dict[Subject, Cause]
    # The open proposals that the figures at hand can neither uphold nor lower.
    undecided: set[Subject]


def propose(database: Database, settings: Settings, now: datetime) -> None:
    """Apply the warning rules to the city, store what they find, and end the warnings that have run out."""
    hour = hour_start(now, settings.timezone)
    with database.read() as connection:
        city = areas.city(connection)
        recent = load_panel(connection, city, hour - HISTORY_NEEDED, hour, settings.timezone)
        recent = with_earlier_readings(connection, recent, city.listed_stations)
        forecast = _usable_forecast(connection, city, settings, now)
        proposals = {alert.subject: alert.cause for alert in alerts.list_open(connection, "warning")}

    findings = WarningFindings(causes={}, undecided=set())
    if city.listed_stations:
        findings = apply_rules(recent, forecast, settings, proposals)
    causes = {
        subject: cause.model_copy(update={"simulated": city.simulated})
        for subject, cause in findings.causes.items()
    }

    with database.write(lock="alerts") as connection:
        alerts.record_findings(
            connection,
            "warning",
            causes,
            now,
            was_judged=lambda subject: subject not in findings.undecided,
            hold=HOLD,
        )
        alerts.expire_warnings(connection, now)


def _usable_forecast(
    connection: Connection, area: Area, settings: Settings, now: datetime
) -> DailyForecast | None:
    """Return the served forecast, unless it is stale or comes from a baseline, which foresees no episode."""
    served = system_status.forecast_status(connection, area, settings, now)
    if served.run_key is None or served.run is None or served.stale or served.run.model in BASELINES:
        return None
    place_by_key = {station.key: station.id for station in area.listed_stations}
    place_by_key[area.key] = WHOLE_CITY
    outlooks = forecasts.outlooks_of(connection, served.run_key, list(place_by_key))
    days_by_place = {place_by_key[key]: outlook.days for key, outlook in outlooks.items()}
    return DailyForecast(served.run.model, days_by_place)


def apply_rules(
    recent: Panel, forecast: DailyForecast | None, settings: Settings, proposals: Mapping[Subject, Cause]
) -> WarningFindings:
    """Apply every warning rule at the end of `recent`, which must reach back by `HISTORY_NEEDED`.

    `proposals` has the causes of the open proposals.
    """
    now = recent.end
    periods = {rule.period for rule in settings.warning_rules}
    series_by_period = {period: _index_series(recent, forecast, settings, period) for period in periods}

    findings = WarningFindings(causes={}, undecided=set())
    for name, rules in _group_by_name(settings.warning_rules).items():
        # The settings ensure that rules of one name share their period and their scope.
        series_by_place = series_by_period[rules[0].period]
        places = [WHOLE_CITY] if rules[0].scope == "city" else recent.station_ids
        for place in places:
            subject = Subject(name, place)
            series = series_by_place[place]
            proposal = proposals.get(subject)
            if proposal and is_undecided(rules, series, proposal, now, settings.timezone):
                findings.undecided.add(subject)
            elif cause := find_cause(rules, series, now, settings.timezone):
                findings.causes[subject] = _with_model(cause, forecast)
    return findings


def _group_by_name(rules: Sequence[WarningRule]) -> dict[str, list[WarningRule]]:
    rules_by_name: dict[str, list[WarningRule]] = {}
    for rule in rules:
        rules_by_name.setdefault(rule.name, []).append(rule)
    return rules_by_name


def _with_model(cause: Cause, forecast: DailyForecast | None) -> Cause:
    """Name the forecast's model in a cause that rests on it."""
    if forecast and any(period.forecast for period in cause.evidence):
        return cause.model_copy(update={"model": forecast.model})
    return cause


def _index_series(
    recent: Panel, forecast: DailyForecast | None, settings: Settings, period: RulePeriod
) -> _SeriesByPlace:
    """Return the consecutive days or hours that rules see. A period without figures is there, with no AQI."""
    past = _past_days(recent) if period == "day" else _past_hours(recent)
    indices_by_place = observed_outlooks(recent, past, settings.standard)
    if period == "day":
        unknown_days = [_day_without_index(day, settings) for day in outlook_days(recent)]
        for place, indices in indices_by_place.items():
            forecast_days = forecast.days_by_place.get(place, ()) if forecast else ()
            forecast_by_start = {day.start: day for day in forecast_days}
            indices.extend(forecast_by_start.get(day.start, day) for day in unknown_days)

    city_indices = indices_by_place[WHOLE_CITY]
    for position, city_index in enumerate(city_indices):
        station_indices = [indices_by_place[station][position] for station in recent.station_ids]
        city_indices[position] = with_common_primary(city_index, station_indices)

    return {
        place: [PeriodAqi(index, forecast=position >= len(past)) for position, index in enumerate(indices)]
        for place, indices in indices_by_place.items()
    }


def _past_days(recent: Panel) -> list[Period]:
    today = recent.end.astimezone(recent.zone).date()
    return [Period.day(today - days_ago * DAY, recent.zone) for days_ago in range(PAST_DAYS, 0, -1)]


def _past_hours(recent: Panel) -> list[Period]:
    """Return the newest hours. The very newest is left out while it is empty, as it may be on its way."""
    has_newest_hour = any_valid(recent.pollutants[:, -1], (0, 1))
    end = recent.end if has_newest_hour else recent.end - HOUR
    return [Period.hour(start) for start in hours_between(end - PAST_HOURS * HOUR, end)]


def _day_without_index(day: Period, settings: Settings) -> DayOutlook:
    standard = standard_for(settings.standard, day.start).name
    return DayOutlook(
        start=day.start, end=day.end, standard=standard, status="unavailable", aqi=None, primary=()
    )
