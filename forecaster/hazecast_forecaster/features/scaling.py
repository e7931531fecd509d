"""Standardising the inputs, by the mean and the spread that each had in the training history."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hazecast_forecaster.data.arrays import FloatArray, any_valid, mean_of_valid
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.features.inputs import INPUTS, POLLUTANT_COLUMNS, WEATHER_COLUMNS, panel_inputs

# A model learns nothing about an input that it saw for fewer hours than this.
MIN_TRAINING_HOURS = 28 * 24
# With this many hours, a history counts as covering all seasons.
_WHOLE_YEAR_HOURS = 330 * 24
# An input that varies less than this is constant, and dividing by its spread would only magnify noise.
_MIN_SPREAD = 1e-3
# A broken sensor must not drive a network far outside what it was trained on.
_MAX_SPREADS = 10.0


@dataclass(frozen=True)
class Scaling:
    """How the inputs are standardised. It is learned from the training history alone."""

    # [input]: the mean. It is NaN for weather that training hardly saw, which therefore stays missing
    # when it turns up later.
    centre: FloatArray
    # [input]: the standard deviation.
    spread: FloatArray
    # Whether training saw a whole year. Only then is the day of the year a feature.
    seasonal: bool

    @classmethod
    def fit(cls, history: Panel) -> Self:
        """Learn the scaling of a training history."""
        inputs = panel_inputs(history)
        centre = mean_of_valid(inputs, (0, 1))
        spread = np.sqrt(mean_of_valid((inputs - centre) ** 2, (0, 1)))

        weather_hours = any_valid(inputs[..., WEATHER_COLUMNS], 0).sum(axis=0)
        centre[WEATHER_COLUMNS] = np.where(
            weather_hours < MIN_TRAINING_HOURS, np.nan, centre[WEATHER_COLUMNS]
        )
        pollutant_hours = int(any_valid(history.pollutants, (0, 2)).sum())
        return cls(
            centre=centre,
            spread=np.where(spread > _MIN_SPREAD, spread, 1),
            seasonal=pollutant_hours >= _WHOLE_YEAR_HOURS,
        )

    @classmethod
    def identity(cls) -> Self:
        """Return a scaling that leaves the inputs as they are."""
        return cls(np.zeros(len(INPUTS), np.float32), np.ones(len(INPUTS), np.float32), seasonal=False)

    @property
    def usable_inputs(self) -> tuple[str, ...]:
        """The inputs that reach the model. The others are always missing."""
        return tuple(name for name, centre in zip(INPUTS, self.centre, strict=True) if not np.isnan(centre))

    def apply(self, inputs: FloatArray, columns: slice = slice(None)) -> FloatArray:
        """Standardise an array whose last axis holds the given columns of INPUTS, by default all."""
        scaled = (inputs - self.centre[columns]) / self.spread[columns]
        return np.asarray(np.clip(scaled, -_MAX_SPREADS, _MAX_SPREADS))

    def concentrations(self, scaled: FloatArray) -> FloatArray:
        """Turn scaled values back into concentrations. The last axis holds the pollutants."""
        roots = scaled * self.spread[POLLUTANT_COLUMNS] + self.centre[POLLUTANT_COLUMNS]
        return np.asarray(np.maximum(roots, 0) ** 2)
