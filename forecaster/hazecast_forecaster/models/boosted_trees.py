"""Gradient-boosted trees for the first hours, where they read the neighbours better than a network does.

They give medians only, so they serve as a member of `auto` and not as a model of their own.
"""

import importlib
import logging
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features.encode import Features, Scaling
from hazecast_forecaster.features.lags import CHANGE, CITY_CHANGE, VALUE, summarise
from hazecast_forecaster.features.sampler import Query
from hazecast_forecaster.features.training_set import Dataset
from hazecast_forecaster.features.weather_forecast import CITY, VALUES, future_weather
from hazecast_forecaster.models.base import Parameters, TrainingOptions

if TYPE_CHECKING:
    from lightgbm import Booster

log = logging.getLogger(__name__)

FITTED_LEADS = (range(1, 2), range(2, 7), range(7, 25))
# Of the training effort. Particles decide the index on most bad days.
EFFORT = {"pm25": 1.0, "pm10": 0.3, "so2": 0.3, "no2": 0.2, "co": 0.2, "o3": 0.2}
LAST_LEAD = {"pm25": 24, "pm10": 24, "so2": 24, "no2": 6, "co": 6, "o3": 6}
ROWS_PER_STEP = 125
_CHUNK_ROWS = 10_000
_MIN_ROWS = 100
_OPTIONS = {
    "objective": "huber", "num_leaves": 127, "min_data_in_leaf": 50, "feature_fraction": 0.4,
    "max_bin": 63, "bin_construct_sample_cnt": 20_000, "num_threads": 1, "deterministic": True,
    "force_col_wise": True, "verbose": -1,
}  # fmt: skip


class _Table(NamedTuple):
    # [row, pollutant, feature]
    pollutants: Array
    shared: Array

    def of(self, pollutant: int, rows: Array | slice = slice(None)) -> Array:
        """All about this pollutant, and the value and the last changes of the others."""
        others = np.delete(self.pollutants[:, :, [VALUE, CHANGE, CITY_CHANGE]][rows], pollutant, axis=1)
        return np.hstack(
            [self.pollutants[rows, pollutant], others.reshape(len(others), -1), self.shared[rows]]
        )


def fit_trees(data: Dataset, training: TrainingOptions) -> Parameters:
    try:
        importlib.import_module("lightgbm")
    except OSError:  # its wheel needs OpenMP, which pip cannot install
        log.warning("Training auto without its trees for the first hours. Install libgomp1 or libomp.")
        return {}
    generator = np.random.default_rng(training.seed)
    return {key: text for group in FITTED_LEADS for key, text in _fit_group(data, group, generator, training)}


def _fit_group(
    data: Dataset, group: range, generator: np.random.Generator, training: TrainingOptions
) -> Iterator[tuple[str, Array]]:
    """For each pollutant, trees that learn the step from the last value, between scaled square roots."""
    import lightgbm

    size = min(training.steps * ROWS_PER_STEP, len(data.train))
    table, observed = _examples(data, group, generator, size)
    for index, name in enumerate(POLLUTANTS):
        rows = np.flatnonzero(~np.isnan(observed[:, index]))[: int(size * EFFORT[name] ** 0.5)]
        if not data.learned[index] or len(rows) < _MIN_ROWS or group.start > LAST_LEAD[name]:
            continue
        centre, spread, last = (
            data.scaling.centre[index],
            data.scaling.spread[index],
            table.pollutants[rows, index, VALUE],
        )
        steps = (np.sqrt(np.maximum(observed[rows, index], 0)) - centre) / spread - last
        # An error of the root counts for more at a high level.
        weights = np.maximum(1 + last.clip(-1.2, 3) * spread / max(centre, 1e-3) * 0.7, 0.05)
        rounds = max(round(training.steps / 4 * EFFORT[name] ** 0.5), 5)
        options = {
            "seed": training.seed,
            "alpha": 0.15 * np.mean(group) ** 0.25,
            "learning_rate": min(24 / rounds, 0.3),
        }
        booster = lightgbm.train(
            _OPTIONS | options, lightgbm.Dataset(table.of(index, rows), steps, weight=weights), rounds
        )
        yield f"{name} {group.start}", np.frombuffer(booster.model_to_string().encode(), np.uint8)


def _examples(data: Dataset, group: range, generator: np.random.Generator, size: int) -> tuple[_Table, Array]:
    """Each row has one lead of the group. The observations are [row, pollutant]."""
    queries = [
        data.train.draw(generator, min(_CHUNK_ROWS, size - done)) for done in range(0, size, _CHUNK_ROWS)
    ]
    chunks = [(query, generator.choice(group, len(query.stations))) for query in queries]
    tables = [_table(data.features, query, leads, group) for query, leads in chunks]
    observed = [data.train.targets(query, leads[:, None])[..., 0] for query, leads in chunks]
    return _Table(*map(np.concatenate, zip(*tables, strict=True))), np.concatenate(observed)


def load_trees(parameters: Parameters, scaling: Scaling) -> Callable[[Features, Query], Array]:
    """The function gives medians as [sample, pollutant, lead], NaN where there are no trees."""
    boosters = {key: _booster(text) for key, text in parameters.items()}

    def predict(features: Features, query: Query) -> Array:
        scaled = np.full((len(query.stations), HORIZON_HOURS, len(POLLUTANTS)), np.nan)
        for group in FITTED_LEADS:
            repeated = Query.plain(*(np.repeat(each, len(group)) for each in query[:2]))
            table = _table(features, repeated, np.tile(group, len(query.stations)), group)
            for index, name in enumerate(POLLUTANTS):
                if booster := boosters.get(f"{name} {group.start}"):
                    medians = table.pollutants[:, index, VALUE] + booster.predict(
                        table.of(index), num_threads=1
                    )
                    scaled[:, group.start - 1 : group.stop - 1, index] = medians.reshape(-1, len(group))
        return scaling.concentrations(scaled).transpose(0, 2, 1)

    return predict


def _booster(text: Array) -> "Booster":
    from lightgbm import Booster

    return Booster(model_str=text.tobytes().decode())


def _table(features: Features, query: Query, leads: Array, group: range) -> _Table:
    summary = summarise(features, query)
    if len(group) == 1:  # the next hour's weather tells next to nothing
        return _Table(*summary)
    ahead, rows = future_weather(features, query, group[-1]), np.arange(len(leads))
    totals = np.cumsum(np.pad(ahead[..., CITY], ((0, 0), (1, 0), (0, 0))), axis=1)
    means = [
        (totals[rows, leads] - totals[rows, np.maximum(leads - back, 0)]) / np.minimum(leads, back)[:, None]
        for back in (4, 24)
    ]
    target = [leads, features.calendar[query.last_hours + leads, :4], ahead[rows, leads - 1, VALUES], *means]
    return _Table(summary.pollutants, np.column_stack([summary.shared, *target]).astype(np.float32))
