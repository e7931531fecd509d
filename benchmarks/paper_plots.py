"""The plots of papers.py."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hazecast.measurements.quantities import AMBIENT
from hazecast_forecaster.data.arrays import FloatArray, fill_forward
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.features import stl

if TYPE_CHECKING:
    from papers import Study

DPI = 80
SHOWN_HOURS = 206


def against_observed(path: Path, study: "Study", label: str, model: str, predicted: FloatArray) -> None:
    """The first test hours of the first station."""
    own, hours = study.test.stations == 0, study.test.last_hours - study.test.last_hours.min()
    figure = Figure((10, 2.8), layout="constrained")
    axes = figure.subplots()
    for values, name, colour in (
        (study.observed[:, 0], "observed", "black"),
        (predicted, f"{model}, one hour ahead", "#D55E00"),
    ):
        line = np.full(study.test_hours, np.nan)
        line[hours[own]] = values[own]
        axes.plot(line[:SHOWN_HOURS], color=colour, linewidth=1, label=name)
    axes.set(xlabel=f"Test hour at {study.panel.station_ids[0]}", ylabel=label, ylim=(0, None))
    axes.legend(frameon=False)
    figure.savefig(path, dpi=DPI)


def stl_parts(path: Path, panel: Panel, period_hours: int) -> None:
    """The last window of the first station, as a forecast from its end would decompose it."""
    window = fill_forward(panel.pollutants, panel.hours)[0, -stl.window_hours(period_hours) :, 0]
    figure = Figure((10, 5), layout="constrained")
    rows = zip(("PM2.5", *stl.PARTS), (window, *stl.decompose(window, period_hours)), strict=True)
    for axes, (name, values) in zip(figure.subplots(4, sharex=True), rows, strict=True):
        axes.plot(np.arange(-len(window), 0), values, color="#0072B2", linewidth=1)
        axes.set(ylabel=f"{name}\nµg/m³")
    figure.supxlabel(f"Hours before the origin at {panel.station_ids[0]}; period {period_hours} h")
    figure.savefig(path, dpi=DPI)


def correlations(path: Path, cities: dict[str, Panel]) -> None:
    tables = {}
    for city, panel in cities.items():
        hours = pd.DataFrame(panel.values.reshape(-1, len(AMBIENT)), columns=AMBIENT).drop(
            columns="wind_direction"
        )
        tables[city] = hours.dropna(axis=1, how="all").corr()
    figure = Figure((12, 6), layout="constrained")
    panes = figure.subplots(1, len(tables), width_ratios=[len(table) for table in tables.values()])
    for axes, (city, table) in zip(panes, tables.items(), strict=True):
        axes.imshow(table, cmap="RdBu_r", vmin=-1, vmax=1)
        axes.set_title(f"Hourly Pearson correlations, {city}")
        axes.set_xticks(range(len(table)), table.columns, rotation=45, ha="right")
        axes.set_yticks(range(len(table)), table.columns)
        for (row, column), value in np.ndenumerate(table):
            axes.text(
                column,
                row,
                f"{value:.2f}",
                ha="center",
                va="center",
                size=9,
                color="white" if abs(value) > 0.6 else "black",
            )
    figure.savefig(path, dpi=DPI)
