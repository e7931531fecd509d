"""How the neighbours of a station differ from it, and how they move: in groups, and one by one."""

from typing import NamedTuple

import numpy as np

from hazecast_forecaster.data.arrays import FloatArray
from hazecast_forecaster.features.encode import DIFFERENCE_GAIN, Features
from hazecast_forecaster.features.inputs import INPUTS, POLLUTANT_COLUMNS, WEATHER_INPUTS
from hazecast_forecaster.features.neighbours import NEIGHBOUR_COUNT
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.table import FeatureTable

# Unit vectors, as east and north.
_COMPASS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
# Each group is a weighted mean of all the neighbours. "near" weighs them by distance alone.
_GROUPS = ("near", "upwind", *_COMPASS)
_WIND = ("wind_east", "wind_north")

# This is added to each distance, so that a neighbour next door does not outweigh all the others.
_DISTANCE_OFFSET_KM = 3
# These bring the weight of a neighbour a few kilometres away to about 1.
_NEAR_WEIGHT = 30
_DIRECTION_WEIGHT = 10
# This is added to the weight of each group, so that the mean of a far or empty group fades to 0.
_FADING_WEIGHT = 0.05
# The change of each single neighbour is a feature only for this many of the nearest.
_SINGLE_CHANGES = 3


class Surroundings(NamedTuple):
    """The features that describe a station's neighbours at an origin."""

    # [sample, pollutant, feature]: their values relative to the station's, and their changes.
    pollutants: FeatureTable
    # [sample, feature]: the weight of each group, which tells on which sides there are neighbours at all.
    layout: FeatureTable


def surroundings(features: Features, query: Query) -> Surroundings:
    """Describe the neighbours of each sample's station in the last hour before its origin."""
    neighbours = features.neighbours.station[query.stations]
    # [sample, neighbour, pollutant, feature]
    there = features.hourly.rows((neighbours, query.last_hours[:, None], POLLUTANT_COLUMNS))
    # [sample, pollutant, feature]
    here = features.hourly.rows((query.stations, query.last_hours, POLLUTANT_COLUMNS))
    observed = there.column("observed")
    change = there.column("change_1h")
    difference = (there.column("value") - here.column("value")[:, None]) * DIFFERENCE_GAIN * observed

    weights = _group_weights(features, query)
    observed_weight = weights @ observed + _FADING_WEIGHT
    table = FeatureTable.join(
        _by_pollutant("difference", _GROUPS, (weights @ difference) / observed_weight),
        _by_pollutant("change_1h", _GROUPS, (weights @ change) / observed_weight),
        FeatureTable.from_columns(
            {"difference_highest": difference.max(axis=1), "difference_lowest": difference.min(axis=1)}
        ),
        _by_pollutant("difference", _neighbour_labels(NEIGHBOUR_COUNT), difference),
        _by_pollutant("change_1h", _neighbour_labels(_SINGLE_CHANGES), change[:, :_SINGLE_CHANGES]),
    )
    is_visible = query.visible[:, POLLUTANT_COLUMNS, None]
    return Surroundings(
        pollutants=FeatureTable(table.names, np.where(is_visible, table.values, 0)),
        layout=FeatureTable(_GROUPS, np.log1p(weights.sum(axis=-1))).prefixed("weight"),
    )


def _group_weights(features: Features, query: Query) -> FloatArray:
    """Return the weight of each neighbour in each of _GROUPS, as [sample, group, neighbour]."""
    closeness = 1 / (features.neighbours.distance_km[query.stations, None] + _DISTANCE_OFFSET_KM)
    compass = np.broadcast_to(list(_COMPASS.values()), (len(query), len(_COMPASS), 2))
    # [sample, group, east and north]
    group_directions = np.concatenate([_upwind_direction(features, query)[:, None], compass], axis=1)
    neighbour_directions = features.neighbours.direction[query.stations]
    alignment = np.maximum(group_directions @ neighbour_directions.transpose(0, 2, 1), 0) ** 2
    return np.concatenate([_NEAR_WEIGHT * closeness**2, alignment * closeness * _DIRECTION_WEIGHT], axis=1)


def _upwind_direction(features: Features, query: Query) -> FloatArray:
    """Return the city's scaled wind as [sample, east and north]. It is 0 where missing or hidden."""
    wind = FeatureTable(WEATHER_INPUTS, features.city_weather[query.last_hours]).select(_WIND)
    is_visible = query.visible[:, [INPUTS.index(name) for name in _WIND]]
    return np.where(is_visible, np.nan_to_num(wind.values), 0)


def _by_pollutant(feature: str, labels: tuple[str, ...], values: FloatArray) -> FeatureTable:
    """Turn a [sample, label, pollutant] array into a table with one feature for each label."""
    return FeatureTable(labels, values.transpose(0, 2, 1)).prefixed(feature)


def _neighbour_labels(count: int) -> tuple[str, ...]:
    return tuple(f"neighbour_{rank}" for rank in range(1, count + 1))
