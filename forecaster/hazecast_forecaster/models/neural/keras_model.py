"""An architecture as a Keras model that gives quantiles in real units."""

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features.encode import Features, Scaling, blank_features
from hazecast_forecaster.features.sampler import Query
from hazecast_forecaster.models.base import Hypers, Parameters
from hazecast_forecaster.models.neural.architecture import Architecture, Tensor
from hazecast_forecaster.models.neural.backend import keras, tf

PREDICTION_BATCH = 1024
_LEADS = np.arange(1, HORIZON_HOURS + 1, dtype=np.float32)
# The share of the last value that the median starts training with, by lead.
_FIRST_MEMORY = np.tile(np.exp(-_LEADS / 24), (len(POLLUTANTS), 1))
# The size of a typical error by lead, in spreads. Scaled by it, all leads suit one learning rate.
_OUTPUT_SCALE = np.sqrt(1 - np.exp(-_LEADS / 12))[:, None]


class Graph:
    def __init__(
        self, architecture: Architecture, hypers: Hypers, scaling: Scaling, constants: Parameters
    ) -> None:
        self.architecture, self._constants = architecture, constants
        hours = architecture.window_hours(constants)
        examples = self.inputs(
            blank_features(hours, scaling), Query.plain(np.array([0]), np.array([hours - 1]))
        )
        *own, last = inputs = [keras.Input(example.shape[1:]) for example in examples]
        shape = (HORIZON_HOURS, len(POLLUTANTS) * len(QUANTILE_LEVELS))
        branches = {name: architecture.branch(name, own, hypers, shape) for name in architecture.defaults}
        self.model = keras.Model(inputs, _quantiles(sum(branches.values()), last, scaling))
        # Each branch trains by its own settings, and the first one trains the shared output too.
        first, *others = branches
        self.variables = {name: _upstream_variables(branches[name], own) for name in others}
        taken = {id(variable) for group in self.variables.values() for variable in group}
        self.variables[first] = [each for each in self.model.trainable_variables if id(each) not in taken]
        signature = [[tf.TensorSpec(each.shape) for each in inputs]]
        self._forward = tf.function(self.model, input_signature=signature, autograph=False)

    def inputs(self, features: Features, query: Query) -> list[Array]:
        """The architecture's, then the last values."""
        last = features.grid[query.stations, query.last_hours, : len(POLLUTANTS), 0]
        return [*self.architecture.inputs(features, query, self._constants), last]

    def predict(self, inputs: list[Array]) -> Array:
        """[sample, pollutant, lead, quantile]"""
        firsts = range(0, len(inputs[0]), PREDICTION_BATCH)
        return np.concatenate(
            [self._forward([each[first : first + PREDICTION_BATCH] for each in inputs]) for first in firsts]
        )

    def weights(self) -> Parameters:
        return {f"weight_{index}": weight for index, weight in enumerate(self.model.get_weights())}

    def restore(self, parameters: Parameters) -> None:
        self.model.set_weights([parameters[name] for name in self.weights()])


def _upstream_variables(output: Tensor, inputs: list[Tensor]) -> list[Tensor]:
    return list(keras.Model(inputs, [output, *inputs]).trainable_variables)


def _quantiles(outputs: Tensor, last: Tensor, scaling: Scaling) -> Tensor:
    """The median is a fading share of the last value plus a correction. The band grows out from it."""
    ops, count = keras.ops, len(POLLUTANTS)
    memory = keras.layers.EinsumDense(
        "sp,pl->spl", _FIRST_MEMORY.shape, kernel_initializer=lambda shape, dtype=None: _FIRST_MEMORY
    )(last)
    by_pollutant = ops.transpose(keras.layers.Reshape((HORIZON_HOURS, count, -1))(outputs), (0, 2, 1, 3))
    below, correction, above = ops.split(by_pollutant, 3, axis=-1)
    offsets = ops.concatenate(
        [correction - ops.softplus(below), correction, correction + ops.softplus(above)], -1
    )
    centre, spread = (np.nan_to_num(each[:count, None, None]) for each in (scaling.centre, scaling.spread))
    roots = (ops.expand_dims(memory, -1) + offsets * _OUTPUT_SCALE) * spread + centre
    return roots * ops.abs(
        roots
    )  # a square that keeps its sign, so that the gradient can leave the negatives
