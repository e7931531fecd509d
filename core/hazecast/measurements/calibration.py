"""Calibrations of cheap sensors: the forms, and a dated record of one."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, ConfigDict

from hazecast.measurements.quantities import Pollutant

Form: TypeAlias = Literal["line", "line-humidity", "kohler", "epa-2021", "epa-extended"]

# A usual start for urban aerosol. Local fits range from 0.04 up.
DEFAULT_KAPPA = 0.4
# Growth goes to infinity at saturation, so humidity is capped.
_MAX_WATER_ACTIVITY = 0.95
_PARTICLE_DENSITY_G_CM3 = 1.65


class Correction(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    form: Form
    slope: float = 1.0
    intercept: float = 0.0
    per_humidity: float = 0.0
    kappa: float = 0.0

    @property
    def needs_humidity(self) -> bool:
        return self.form != "line"

    def apply(self, raw: float, humidity: float) -> float:
        """`humidity` is the sensor's own, in %."""
        if self.form in _PUBLISHED:
            return _PUBLISHED[self.form](raw, humidity)
        return self.slope * dried(raw, humidity, self.kappa) + self.per_humidity * humidity + self.intercept

    def __str__(self) -> str:
        if self.form in _PUBLISHED:
            return self.form
        raw = f"raw dried with κ = {self.kappa:g}" if self.form == "kohler" else "raw"
        humid = f" {self.per_humidity:+.4g} × humidity" if self.per_humidity else ""
        return f"{self.slope:.4g} × {raw}{humid} {self.intercept:+.4g}"


class Calibration(NamedTuple):
    """It holds from `since` until the node's next one for the quantity begins."""

    key: int
    node_key: int
    quantity: Pollutant
    since: datetime
    correction: Correction
    note: str
    author: str
    created_at: datetime
    revoked_at: datetime | None


def dried(raw: float, humidity: float, kappa: float) -> float:
    """κ-Köhler growth, as in Crilley et al. (2018), Atmos. Meas. Tech. 11, 709."""
    activity = min(humidity / 100, _MAX_WATER_ACTIVITY)
    return raw / (1 + kappa / _PARTICLE_DENSITY_G_CM3 * activity / (1 - activity))


def _epa_2021(raw: float, humidity: float) -> float:
    """Barkjohn et al. (2021), Atmos. Meas. Tech. 14, 4617, for a Plantower's CF=1 values."""
    return 0.524 * raw - 0.0862 * humidity + 5.75


def _epa_extended(raw: float, humidity: float) -> float:
    """The US EPA's five pieces, for a Plantower's atmospheric values. They hold in smoke too."""
    low, middle = _epa_2021(raw, humidity), 0.786 * raw - 0.0862 * humidity + 5.75
    high = 2.966 + 0.69 * raw + 0.000884 * raw**2
    first, second, share = (low, middle, (raw - 30) / 20) if raw < 210 else (middle, high, (raw - 210) / 50)
    return first + min(max(share, 0), 1) * (second - first)


_PUBLISHED: dict[Form, Callable[[float, float], float]] = {
    "epa-2021": _epa_2021,
    "epa-extended": _epa_extended,
}
