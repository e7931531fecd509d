"""Scores as rows of text, for terminals and reports. Persistence's figure follows each in brackets."""

from collections.abc import Mapping

from hazecast.forecast.scores import LEAD_BANDS, DailyScore, HourlyScore, Scores
from hazecast.measurements.quantities import UNITS, Pollutant

# These bands lie within "1-24", so a total over all bands would count their hours twice.
_NESTED_BANDS = ("1", "1-6")


def hourly_rows(scores: Scores) -> list[dict[str, str]]:
    """Return a row for each pollutant, with its mean absolute error in each band of leads."""
    return [_hourly_row(pollutant, by_band) for pollutant, by_band in scores.hourly.items()]


def daily_rows(scores: Scores) -> list[dict[str, str]]:
    """Return a row for each day ahead, first for the city and then for the stations."""
    rows = []
    for places, by_day in scores.daily.items():
        for days_ahead, score in by_day.items():
            rows.append(_daily_row(places, days_ahead, score))
    return rows


def _hourly_row(pollutant: Pollutant, by_band: Mapping[str, HourlyScore]) -> dict[str, str]:
    # CO is in mg/m³, so its errors are small numbers.
    digits = 3 if pollutant == "co" else 2
    row = {"pollutant": f"{pollutant} {UNITS[pollutant]}"}
    for band in LEAD_BANDS:
        score = by_band.get(band)
        row[band] = f"{score.mae:.{digits}f} ({score.persistence_mae:.{digits}f})" if score else "-"
    disjoint = [score for band, score in by_band.items() if band not in _NESTED_BANDS]
    scored = sum(score.scored for score in disjoint)
    inside_band = sum(score.inside_band * score.scored for score in disjoint)
    row["in q10..q90"] = f"{inside_band / scored:.0%}"
    row["scored"] = f"{scored:,}"
    return row


def _daily_row(places: str, days_ahead: int, score: DailyScore) -> dict[str, str]:
    heavy_days = score.hits + score.misses
    return {
        "of": places,
        "day": f"+{days_ahead}" if days_ahead else "today",
        "AQI error": f"{score.aqi_mae:.1f} ({score.persistence_aqi_mae:.1f})",
        "right level": f"{score.level_accuracy:.0%} ({score.persistence_level_accuracy:.0%})",
        "in range": "-" if score.inside_range is None else f"{score.inside_range:.0%}",
        "heavy: hits": f"{score.hits} ({score.persistence_hits})",
        "misses": f"{score.misses} ({heavy_days - score.persistence_hits})",
        "false alarms": f"{score.false_alarms} ({score.persistence_false_alarms})",
    }
