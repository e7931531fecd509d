"""A made-up town with enough history to train every model. The backup and the backtests use it."""

from datetime import datetime
from pathlib import Path

from tests.pinned import made_up, product
from tests.pinned.made_up import DAY, HOUR

LAST_ORIGIN = datetime.fromisoformat("2026-05-20T10:00+08:00")
FIRST_HOUR = LAST_ORIGIN - 45 * DAY
STATIONS = [
    {"station": "bridge", "name": "Bridge", "latitude": 39.93, "longitude": 116.42},
    {"station": "hill", "name": "Hill", "latitude": 40.01, "longitude": 116.4},
    {"station": "mill", "name": "Mill", "latitude": 39.88, "longitude": 116.5},
]


def import_stations():
    made_up.write_table("stations.csv", STATIONS)
    product.hazecast("import", "stations.csv")


def import_hours(first, end):
    """Import pollutants and weather for each station. One hour in twenty is missing."""
    rows = []
    for hour in made_up.hours(first, end):
        for station in (row["station"] for row in STATIONS):
            is_recent = end - hour <= 3 * HOUR
            if is_recent or made_up.noise("gap", station, hour) < 0.9:
                air = made_up.air(station, hour, made_up.usual_pm25(hour))
                rows.append({"station": station, "time": hour.isoformat()} | air | made_up.weather(hour))
    file = Path(f"hours-until-{end:%Y%m%d%H}.csv")
    made_up.write_table(file, rows)
    product.hazecast("import", file, "--stamp", "start")
