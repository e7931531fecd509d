"""An architecture as a Keras model that gives quantiles in real units."""

import numpy as np

from hazecast.forecasts import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast.quantities import POLLUTANTS
from hazecast_forecaster.backend import keras, tf
from hazecast_forecaster.contract import Parameters
from hazecast_forecaster.features import CALENDAR_SIZE, CHANNELS, INPUTS, Features, Scaling, hours_up_to
from hazecast_forecaster.models.architecture import Architecture, Tensor
from hazecast_forecaster.panel import Array

PREDICTION_BATCH = 1024
OUTPUT_SHAPE = (len(POLLUTANTS), HORIZON_HOURS, len(QUANTILE_LEVELS))
_LEADS = np.arange(1, HORIZON_HOURS + 1, dtype=np.float32)
# The share of the last value that the median starts training with, by lead.
_FIRST_MEMORY = np.tile(np.exp(-_LEADS / 24), (len(POLLUTANTS), 1))
# The size of a typical error by lead, in spreads. Scaled by it, all leads suit one learning rate.
_OUTPUT_SCALE = np.sqrt(1 - np.exp(-_LEADS / 12))[:, None]


class Graph:
    def __init__(self, architecture: Architecture, scaling: Scaling, constants: Parameters) -> None:
        self._architecture, self._constants = architecture, constants
        hours = architecture.window_hours
        blank = Features(
            np.zeros((1, hours, len(INPUTS), len(CHANNELS))), np.zeros((hours, CALENDAR_SIZE)), np.zeros(0)
        )
        examples = self.inputs(blank, np.array([0]), np.array([hours - 1]))
        *windows, calendar, last = inputs = [keras.Input(example.shape[1:]) for example in examples]
        outputs = architecture.outputs(windows, calendar, int(np.prod(OUTPUT_SHAPE)))
        self.model = keras.Model(inputs, _quantiles(outputs, last, scaling))
        signature = [[tf.TensorSpec(each.shape) for each in inputs]]
        self._forward = tf.function(self.model, input_signature=signature, autograph=False)

    def inputs(self, features: Features, stations: Array, last_hours: Array) -> list[Array]:
        """The architecture's windows, then the calendar of their steps, then the last values."""
        windows = self._architecture.inputs(features, stations, last_hours, self._constants)
        calendar = features.calendar[hours_up_to(last_hours, windows[0].shape[1])]
        return [*windows, calendar, features.grid[stations, last_hours, : len(POLLUTANTS), 0]]

    def predict(self, features: Features, stations: Array, last_hours: Array) -> Array:
        """[sample, pollutant, lead, quantile]"""
        parts = [
            slice(first, first + PREDICTION_BATCH) for first in range(0, len(stations), PREDICTION_BATCH)
        ]
        return np.concatenate(
            [self._forward(self.inputs(features, stations[part], last_hours[part])) for part in parts]
        )

    def weights(self) -> Parameters:
        return {f"weight_{index}": weight for index, weight in enumerate(self.model.get_weights())}

    def restore(self, parameters: Parameters) -> None:
        self.model.set_weights([parameters[name] for name in self.weights()])


def _quantiles(outputs: Tensor, last: Tensor, scaling: Scaling) -> Tensor:
    """The median is a fading share of the last value plus a correction. The band grows out from it."""
    ops = keras.ops
    memory = keras.layers.EinsumDense(
        "sp,pl->spl", OUTPUT_SHAPE[:2], kernel_initializer=lambda shape, dtype=None: _FIRST_MEMORY
    )(last)
    below, correction, above = ops.split(keras.layers.Reshape(OUTPUT_SHAPE)(outputs), 3, axis=-1)
    offsets = ops.concatenate(
        [correction - ops.softplus(below), correction, correction + ops.softplus(above)], -1
    )
    centre, spread = (
        np.nan_to_num(each[: len(POLLUTANTS), None, None]) for each in (scaling.centre, scaling.spread)
    )
    roots = (ops.expand_dims(memory, -1) + offsets * _OUTPUT_SCALE) * spread + centre
    return roots * ops.abs(
        roots
    )  # a square that keeps its sign, so that the gradient can leave the negatives
