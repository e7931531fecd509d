"""STL-ConvLSTM-GRU of Ling and Wang: one branch each for trend, season and remainder, then their sum.

The paper decomposes the whole series, which shows the model its future. We decompose only the week
before each origin, and do so for all six pollutants.
"""

import numpy as np

from hazecast.quantities import POLLUTANTS
from hazecast_forecaster.contract import Parameters
from hazecast_forecaster.features import Features, hours_up_to
from hazecast_forecaster.models.architecture import Tensor
from hazecast_forecaster.panel import Array
from hazecast_forecaster.stl import stl_matrix

PERIOD_HOURS = 24
STEPS = 8  # as in the paper
FILTERS = 8
GRU_UNITS = 32
DROPOUT = 0.1


class StlConvLstmGru:
    name = "stl-convlstm-gru"
    window_hours = 7 * PERIOD_HOURS
    needs_weather = True
    learning_rate = 3e-3

    def constants(self) -> Parameters:
        return {"stl": stl_matrix(self.window_hours, PERIOD_HOURS)[:, -STEPS:].astype(np.float32)}

    def inputs(
        self, features: Features, stations: Array, last_hours: Array, constants: Parameters
    ) -> list[Array]:
        """Each branch sees its part of every pollutant in place of the value, beside the other inputs."""
        week = features.grid[
            stations[:, None], hours_up_to(last_hours, self.window_hours), : len(POLLUTANTS), 0
        ]
        recent = features.grid[stations[:, None], hours_up_to(last_hours, STEPS)]
        branches = [recent.copy() for _ in constants["stl"]]
        for branch, matrix in zip(branches, constants["stl"], strict=True):
            branch[:, :, : len(POLLUTANTS), 0] = matrix @ week
        return branches

    def outputs(self, inputs: list[Tensor], calendar: Tensor, size: int) -> Tensor:
        from hazecast_forecaster.backend import keras

        layers = keras.layers
        parts = []
        for branch in inputs:
            across_inputs = layers.ConvLSTM1D(FILTERS, 3, padding="same", return_sequences=True, unroll=True)(
                branch
            )
            steps = layers.Concatenate()([layers.Reshape((STEPS, -1))(across_inputs), calendar])
            state = layers.GRU(GRU_UNITS, unroll=True)(steps)
            parts.append(layers.Dense(size, kernel_initializer="zeros")(layers.Dropout(DROPOUT)(state)))
        return layers.Add()(parts)
