"""Gradient-boosted trees for the first hours, where they read the neighbours better than a network does.

They give medians only, so they serve as a member of `auto` and not as a model of their own. There is one
booster for each pollutant and group of leads. It learns the step from the last value, between scaled square
roots. LightGBM is imported only when it is needed, because it may be unable to load.
"""

import importlib
import logging
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast_forecaster.data.arrays import FloatArray, IntArray
from hazecast_forecaster.features import lags
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.query import Query, blank_sample
from hazecast_forecaster.features.scaling import Scaling
from hazecast_forecaster.features.summary import Summary
from hazecast_forecaster.features.table import FeatureNames
from hazecast_forecaster.features.training_set import TrainingSet
from hazecast_forecaster.models.artifact import Contents, FittedModel, NamedArrays
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_forecaster.models.tree_rows import OTHER_POLLUTANT_FEATURES, rows_for_pollutant, tree_rows

if TYPE_CHECKING:
    from lightgbm import Booster

log = logging.getLogger(__name__)

LEAD_GROUPS = (range(1, 2), range(2, 7), range(7, 25))
# The last lead that each pollutant has trees for.
LAST_LEAD = {"pm25": 24, "pm10": 24, "so2": 24, "no2": 6, "co": 6, "o3": 6}
# The share of the full effort that each pollutant gets. Particles decide the index on most bad days.
EFFORT = {"pm25": 1.0, "pm10": 0.3, "so2": 0.3, "no2": 0.2, "co": 0.2, "o3": 0.2}

# The rows and the rounds follow the `training_steps` setting.
_ROWS_PER_STEP = 125
_STEPS_PER_ROUND = 4
_MIN_ROWS = 100
_MIN_ROUNDS = 5
_CHUNK_ROWS = 10_000
# The learning rates of all rounds add up to this, so that fewer rounds take larger steps.
_TOTAL_LEARNING_RATE = 24
_MAX_LEARNING_RATE = 0.3
# The error, in spreads, above which the loss at lead 1 turns from square to absolute.
_HUBER_THRESHOLD = 0.15

# How a row's weight follows its level: the range of levels in spreads, the gain, and the least weight.
_WEIGHTED_LEVELS = (-1.2, 3)
_WEIGHT_GAIN = 0.7
_MIN_WEIGHT = 0.05
_MIN_CENTRE = 1e-3

