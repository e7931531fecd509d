"""What is known at an origin, as one row: the station's past weeks, the city and the neighbours."""

from typing import NamedTuple

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features.encode import INPUTS, Features
from hazecast_forecaster.features.sampler import Query

WINDOW_HOURS = 28 * 24
# Every hour of the last day, then steps that still visit each time of day.
_AGES = np.r_[0:25, 25:168:5, 168:WINDOW_HOURS:17]
# Over these positions in _AGES: six hours, a day, the two days before, the week, and the weeks before.
_SPANS = (slice(6), slice(24), slice(25, 35), slice(25, 54), slice(54, None))
_WIND = np.array([INPUTS.index("wind_east"), INPUTS.index("wind_north")])
_COMPASS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
_GAIN = 3.0
_SLICE_ROWS = 1_000
# Positions among the features of an input. Weather keeps its value, mask, changes over 1, 6 and 24 hours,
# means over 6 and 24 hours, and its difference from the city.
VALUE, CHANGE, CITY_CHANGE = 0, 2, 17
_OF_WEATHER = [VALUE, 1, CHANGE, 6, 8, 9, 10, 14]


class Summary(NamedTuple):
    # [sample, pollutant, feature]
    pollutants: Array
    # [sample, feature]: the weather so far, where the neighbours lie, and the calendar.
    shared: Array


def summarise(features: Features, query: Query) -> Summary:
    """In slices, because the past that it gathers is many times larger than its result."""
    slices = (slice(first, first + _SLICE_ROWS) for first in range(0, len(query.stations), _SLICE_ROWS))
    parts = [
        _summarise(features, Query(query.stations[each], query.last_hours[each], query.kept[each]))
        for each in slices
    ]
    return Summary(*map(np.concatenate, zip(*parts, strict=True)))


def _summarise(features: Features, query: Query) -> Summary:
    past = features.grid[query.stations[:, None], query.last_hours[:, None] - _AGES]
    value, observed, change, city_difference, city_change = np.moveaxis(past, -1, 0)
    now = value[:, :1]
    own = [
        now,
        observed[:, :1],
        change[:, :3],
        now - value[:, [3, 6, 12, 24]],
        *(value[:, span].mean(axis=1, keepdims=True) for span in _SPANS),
        city_difference[:, :1],
        *(city_difference[:, span].mean(axis=1, keepdims=True) for span in (slice(24), slice(25, None))),
        city_change[:, :3],
    ]
    table = np.concatenate(own, axis=1).transpose(0, 2, 1) * query.kept[..., None]
    count = len(POLLUTANTS)
    nearby, layout = _nearby(features, query, past[:, 0])
    weather = table[:, count:][..., _OF_WEATHER].reshape(len(table), -1)
    return Summary(
        np.concatenate([table[:, :count], nearby * query.kept[:, :count, None]], axis=-1, dtype=np.float32),
        np.concatenate([weather, layout, features.calendar[query.last_hours]], axis=-1, dtype=np.float32),
    )


def _nearby(features: Features, query: Query, own: Array) -> tuple[Array, Array]:
    """How the neighbours differ and move: those near, upwind and on each side, and one by one."""
    count = len(POLLUTANTS)
    stations, distance_km, direction = (each[query.stations] for each in features.neighbours)
    theirs = features.grid[stations, query.last_hours[:, None], :count]
    closeness = 1 / (distance_km + 3)
    wind_from = (
        np.nan_to_num(features.city_weather[query.last_hours][:, _WIND - count]) * query.kept[:, _WIND]
    )
    toward = np.concatenate([wind_from[:, None], np.broadcast_to(_COMPASS, (len(own), 4, 2))], axis=1)
    facing = np.maximum(toward @ direction.transpose(0, 2, 1), 0) ** 2
    # [sample, group, neighbour]
    weights = np.concatenate([30 * closeness[:, None] ** 2, facing * closeness[:, None] * 10], axis=1)
    reporting = theirs[..., 1]
    difference = (theirs[..., 0] - own[:, None, :count, 0]) * _GAIN * reporting
    total = weights @ reporting + 0.05  # a group that is far or empty fades to 0
    groups = [(weights @ each) / total for each in (difference, theirs[..., 2])]
    extremes = [difference.max(axis=1, keepdims=True), difference.min(axis=1, keepdims=True)]
    return np.concatenate([*groups, *extremes, difference, theirs[:, :3, :, 2]], axis=1).transpose(
        0, 2, 1
    ), np.log1p(weights.sum(axis=-1))
