"""The US EPA's performance targets for air sensors, and the scores that are held against them."""

from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from hazecast.measurements.quantities import Pollutant
from hazecast.measurements.units import MASS_PER_VOLUME
from hazecast_ingest.calibration.regression import FloatArray, rmse

Score: TypeAlias = Literal["r2", "slope", "intercept", "rmse"]


class Target(NamedTuple):
    """The limits for one pollutant, in its stored unit."""

    # R² must be at least this.
    r2: float
    # The slope must be within this of 1, and the intercept within this of 0.
    slope_within: float
    intercept_within: float
    # The RMSE must be at most this.
    rmse: float
    # Where this is given, an RMSE of at most this share of the reference's mean will do as well.
    nrmse: float | None = None

    def describe_limits(self) -> dict[Score, str]:
        """Write the limit of each score for people."""
        rmse_limit = f"≤ {self.rmse}"
        if self.nrmse is not None:
            rmse_limit += f" or {self.nrmse:.0%} of the mean"
        return {
            "r2": f"≥ {self.r2}",
            "slope": f"1 ± {self.slope_within}",
            "intercept": f"± {self.intercept_within}",
            "rmse": rmse_limit,
        }


def _gas_target(
    gas: Pollutant, *, r2: float, slope_within: float, intercept_within: float, rmse: float
) -> Target:
    """Convert a target that the EPA gives in ppb, or in ppm for CO, to the gas's stored unit."""
    mass_per_volume = float(MASS_PER_VOLUME[gas])
    return Target(
        r2=r2,
        slope_within=slope_within,
        intercept_within=round(intercept_within * mass_per_volume, 2),
        rmse=round(rmse * mass_per_volume, 2),
    )


# The values are those in the EPA's sensortoolkit.
EPA_TARGETS: dict[Pollutant, Target] = {
    "pm25": Target(r2=0.7, slope_within=0.35, intercept_within=5, rmse=7, nrmse=0.3),
    "pm10": Target(r2=0.7, slope_within=0.35, intercept_within=10, rmse=14, nrmse=0.3),
    "o3": _gas_target("o3", r2=0.8, slope_within=0.2, intercept_within=5, rmse=5),
    "no2": _gas_target("no2", r2=0.7, slope_within=0.35, intercept_within=5, rmse=15),
    "so2": _gas_target("so2", r2=0.7, slope_within=0.35, intercept_within=5, rmse=15),
    "co": _gas_target("co", r2=0.8, slope_within=0.2, intercept_within=0.05, rmse=0.15),
}


class Agreement(NamedTuple):
    """How well a sensor agrees with a reference. The line is that of the sensor against the reference."""

    r2: float
    slope: float
    intercept: float
    rmse: float
    # The RMSE as a share of the reference's mean.
    nrmse: float

    @classmethod
    def of(cls, sensor: FloatArray, reference: FloatArray) -> Self:
        """Score a sensor's values against the reference's. Both arrays have the shape [hour]."""
        slope, intercept = np.polyfit(reference, sensor, deg=1)
        correlation = np.corrcoef(sensor, reference)[0, 1]
        error = rmse(sensor, reference)
        return cls(
            r2=float(correlation**2),
            slope=float(slope),
            intercept=float(intercept),
            rmse=error,
            nrmse=float(error / reference.mean()),
        )

    def meets(self, target: Target) -> dict[Score, bool]:
        """Say for each score whether it is within the target."""
        meets_relative_error = target.nrmse is not None and 0 <= self.nrmse <= target.nrmse
        return {
            "r2": self.r2 >= target.r2,
            "slope": abs(self.slope - 1) <= target.slope_within,
            "intercept": abs(self.intercept) <= target.intercept_within,
            "rmse": self.rmse <= target.rmse or meets_relative_error,
        }
