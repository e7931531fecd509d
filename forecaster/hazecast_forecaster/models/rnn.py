"""The plain recurrent network of Tang, Tang and Liu: the six pollutants in, no weather, a dense output.

The paper fixes the recurrent weight and predicts the AQI. We learn the weight and predict the
pollutants, so that any standard can be applied.
"""

from hazecast.quantities import POLLUTANTS
from hazecast_forecaster.contract import Parameters
from hazecast_forecaster.features import Features, hours_up_to
from hazecast_forecaster.models.architecture import Tensor
from hazecast_forecaster.panel import Array

UNITS = 96
DROPOUT = 0.1


class PlainRnn:
    name = "rnn"
    window_hours = 24
    needs_weather = False
    learning_rate = 2e-3

    def constants(self) -> Parameters:
        return {}

    def inputs(
        self, features: Features, stations: Array, last_hours: Array, constants: Parameters
    ) -> list[Array]:
        return [
            features.grid[stations[:, None], hours_up_to(last_hours, self.window_hours), : len(POLLUTANTS)]
        ]

    def outputs(self, inputs: list[Tensor], calendar: Tensor, size: int) -> Tensor:
        from hazecast_forecaster.backend import keras

        layers = keras.layers
        steps = layers.Concatenate()([layers.Reshape((self.window_hours, -1))(inputs[0]), calendar])
        # With half the usual gain the state forgets. At full gain a plain RNN learns the last hours poorly.
        state = layers.SimpleRNN(
            UNITS, recurrent_initializer=keras.initializers.Orthogonal(0.5), unroll=True
        )(steps)
        return layers.Dense(size, kernel_initializer="zeros")(layers.Dropout(DROPOUT)(state))
