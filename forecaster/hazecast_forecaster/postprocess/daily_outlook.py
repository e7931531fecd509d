"""The index of today and of the next three days, for each station and the city."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from hazecast.aqi import StandardChoice, standard_for
from hazecast.aqi.area_aqi import area_index
from hazecast.aqi.standard import Index, Standard
from hazecast.aqi.station_aqi import LOOK_AHEAD, period_index
from hazecast.forecast.silent_sensors import counts_for_area
from hazecast.forecast.types import HORIZON_HOURS, OUTLOOK_DAYS, DayOutlook
from hazecast.measurements.quantities import POLLUTANTS, Values
from hazecast.times import DAY, HOUR, Period, hours_between
from hazecast_forecaster.data.arrays import any_valid, hours_since_valid
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.postprocess.daily_distribution import Case, DayErrors


class DayIndices(NamedTuple):
    day: Period
    stations: list[Index]
    city: Index
    city_without_worst: Index


def outlook_days(recent: Panel) -> list[Period]:
    today = recent.end.astimezone(recent.zone).date()
    return [Period.day(today + ahead * DAY, recent.zone) for ahead in range(OUTLOOK_DAYS)]


def observed_day(panel: Panel, day: Period, choice: StandardChoice) -> DayIndices:
    window = panel.window(day.end + LOOK_AHEAD, (day.end + LOOK_AHEAD - day.start) // HOUR)
    values = window.pollutants
    monitored = any_valid(values, 1)
    return _indices(values, day.start, monitored, monitored, [day], choice)[0]


def observed_outlooks(
    recent: Panel, periods: Sequence[Period], choice: StandardChoice
) -> dict[str, list[DayOutlook]]:
    """Past days or hours in the form of a forecast's days, by station id, and under "" for the city."""
    monitored = any_valid(recent.pollutants, 1)
    found = _indices(recent.pollutants, recent.start, monitored, monitored, periods, choice)
    places = {
        name: [_plain(each.stations[at], each.day) for each in found]
        for at, name in enumerate(recent.station_ids)
    }
    return places | {"": [city_outlook(each, None, None) for each in found]}


def forecast_days(recent: Panel, medians: Array, choice: StandardChoice) -> list[DayIndices]:
    """`medians` is [station, pollutant, lead]. Today includes the hours that are observed."""
    days = outlook_days(recent)
    so_far = recent.window(recent.end, (recent.end - days[0].start) // HOUR).pollutants
    values = np.concatenate([so_far, medians.transpose(0, 2, 1)], axis=1)
    return _indices(values, days[0].start, ~np.isnan(medians[..., 0]), in_city(recent), days, choice)


def in_city(recent: Panel) -> Array:
    """[station, pollutant]. The climatology of a silent sensor would dilute an episode."""
    hours_silent = hours_since_valid(recent.pollutants)[:, -1]
    return np.array([counts_for_area(column) for column in hours_silent.T.tolist()], bool).T


def city_outlook(indices: DayIndices, case: Case | None, errors: DayErrors | None) -> DayOutlook:
    whole, rest = (
        day_outlook(each, indices.day, case, errors) for each in (indices.city, indices.city_without_worst)
    )
    return whole.model_copy(update={"aqi_without_worst": rest.aqi})


def _plain(index: Index, day: Period) -> DayOutlook:
    return DayOutlook(
        start=day.start,
        end=day.end,
        standard=index.standard,
        status=index.status,
        aqi=index.aqi,
        primary=index.primary,
    )


def day_outlook(index: Index, day: Period, case: Case | None, errors: DayErrors | None) -> DayOutlook:
    outlook = _plain(index, day)
    if index.aqi is None or case is None or errors is None or not index.standard.startswith(errors.family):
        return outlook
    found = errors.distribution(case, index.aqi, highest=500 if errors.family == "cn" else np.inf)
    if found is None:
        return outlook
    # The calibrated index may lie on the other side of the line above which a primary pollutant is named.
    leading = tuple(name for name, each in index.sub_indices.items() if each.value == index.aqi)
    primary = leading if found.median > standard_for(index.standard, day.start).primary_above else ()
    ranged = {"aqi_low": found.low, "aqi_high": found.high, "probability_above": found.probability_above}
    return outlook.model_copy(update=ranged | {"aqi": found.median, "primary": primary})


def case_of(day: Period, origin: datetime, used_weather: Array) -> Case:
    """That of a station."""
    end_lead = min((day.end - origin) // HOUR, HORIZON_HOURS)
    return Case(False, bool(used_weather[max(end_lead - 24, 0) : end_lead].mean() >= 0.75), end_lead)


def _indices(
    values: Array,
    start: datetime,
    monitored: Array,
    counted: Array,
    days: Sequence[Period],
    choice: StandardChoice,
) -> list[DayIndices]:
    hours = hours_between(start, start + values.shape[1] * HOUR)
    by_day: list[list[Index]] = [[] for _ in days]
    for rows, measures in zip(values.astype(float).round(4).tolist(), monitored, strict=True):
        series = dict(zip(hours, map(_known, rows), strict=True))
        names = [name for name, measured in zip(POLLUTANTS, measures, strict=True) if measured]
        for day, indices in zip(days, by_day, strict=True):
            indices.append(period_index(standard_for(choice, day.start), series, day, names))
    return [
        _with_city(standard_for(choice, day.start), day, each, counted)
        for day, each in zip(days, by_day, strict=True)
    ]


def _with_city(standard: Standard, day: Period, stations: list[Index], counted: Array) -> DayIndices:
    kept = [
        replace(
            index,
            inputs={
                name: means if own[POLLUTANTS.index(name)] else {} for name, means in index.inputs.items()
            },
        )
        for index, own in zip(stations, counted.tolist(), strict=True)
    ]
    cities = (area_index(standard, kept, daily=day.is_day, without_worst=each) for each in (False, True))
    return DayIndices(day, stations, *cities)


def _known(row: list[float]) -> Values:
    return {name: value for name, value in zip(POLLUTANTS, row, strict=True) if value == value}  # not NaN
