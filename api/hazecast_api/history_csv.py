"""History as a table with one row for each period. Every cell is ours, so none can be a formula."""

import csv
import io

from hazecast.quantities import AMBIENT, POLLUTANTS, UNITS, Values
from hazecast_api.replies import CityHistory, StationHistory, StationPeriod


def history_csv(history: StationHistory | CityHistory) -> str:
    """Hours of a station give their hourly values. Days and the city give the means behind the index."""
    text = io.StringIO()
    writer = csv.writer(text)
    quantities = AMBIENT if isinstance(history, StationHistory) else POLLUTANTS
    headings = [f"{name} ({UNITS[name]})" for name in quantities]
    writer.writerow(
        ["start", "end", "standard", "aqi", "category", "primary", "status", *headings, "simulated"]
    )
    for period in history.periods:
        values: Values = {name: each.value for name, each in period.pollutants.items()}
        if isinstance(period, StationPeriod) and period.values:
            values = period.values
        ends = [moment and moment.isoformat() for moment in (period.start, period.end)]
        index = [period.standard, period.aqi, period.category, "+".join(period.primary), period.status]
        writer.writerow([*ends, *index, *map(values.get, quantities), str(history.simulated).lower()])
    return text.getvalue()
