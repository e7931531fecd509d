"""Forecast scores as people read them: mean errors and shares, each beside those of persistence.

The docstrings of the fields are part of the API's reference.
"""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict

from hazecast.forecast.score_sums import (
    LEAD_GROUPS,
    SCORED_PLACES,
    DailyKey,
    DailySums,
    HourlySums,
    LeadRange,
    ScoredPlaces,
    ScoreSums,
    add_up,
)
from hazecast.forecast.types import OUTLOOK_DAYS
from hazecast.measurements.quantities import POLLUTANTS, Pollutant

# Scores are reported for these bands of leads. Each is made up of whole LEAD_GROUPS.
LEAD_BANDS = {
    "1": LeadRange(1, 1),
    "1-6": LeadRange(1, 6),
    "1-24": LeadRange(1, 24),
    "25-48": LeadRange(25, 48),
    "49-72": LeadRange(49, 72),
}


class _Score(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class HourlyScore(_Score):
    """How well the hourly values of one pollutant were forecast in one band of leads."""

    scored: int
    mae: float
    """The mean absolute error of the median, in the pollutant's unit. Only observed hours are scored."""
    persistence_mae: float
    """The mean absolute error of the last value before the origin, on the same hours."""
    inside_band: float
    """The share of observations from q10 to q90. It should be near 0.8."""


class DailyScore(_Score):
    """How well the daily AQI was forecast a number of days ahead."""

    scored: int
    """The number of forecasts, not of days: each run that covers a day counts."""
    aqi_mae: float
    persistence_aqi_mae: float
    """The mean absolute error of persistence: today's hours so far, and then the last value going on."""
    level_accuracy: float
    persistence_level_accuracy: float
    hits: int
    """How often heavy pollution, an AQI above 200, was forecast and came."""
    misses: int
    false_alarms: int
    persistence_hits: int
    persistence_false_alarms: int
    inside_range: float | None
    """The share of observed indices from `aqi_low` to `aqi_high`. Null if no forecast had a range."""
    brier: float | None
    """The mean squared error of the probability of heavy pollution."""


class Scores(_Score):
    """The hourly and daily scores of a set of forecast runs."""

    made_by: dict[str, int]
    """How many series each model really made. Fallbacks are scored with the run that they served in."""
    hourly: dict[Pollutant, dict[str, HourlyScore]]
    """The scores by pollutant, and then by band of leads in hours."""
    daily: dict[ScoredPlaces, dict[int, DailyScore]]
    """The scores of the area, under `city`, and of its stations, by days ahead. The origin's day is 0."""


def scores_of(sums: ScoreSums) -> Scores:
    """Turn sums into scores. A pollutant, band or day with nothing scored is left out."""
    scores = Scores(made_by=sums.series_by_model, hourly={}, daily=daily_scores(sums.daily))
    for pollutant in POLLUTANTS:
        if by_band := _scores_by_band(sums, pollutant):
            scores.hourly[pollutant] = by_band
    return scores


def daily_scores(sums: Mapping[DailyKey, DailySums]) -> dict[ScoredPlaces, dict[int, DailyScore]]:
    """Turn daily sums into scores, by what was scored and by days ahead."""
    scores = {}
    for places in SCORED_PLACES:
        if by_day := _scores_by_day(sums, places):
            scores[places] = by_day
    return scores


def _scores_by_band(sums: ScoreSums, pollutant: Pollutant) -> dict[str, HourlyScore]:
    by_band = {}
    for name, band in LEAD_BANDS.items():
        groups = [group for group in LEAD_GROUPS if band.first <= group.last <= band.last]
        scored = [sums.hourly[pollutant, group] for group in groups if (pollutant, group) in sums.hourly]
        if scored:
            by_band[name] = _hourly_score(add_up(scored))
    return by_band


def _scores_by_day(sums: Mapping[DailyKey, DailySums], places: ScoredPlaces) -> dict[int, DailyScore]:
    scored_days = [ahead for ahead in range(OUTLOOK_DAYS) if (places, ahead) in sums]
    return {ahead: _daily_score(sums[places, ahead]) for ahead in scored_days}


def _hourly_score(sums: HourlySums) -> HourlyScore:
    return HourlyScore(
        scored=int(sums.scored),
        mae=sums.error / sums.scored,
        persistence_mae=sums.persistence_error / sums.scored,
        inside_band=1 - (sums.below_band + sums.above_band) / sums.scored,
    )


def _daily_score(sums: DailySums) -> DailyScore:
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
