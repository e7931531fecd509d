"""Forecast scores. Sums add up over runs, so the live scorecard and a backtest share every formula."""

from collections.abc import Iterable
from itertools import product
from typing import Literal, NamedTuple, TypeAlias, get_args

from pydantic import BaseModel, ConfigDict

from hazecast.forecast.types import HORIZON_HOURS, OUTLOOK_DAYS
from hazecast.measurements.quantities import POLLUTANTS, Pollutant

# Sums are kept for these leads, and reported for the bands that they make up.
LEAD_GROUPS = ((1, 1), (2, 6), (7, 24), (25, 48), (49, 72), (73, HORIZON_HOURS))
LEAD_BANDS = {"1": (1, 1), "1-6": (1, 6), "1-24": (1, 24), "25-48": (25, 48), "49-72": (49, 72)}

ScoredPlaces: TypeAlias = Literal["city", "stations"]
# HourlySums under "<pollutant> <last lead of the group>", DailySums under "<scope> <days ahead>",
# and the number of series under "made_by <model>".
ScoreSums: TypeAlias = dict[str, list[float]]


class HourlySums(NamedTuple):
    scored: float
    error: float
    persistence_error: float
    below_band: float
    above_band: float


class DailySums(NamedTuple):
    scored: float
    error: float
    persistence_error: float
    right_level: float
    persistence_right_level: float
    hits: float
    misses: float
    false_alarms: float
    persistence_hits: float
    persistence_false_alarms: float
    calibrated: float
    inside_range: float
    brier: float


class _Score(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class HourlyScore(_Score):
    scored: int
    mae: float
    """Of the median, in the pollutant's unit. Hours without an observation are not scored."""
    persistence_mae: float
    """Of the last value before the origin, on the same hours."""
    inside_band: float
    """The share of observations from q10 to q90. It should be near 0.8."""


class DailyScore(_Score):
    scored: int
    """Forecasts, not days: each run that covers a day counts."""
    aqi_mae: float
    persistence_aqi_mae: float
    """Of the last whole day's index."""
    level_accuracy: float
    persistence_level_accuracy: float
    hits: int
    """Heavy pollution, an AQI above 200, that was forecast and came."""
    misses: int
    false_alarms: int
    persistence_hits: int
    persistence_false_alarms: int
    inside_range: float | None
    brier: float | None
    """The mean squared error of the probability of heavy pollution."""


class Scores(_Score):
    made_by: dict[str, int]
    """How many series each model really made. Fallbacks are scored with the run that they served in."""
    hourly: dict[Pollutant, dict[str, HourlyScore]]
    """By band of leads in hours."""
    daily: dict[ScoredPlaces, dict[int, DailyScore]]
    """By days ahead; 0 is the day of the origin."""


def add_to(total: ScoreSums, more: Iterable[tuple[str, Iterable[float]]]) -> None:
    for key, sums in more:
        total[key] = [a + b for a, b in zip(total[key], sums, strict=True)] if key in total else list(sums)


def scores_of(tally: ScoreSums) -> Scores:
    made_by = {key.split()[1]: int(sums[0]) for key, sums in tally.items() if key.startswith("made_by ")}
    scores = Scores(made_by=made_by, hourly={}, daily={})
    for pollutant, (band, (first, last)) in product(POLLUTANTS, LEAD_BANDS.items()):
        keys = [f"{pollutant} {end}" for _, end in LEAD_GROUPS if first <= end <= last]
        if groups := [tally[key] for key in keys if key in tally]:
            scores.hourly.setdefault(pollutant, {})[band] = _hourly(
                HourlySums(*map(sum, zip(*groups, strict=True)))
            )
    for scope, day in product(get_args(ScoredPlaces), range(OUTLOOK_DAYS)):
        if sums := tally.get(f"{scope} {day}"):
            scores.daily.setdefault(scope, {})[day] = _daily(DailySums(*sums))
    return scores


def _hourly(sums: HourlySums) -> HourlyScore:
    return HourlyScore(
        scored=int(sums.scored),
        mae=sums.error / sums.scored,
        persistence_mae=sums.persistence_error / sums.scored,
        inside_band=1 - (sums.below_band + sums.above_band) / sums.scored,
    )


def _daily(sums: DailySums) -> DailyScore:
    return DailyScore(
        scored=int(sums.scored),
        aqi_mae=sums.error / sums.scored,
        persistence_aqi_mae=sums.persistence_error / sums.scored,
        level_accuracy=sums.right_level / sums.scored,
        persistence_level_accuracy=sums.persistence_right_level / sums.scored,
        hits=int(sums.hits),
        misses=int(sums.misses),
        false_alarms=int(sums.false_alarms),
        persistence_hits=int(sums.persistence_hits),
        persistence_false_alarms=int(sums.persistence_false_alarms),
        inside_range=sums.inside_range / sums.calibrated if sums.calibrated else None,
        brier=sums.brier / sums.calibrated if sums.calibrated else None,
    )
