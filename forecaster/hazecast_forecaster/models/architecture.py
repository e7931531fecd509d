"""What one network has to define. Scaling, the output layer, training and prediction are shared."""

from typing import Any, Protocol, TypeAlias

from hazecast_forecaster.contract import Parameters
from hazecast_forecaster.features import Features
from hazecast_forecaster.panel import Array

# A Keras or TensorFlow object. Neither library ships types.
Tensor: TypeAlias = Any


class Architecture(Protocol):
    name: str
    # How many hours of features it reads.
    window_hours: int
    needs_weather: bool
    learning_rate: float

    def constants(self) -> Parameters:
        """Fixed arrays that are saved with the weights."""

    def inputs(
        self, features: Features, stations: Array, last_hours: Array, constants: Parameters
    ) -> list[Array]:
        """Arrays of [sample, step, input, channel], for windows that end with `last_hours`."""

    def outputs(self, inputs: list[Tensor], calendar: Tensor, size: int) -> Tensor:
        """The layers. `calendar` has one row for each step of the inputs; the result is [sample, size]."""
