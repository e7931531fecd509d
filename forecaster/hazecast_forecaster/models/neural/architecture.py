"""What one network has to define. Scaling, the output layer, training and prediction are shared."""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.sampler import Query
from hazecast_forecaster.models.base import Hypers, Parameters, TrainingOptions

# A Keras or TensorFlow object. Neither library ships types.
Tensor: TypeAlias = Any

# The one branch of a network that has no others.
WHOLE = "whole"


class Architecture(ABC):
    name: str
    defaults: Hypers
    # The settings that its layers ignore, and that a search therefore leaves alone.
    unused: tuple[str, ...] = ()
    needs_past_weather = True
    takes_future_weather = False
    batch_size = 128
    # How many are trained from different seeds, and averaged.
    copies = 1
    # The weight of each pollutant in the loss.
    emphasis: tuple[float, ...] = (1, 1, 1, 1, 1, 1)
    # XLA speeds up long recurrences, and slows down convolutions.
    compiled = False

    def constants(self, training: TrainingOptions) -> Parameters:
        """Fixed arrays that are saved with the weights."""
        return {}

    @abstractmethod
    def window_hours(self, constants: Parameters) -> int:
        """How many hours of features it reads."""

    @abstractmethod
    def inputs(self, features: Features, query: Query, constants: Parameters) -> list[Array]: ...

    @abstractmethod
    def branch(self, name: str, inputs: list[Tensor], hypers: Hypers, shape: tuple[int, int]) -> Tensor:
        """The layers of one branch, to [sample, lead, output]. The branches are added up."""
