"""The model `stl-convlstm-gru`, after Ling and Wang. See docs/papers.md.

Each pollutant is decomposed into trend, season and remainder. A ConvLSTM and a GRU read each part, and the
three branches are added up.
"""

from dataclasses import dataclass

import numpy as np

from hazecast_forecaster.features import stl
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.inputs import POLLUTANT_COLUMNS
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.table import FeatureTable
from hazecast_forecaster.models.artifact import NamedArrays
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_forecaster.models.hyperparameters import Hyperparameters
from hazecast_forecaster.models.neural.architecture import WHOLE, Tensor, import_keras
from hazecast_forecaster.models.neural.windowed import KERNEL_SIZE, InputWindow, WindowedArchitecture

# The paper reads 8 hours.
STL_PAPER_STEPS = 8
CONVLSTM_SETTINGS = Hyperparameters(filters=8, units=32, learning_rate=3e-3, dropout=0.1, length=1.0)


def encode_convlstm_gru(window: InputWindow, settings: Hyperparameters) -> Tensor:
    """Apply a ConvLSTM whose convolution runs across the inputs, and then a GRU."""
    layers = import_keras().layers
    convlstm = layers.ConvLSTM1D(
        settings.filters, KERNEL_SIZE, padding="same", return_sequences=True, unroll=True
    )
    states = InputWindow(hourly=convlstm(window.hourly), calendar=window.calendar)
    return layers.GRU(settings.units, unroll=True)(states.rows())


@dataclass(frozen=True, kw_only=True)
class DecomposedArchitecture(WindowedArchitecture):
    """A network with one branch for each part of the decomposition."""

    def constants(self, options: TrainingOptions) -> NamedArrays:
        """Return the rows of the STL matrix that give the last steps of each part."""
        return {"stl": stl.stl_matrix(options.stl_period_hours)[:, -self.steps :].astype(np.float32)}

    def window_hours(self, constants: NamedArrays) -> int:
        """Return the length of the window that is decomposed, which is far longer than the steps."""
        return int(constants["stl"].shape[-1])

    def inputs(self, features: Features, query: Query, constants: NamedArrays) -> dict[str, FeatureTable]:
        """Return the calendar, and for each part a window that has this part as each pollutant's value."""
        tables = super().inputs(features, query, constants)
        whole = tables.pop(WHOLE)
        hours = query.window(self.window_hours(constants))
        # [sample, hour, pollutant]
        series = features.hourly.column("value")[query.stations[:, None], hours, POLLUTANT_COLUMNS]
        series = np.where(query.visible[:, None, POLLUTANT_COLUMNS], series, 0)
        for part, matrix in zip(stl.PARTS, constants["stl"], strict=True):
            window = FeatureTable(whole.names, whole.values.copy())
            window.column("value")[..., POLLUTANT_COLUMNS] = matrix @ series
            tables[part] = window
        return tables


STL_CONVLSTM_GRU = DecomposedArchitecture(
    name="stl-convlstm-gru",
    encoder=encode_convlstm_gru,
    steps=STL_PAPER_STEPS,
    defaults=dict.fromkeys(stl.PARTS, CONVLSTM_SETTINGS),
)