_LIGHTGBM_OPTIONS = {
    "objective": "huber",
    "num_leaves": 127,
    "min_data_in_leaf": 50,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "bin_construct_sample_cnt": 20_000,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class _Examples(NamedTuple):
    """The rows that the trees of one group of leads learn from."""

    leads: range
    rows: Summary
    # [row, pollutant]: the concentration at the row's lead, NaN where there is nothing to learn.
    observed: FloatArray


class Trees:
    """Fitted trees, loaded and ready to predict."""

    def __init__(self, fitted: FittedModel, scaling: Scaling) -> None:
        self._boosters = {name: _parse_booster(text.tobytes()) for name, text in fitted.arrays.items()}
        self._scaling = scaling

    def medians(self, features: Features, query: Query) -> FloatArray:
        """Return the concentrations as [sample, pollutant, lead], NaN where there are no trees."""
        scaled = np.full((len(query), HORIZON_HOURS, len(POLLUTANTS)), np.nan)
        for leads in LEAD_GROUPS:
            scaled[:, leads.start - 1 : leads.stop - 1] = self._predict_group(features, query, leads)
        return self._scaling.concentrations(scaled).transpose(0, 2, 1)

    def _predict_group(self, features: Features, query: Query, leads: range) -> FloatArray:
        """Return the scaled medians of one group of leads, as [sample, lead, pollutant]."""
        once_per_lead = query.take(np.repeat(np.arange(len(query)), len(leads)))
        rows = tree_rows(features, once_per_lead, np.tile(leads, len(query)), leads[-1])
        last_values = rows.pollutants.column("value")
        scaled = np.full(last_values.shape, np.nan)
        for pollutant, name in enumerate(POLLUTANTS):
            if booster := self._boosters.get(_booster_name(name, leads)):
                step = booster.predict(rows_for_pollutant(rows, pollutant).values, num_threads=1)
                scaled[:, pollutant] = last_values[:, pollutant] + step
        return scaled.reshape(len(query), len(leads), len(POLLUTANTS))


def fit_trees(data: TrainingSet, options: TrainingOptions) -> FittedModel | None:
    """Fit all the boosters. Return None if there is too little data for any, or LightGBM cannot load."""
    try:
        importlib.import_module("lightgbm")
    except OSError:
        # Its wheel needs OpenMP, which pip cannot install.
        log.warning("Training auto without its trees for the first hours. Install libgomp1 or libomp.")
        return None
    generator = np.random.default_rng(options.seed)
    row_count = min(options.steps * _ROWS_PER_STEP, len(data.training))
    boosters: NamedArrays = {}
    for leads in LEAD_GROUPS:
        boosters |= _fit_group(data, _draw_examples(data, leads, generator, row_count), options)
    if not boosters:
        return None
    return FittedModel(Contents(features=tree_feature_names()), boosters)


def tree_feature_names() -> FeatureNames:
    """Return the names of the features that the trees read."""
    features, query = blank_sample(lags.WINDOW_HOURS)
    names: FeatureNames = {"other pollutants": OTHER_POLLUTANT_FEATURES}
    for leads in LEAD_GROUPS:
        rows = tree_rows(features, query, np.array([leads.start]), leads[-1])
        names["pollutant"] = rows.pollutants.names
        names[f"leads {leads.start} to {leads[-1]}"] = rows.shared.names
    return names


def _draw_examples(data: TrainingSet, leads: range, generator: np.random.Generator, count: int) -> _Examples:
    """Draw samples, and give each one random lead of the group. Chunks keep the memory small."""
    chunk_sizes = [min(_CHUNK_ROWS, count - first) for first in range(0, count, _CHUNK_ROWS)]
    queries = [data.training.draw(generator, size) for size in chunk_sizes]
    drawn_leads = [generator.choice(leads, size) for size in chunk_sizes]
    rows = []
    observed = []
    for query, chunk_leads in zip(queries, drawn_leads, strict=True):
        rows.append(tree_rows(data.features, query, chunk_leads, leads[-1]))
        observed.append(data.training.targets(query, chunk_leads[:, None]).squeeze(-1))
    return _Examples(leads, Summary.concatenate(rows), np.concatenate(observed))


def _fit_group(data: TrainingSet, examples: _Examples, options: TrainingOptions) -> NamedArrays:
    """Fit the boosters of one group of leads, and return each as the bytes of LightGBM's text format."""
    boosters: NamedArrays = {}
    for name in data.learned_pollutants:
        pollutant = POLLUTANTS.index(name)
        row_limit = int(len(examples.observed) * _effort_factor(name))
        chosen = np.flatnonzero(~np.isnan(examples.observed[:, pollutant]))[:row_limit]
        if examples.leads.start <= LAST_LEAD[name] and len(chosen) >= _MIN_ROWS:
            text = _fit_booster(examples, chosen, pollutant, data.scaling, options).model_to_string()
            boosters[_booster_name(name, examples.leads)] = np.frombuffer(text.encode(), np.uint8)
    return boosters


def _fit_booster(
    examples: _Examples, chosen: IntArray, pollutant: int, scaling: Scaling, options: TrainingOptions
) -> "Booster":
    import lightgbm

    centre = scaling.centre[pollutant]
    spread = scaling.spread[pollutant]
    last = examples.rows.pollutants.column("value")[chosen, pollutant]
    observed = (np.sqrt(np.maximum(examples.observed[chosen, pollutant], 0)) - centre) / spread
    # An error of the square root is a larger error of the concentration at a high level.
    relative_level = last.clip(*_WEIGHTED_LEVELS) * spread / max(centre, _MIN_CENTRE)
    weights = np.maximum(1 + relative_level * _WEIGHT_GAIN, _MIN_WEIGHT)
    dataset = lightgbm.Dataset(
        rows_for_pollutant(examples.rows, pollutant, chosen).values, observed - last, weight=weights
    )

    rounds = max(round(options.steps / _STEPS_PER_ROUND * _effort_factor(POLLUTANTS[pollutant])), _MIN_ROUNDS)
    booster_options = {
        "seed": options.seed,
        # Errors grow with the lead, and the threshold with them.
        "alpha": _HUBER_THRESHOLD * np.mean(examples.leads) ** 0.25,
        "learning_rate": min(_TOTAL_LEARNING_RATE / rounds, _MAX_LEARNING_RATE),
    }
    return lightgbm.train(_LIGHTGBM_OPTIONS | booster_options, dataset, rounds)


def _effort_factor(pollutant: Pollutant) -> float:
    """Return the factor for both the rows and the rounds, whose product is the effort."""
    return float(EFFORT[pollutant] ** 0.5)


def _booster_name(pollutant: Pollutant, leads: range) -> str:
    return f"{pollutant} {leads.start}"


def _parse_booster(text: bytes) -> "Booster":
    from lightgbm import Booster

    return Booster(model_str=text.decode())
