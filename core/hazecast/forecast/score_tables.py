"""Scores as rows of text, for terminals and reports."""

from hazecast.forecast.scores import LEAD_BANDS, Scores
from hazecast.measurements.quantities import UNITS


def hourly_rows(scores: Scores) -> list[dict[str, str]]:
    rows = []
    for pollutant, bands in scores.hourly.items():
        digits = 3 if pollutant == "co" else 2
        errors = {
            band: f"{each.mae:.{digits}f} ({each.persistence_mae:.{digits}f})" for band, each in bands.items()
        }
        whole = [each for band, each in bands.items() if band not in ("1", "1-6")] or [*bands.values()][-1:]
        scored = sum(each.scored for each in whole)
        inside = sum(each.inside_band * each.scored for each in whole) / scored
        row = {"pollutant": f"{pollutant} {UNITS[pollutant]}"} | {
            band: errors.get(band, "-") for band in LEAD_BANDS
        }
        rows.append(row | {"in q10..q90": f"{inside:.0%}", "scored": f"{scored:,}"})
    return rows


def daily_rows(scores: Scores) -> list[dict[str, str]]:
    return [
        {
            "of": scope,
            "day": f"+{day}" if day else "today",
            "AQI error": f"{each.aqi_mae:.1f} ({each.persistence_aqi_mae:.1f})",
            "right level": f"{each.level_accuracy:.0%} ({each.persistence_level_accuracy:.0%})",
            "in range": "-" if each.inside_range is None else f"{each.inside_range:.0%}",
            "heavy: hits": f"{each.hits} ({each.persistence_hits})",
            "misses": f"{each.misses} ({each.hits + each.misses - each.persistence_hits})",
            "false alarms": f"{each.false_alarms} ({each.persistence_false_alarms})",
        }
        for scope, days in scores.daily.items()
        for day, each in days.items()
    ]
