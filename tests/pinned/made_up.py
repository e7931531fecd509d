"""Made-up air and weather, the same on every machine. Any change here changes all expected files."""

import csv
import math
import random
from datetime import timedelta
from pathlib import Path

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
# The concentration of each pollutant when PM2.5 is 1 µg/m³ above its floor, and that floor.
_SHARES = {"pm25": (1, 0), "pm10": (1.2, 20), "so2": (0.06, 4), "no2": (0.25, 18), "co": (0.008, 0.4)}


def hours(first, end):
    return [first + index * HOUR for index in range((end - first) // HOUR)]


def noise(*key):
    """Give a number from -1 to 1 that depends on the key alone."""
    return random.Random(" ".join(map(str, key))).random() * 2 - 1


def _wave(moment, period_hours):
    return math.sin(2 * math.pi * moment.timestamp() / 3600 / period_hours)


def usual_pm25(moment):
    return 62 + 30 * _wave(moment, 113) + 14 * _wave(moment, 41) + 9 * _wave(moment, 24)


def air(station, moment, city_pm25):
    """Give a station's pollutants while the city as a whole has `city_pm25`."""
    level = city_pm25 * (1 + 0.1 * noise(station))
    values = {
        name: round(
            (floor + share * level) * (1 + 0.07 * noise(station, name, moment)), 2 if share < 0.01 else 1
        )
        for name, (share, floor) in _SHARES.items()
    }
    return values | {"o3": round(60 + 35 * _wave(moment, 24) + 6 * noise(station, "o3", moment), 1)}


def weather(moment):
    """The wind is calm when the air is dirty."""
    return {
        "temperature": round(4 + 5 * _wave(moment, 24) + noise("temperature", moment), 1),
        "humidity": round(55 - 15 * _wave(moment, 24) + 12 * _wave(moment, 113), 1),
        "pressure": round(1018 - 6 * _wave(moment, 113) + 0.3 * noise("pressure", moment), 1),
        "wind_speed": round(2.8 - 1.8 * _wave(moment, 113) + 0.6 * noise("wind", moment), 1),
        "wind_direction": round(270 - 110 * _wave(moment, 113) + 30 * noise("direction", moment)) % 360,
        "precipitation": 0.4 if noise("rain", moment) > 0.93 else 0,
    }


def write_table(name, rows):
    """Write rows as CSV, with every column that any of them has."""
    columns = dict.fromkeys(column for row in rows for column in row)
    with Path(name).open("w", encoding="utf-8", newline="") as stream:
        titles = {column: "co (mg/m3)" if column == "co" else column for column in columns}
        writer = csv.DictWriter(stream, columns)
        writer.writerow(titles)
        writer.writerows(rows)


def write_weather_forecast(name, first):
    write_table(name, [{"time": hour.isoformat()} | weather(hour) for hour in hours(first, first + 4 * DAY)])
