"""The index of an area, such as the city, from the indices of its stations."""

from collections.abc import Sequence

from hazecast.aqi.standard import Index, Inputs, Standard


def area_index(
    standard: Standard, stations: Sequence[Index], *, daily: bool, without_worst: bool = False
) -> Index:
    """Concentrations are combined first: a city's index is not the mean of its stations' indices."""
    inputs: Inputs = {}
    for pollutant in standard.pollutants:
        means = [station.inputs[pollutant] for station in stations]
        by_period = {
            period: sorted(each[period] for each in means if period in each)[: -1 if without_worst else None]
            for period in {period for each in means for period in each}
        }
        inputs[pollutant] = {
            period: standard.across_stations(each) for period, each in by_period.items() if each
        }
    monitored = {pollutant for station in stations for pollutant in (*station.sub_indices, *station.missing)}
    return standard.index(inputs, monitored, daily=daily)
