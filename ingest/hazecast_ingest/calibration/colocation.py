"""The hours of a node and of a reference station, for a calibration, and the plot of a fit."""

import math
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.geo.station import Station
from hazecast.measurements.hourly_mean import average_hour
from hazecast.measurements.quantities import UNITS, Pollutant
from hazecast.times import HOUR, Period, hour_start, hours_between
from hazecast_ingest.calibration.regression import Agreement, Fit
from hazecast_ingest.hourly.load_readings import LIVE_WINDOW, node_hours
from hazecast_store.db.engine import Connection
from hazecast_store.services.instruments import load_instruments
from hazecast_store.tables import hourly_values, readings
from hazecast_store.tables.nodes import Node


class Colocation(NamedTuple):
    raw: dict[datetime, float]
    humidity: dict[datetime, float]
    reference: dict[datetime, float]


def load_colocation(
    connection: Connection, node: Node, station: Station, pollutant: Pollutant, period: Period, zone: ZoneInfo
) -> Colocation:
    """The node's own hours come from its readings, wherever it is placed and however it is calibrated."""
    hours = hourly_values.between(connection, [station.key], *period)[station.key]
    reference = {
        start: hour.values[pollutant]
        for start, hour in hours.items()
        if pollutant in hour.values and hour.basis.get(pollutant) == "reference"
    }
    if not reference:
        raise HazecastError(
            f"{station.id} has no reference values of {pollutant} in that period. "
            "Import the reference's data, "
            "or mark its node with `hazecast node set ADDRESS --grade reference`."
        )
    found = Colocation({}, {}, reference)
    known = load_instruments(connection, [node.key], with_calibrations=False)
    end = period.start
    while first := readings.first_time(connection, node.key, end, period.end):
        end = min(hour_start(first, zone) + LIVE_WINDOW, period.end)
        for _, start, own in node_hours(connection, known, Period(hour_start(first, zone), end), zone):
            values = average_hour(own).values
            for series, name in ((found.raw, pollutant), (found.humidity, "humidity")):
                if name in values:
                    series[start] = values[name]
    return found


def save_plot(fit: Fit, pollutant: Pollutant, title: str, zone: ZoneInfo, path: Path) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 7.5), layout="constrained")
    figure.suptitle(title, parse_math=False)
    axes = figure.subplot_mosaic("AA;BC")
    label = f"{pollutant} ({UNITS[pollutant]})"
    series = {"raw": (fit.raw, "#c8742b"), "calibrated, held out": (fit.held_out, "#1f6fb2")}
    every_hour = hours_between(fit.hours[0], fit.hours[-1] + HOUR)
    for name, (values, colour) in {"reference": (fit.reference, "black"), **series}.items():
        by_hour = dict(zip(fit.hours, values, strict=True))
        line = [by_hour.get(hour, math.nan) for hour in every_hour]  # a gap is drawn as one
        axes["A"].plot(every_hour, line, color=colour, linewidth=0.8, label=name)  # type: ignore[arg-type]
    axes["A"].set(ylabel=label)
    axes["A"].xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator(zone), zone))  # type: ignore[no-untyped-call]
    axes["A"].legend(ncols=3)
    top = 1.05 * max(fit.raw.max(), fit.reference.max())
    for key, (name, (values, colour)) in zip("BC", series.items(), strict=True):
        scores = Agreement.of(values, fit.reference)
        axes[key].set_title(
            f"RMSE {scores.rmse:.3g}, slope {scores.slope:.2f}, R² {scores.r2:.2f}", fontsize=10
        )
        axes[key].scatter(fit.reference, values, s=6, color=colour, alpha=0.5)
        axes[key].axline((0, 0), slope=1, color="black", linewidth=0.8)
        axes[key].set(
            xlabel=f"reference {label}", ylabel=f"{name} ({UNITS[pollutant]})", xlim=(0, top), ylim=(0, top)
        )
    try:
        figure.savefig(path, dpi=110)
    except ValueError:
        raise HazecastError(f"Cannot plot to {path}. End its name with .png, .svg or .pdf.") from None
