"""What the published networks share: they read a window of the last hours, and give every lead at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.inputs import POLLUTANT_COLUMNS
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.table import FeatureTable
from hazecast_forecaster.models.artifact import NamedArrays
from hazecast_forecaster.models.hyperparameters import Hyperparameters
from hazecast_forecaster.models.neural.architecture import (
    WHOLE,
    Architecture,
    OutputShape,
    Tensor,
    import_keras,
)

USUAL_SETTINGS = Hyperparameters(filters=64, units=64, learning_rate=2e-3, dropout=0.1, length=1.0)
KERNEL_SIZE = 3


class InputWindow(NamedTuple):
    """The hours before an origin, as tensors. A step is one hour."""

    # [sample, step, input, feature]
    hourly: Tensor
    # [sample, step, feature]
    calendar: Tensor

    def rows(self) -> Tensor:
        """Return all the features of each step in one row, as [sample, step, feature]."""
        layers = import_keras().layers
        steps = self.hourly.shape[1]
        return layers.Concatenate()([layers.Reshape((steps, -1))(self.hourly), self.calendar])

    def convolved(self, filters: int) -> Tensor:
        """Return the rows after a convolution over time, in which no step sees a later one."""
        convolution = import_keras().layers.Conv1D(filters, KERNEL_SIZE, padding="causal", activation="relu")
        return convolution(self.rows())


# The layers that are particular to a network. They turn a window into one state, [sample, feature].
Encoder: TypeAlias = Callable[[InputWindow, Hyperparameters], Tensor]


@dataclass(frozen=True, kw_only=True)
class WindowedArchitecture(Architecture):
    """A network that encodes the last hours into a state, from which one dense layer gives every lead."""

    encoder: Encoder
    # The length of the window, in hours.
    steps: int

    def window_hours(self, constants: NamedArrays) -> int:
        """Return the length of the window."""
        return self.steps

    def inputs(self, features: Features, query: Query, constants: NamedArrays) -> dict[str, FeatureTable]:
        """Return the calendar of the window, and the window itself under the name of its branch."""
        hours = query.window(self.steps)
        columns = slice(None) if self.needs_past_weather else POLLUTANT_COLUMNS
        window = features.hourly.rows((query.stations[:, None], hours, columns))
        is_visible = query.visible[:, None, columns, None]
        return {
            "calendar": features.calendar.rows(hours),
            WHOLE: FeatureTable(window.names, np.where(is_visible, window.values, 0)),
        }

    def build_branch(
        self, branch: str, inputs: Mapping[str, Tensor], settings: Hyperparameters, shape: OutputShape
    ) -> Tensor:
        """Apply the encoder and the output layer. That layer starts at zero, so training starts gently."""
        layers = import_keras().layers
        state = self.encoder(InputWindow(hourly=inputs[branch], calendar=inputs["calendar"]), settings)
        output = layers.Dense(shape.leads * shape.outputs_per_lead, kernel_initializer="zeros")
        dropout = layers.Dropout(settings.dropout)
        return layers.Reshape(tuple(shape))(output(dropout(state)))
