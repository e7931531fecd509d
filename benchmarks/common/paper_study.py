"""The experiment that the three papers share: train a network on early hours, and predict each next hour."""

from typing import NamedTuple

import numpy as np

from hazecast.times import HOUR
from hazecast_forecaster.data.arrays import fill_forward
from hazecast_forecaster.features import stl
from hazecast_forecaster.features.encode import encode
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.scaling import Scaling
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_forecaster.models.neural.architecture import OutputShape
from hazecast_forecaster.models.neural.backend import keras
from hazecast_forecaster.models.registry import NETWORKS

from .panels import hours_before

BATCH_SIZE = 64
STL_PERIOD_HOURS = 230
# The first sample needs this many hours before it, for the longest window of any network.
LEAD_IN_HOURS = stl.window_hours(STL_PERIOD_HOURS)


class Effort(NamedTuple):
    """How much training each figure rests on."""

    steps: int
    seed_count: int


class Study:
    """One split of a panel, whose last `test_hours` are the test.

    `series` is what to predict, in the shape [station, hour, output]. `observed`, `persistence` and each
    prediction have the shape [test sample, output].
    """

    def __init__(self, panel, series, test_hours, effort):
        self.panel = panel
        self.test_hours = test_hours
        self._series = series
        self._filled_series = fill_forward(series, panel.hours)
        self._effort = effort

        first_test_hour = panel.hours - test_hours
        scaling = Scaling.fit(hours_before(panel, panel.start + first_test_hour * HOUR))
        self.features = encode(panel, scaling)

        stations, last_hours = self._usable_samples()
        is_test = last_hours + 1 >= first_test_hour
        self._training = Query.plain(stations[~is_test], last_hours[~is_test])
        self.test = Query.plain(stations[is_test], last_hours[is_test])
        self.observed = self._next_values(self.test)
        self.persistence = self._last_values(self.test)

    def predictions(self, network, change_inputs=None):
        """Train a network once with each seed, and return its predictions of the test hours for each.

        `change_inputs(tables, query)` may alter the input tables that were made for a query.
        """
        return [self._predict(network, seed, change_inputs) for seed in range(self._effort.seed_count)]

    def _usable_samples(self):
        """Return the stations and last hours that have a lead-in, a last value and a next value."""
        has_values = ~np.isnan(self._filled_series[:, :-1] + self._series[:, 1:]).any(axis=-1)
        has_lead_in = np.arange(self.panel.hours - 1) >= LEAD_IN_HOURS - 1
        return np.nonzero(has_values & has_lead_in)

    def _last_values(self, query):
        return self._filled_series[query.stations, query.last_hours]

    def _next_values(self, query):
        return self._series[query.stations, query.last_hours + 1]

    def _predict(self, network, seed, change_inputs):
        """Train on the change from the last value, scaled by its mean size, and predict the test hours."""
        steps = self._effort.steps
        keras.utils.set_random_seed(seed)
        architecture = NETWORKS[network].architecture
        options = TrainingOptions(seed=seed, steps=steps, stl_period_hours=STL_PERIOD_HOURS)
        constants = architecture.constants(options)

        def inputs_for(query):
            tables = architecture.inputs(self.features, query, constants)
            if change_inputs:
                change_inputs(tables, query)
            return {name: table.values for name, table in tables.items()}

        drawn = np.random.default_rng(seed).integers(len(self._training), size=steps * BATCH_SIZE)
        training = self._training.take(drawn)
        training_inputs = inputs_for(training)
        changes = self._next_values(training) - self._last_values(training)
        scale = np.abs(changes).mean(axis=0)

        model = _build_model(architecture, training_inputs, output_count=len(scale), steps=steps)
        labels = changes / scale
        model.fit(list(training_inputs.values()), labels, batch_size=BATCH_SIZE, shuffle=False, verbose=0)
        predicted_changes = np.asarray(model(list(inputs_for(self.test).values()))) * scale
        return np.maximum(self.persistence + predicted_changes, 0)


def _build_model(architecture, example_inputs, output_count, steps):
    """Compile the product's layers, with their default settings, for a single lead."""
    inputs = {name: keras.Input(values.shape[1:]) for name, values in example_inputs.items()}
    shape = OutputShape(leads=1, outputs_per_lead=output_count)
    branches = [
        architecture.build_branch(branch, inputs, settings, shape)
        for branch, settings in architecture.defaults.items()
    ]
    model = keras.Model(list(inputs.values()), sum(branches)[:, 0])
    first_settings, *_ = architecture.defaults.values()
    learning_rate = keras.optimizers.schedules.CosineDecay(first_settings.learning_rate, steps)
    model.compile(keras.optimizers.Adam(learning_rate), "mae")
    return model
