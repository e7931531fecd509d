"""The rows that the boosted trees read. Each row is one sample at one lead."""

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.arrays import IntArray
from hazecast_forecaster.features.calendar import TIME_OF_DAY
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.summary import Summary, summarise
from hazecast_forecaster.features.table import FeatureTable
from hazecast_forecaster.features.weather_forecast import CITY_WEATHER, PRESENCE, future_weather

# The trees of a pollutant read all of its own features, and only these of each other pollutant.
OTHER_POLLUTANT_FEATURES = ("value", "change_1h", "city_change_1h")
# The city's forecast weather is averaged over each of these numbers of hours up to the lead.
_WEATHER_MEAN_HOURS = (4, 24)


def tree_rows(features: Features, query: Query, leads: IntArray, last_lead: int) -> Summary:
    """Return what is known at each origin, and about the hour of that sample's lead.

    `leads` has one lead for each sample, and none is later than `last_lead`.
    """
    summary = summarise(features, query)
    if last_lead == 1:
        # The next hour's weather tells next to nothing.
        return summary

    weather = future_weather(features, query, last_lead)
    weather_values = [name for name in weather.names if name not in PRESENCE]
    at_lead = FeatureTable.join(
        features.calendar.rows(query.last_hours + leads).select(TIME_OF_DAY),
        weather.rows((np.arange(len(leads)), leads - 1)).select(weather_values),
        _means_up_to_lead(weather.select(CITY_WEATHER), leads),
    )
    shared = FeatureTable.join(
        summary.shared, FeatureTable.from_columns({"lead": leads}), at_lead.prefixed("at_lead")
    )
    return Summary(summary.pollutants, shared)


def rows_for_pollutant(rows: Summary, pollutant: int, chosen: IntArray | slice = slice(None)) -> FeatureTable:
    """Return the chosen rows as the trees of one pollutant read them, as [row, feature]."""
    other_names = [name for position, name in enumerate(POLLUTANTS) if position != pollutant]
    of_all = rows.pollutants.select(OTHER_POLLUTANT_FEATURES).rows(chosen)
    of_others = FeatureTable(of_all.names, np.delete(of_all.values, pollutant, axis=1))
    return FeatureTable.join(
        rows.pollutants.rows(np.s_[:, pollutant]).rows(chosen),
        of_others.flattened(other_names),
        rows.shared.rows(chosen),
    )


def _means_up_to_lead(weather: FeatureTable, leads: IntArray) -> FeatureTable:
    """Average a [sample, lead, feature] table over the last hours up to each sample's lead."""
    samples = np.arange(len(leads))
    # The total at position n is that of the first n leads.
    totals = np.cumsum(np.pad(weather.values, ((0, 0), (1, 0), (0, 0))), axis=1)
    tables = []
    for hours in _WEATHER_MEAN_HOURS:
        covered_hours = np.minimum(leads, hours)
        sums = totals[samples, leads] - totals[samples, leads - covered_hours]
        tables.append(FeatureTable(weather.names, sums / covered_hours[:, None]).prefixed(f"mean_{hours}h"))
    return FeatureTable.join(*tables)
