"""The plots that docs/papers.md shows."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hazecast.measurements.quantities import AMBIENT, POLLUTANTS
from hazecast_forecaster.data.arrays import fill_forward
from hazecast_forecaster.features import stl

DPI = 80
SHOWN_HOURS = 206
BLUE, VERMILION = "#0072B2", "#D55E00"
# A cell with a stronger correlation is so dark that its text must be white.
DARK_CORRELATION = 0.6


def plot_against_observed(path, study, axis_label, network, predicted):
    """Plot the first output of a prediction, for the first test hours of the first station."""
    is_first_station = study.test.stations == 0
    test_hours = study.test.last_hours - study.test.last_hours.min()
    figure = Figure((10, 2.8), layout="constrained")
    axes = figure.subplots()

    def draw(values, label, colour):
        line = np.full(study.test_hours, np.nan)
        line[test_hours[is_first_station]] = values[is_first_station, 0]
        axes.plot(line[:SHOWN_HOURS], color=colour, linewidth=1, label=label)

    draw(study.observed, "observed", "black")
    draw(predicted, f"{network}, one hour ahead", VERMILION)
    axes.set(xlabel=f"Test hour at {study.panel.station_ids[0]}", ylabel=axis_label, ylim=(0, None))
    axes.legend(frameon=False)
    figure.savefig(path, dpi=DPI)


def plot_stl_parts(path, panel, period_hours):
    """Plot the first station's last window of PM2.5, as a forecast from its end would decompose it."""
    pm25 = fill_forward(panel.pollutants, panel.hours)[0, :, POLLUTANTS.index("pm25")]
    window = pm25[-stl.window_hours(period_hours) :]
    series_by_name = {"PM2.5": window}
    series_by_name.update(zip(stl.PARTS, stl.decompose(window, period_hours), strict=True))

    figure = Figure((10, 5), layout="constrained")
    panes = figure.subplots(len(series_by_name), sharex=True)
    for axes, (name, values) in zip(panes, series_by_name.items(), strict=True):
        axes.plot(np.arange(-len(window), 0), values, color=BLUE, linewidth=1)
        axes.set(ylabel=f"{name}\nµg/m³")
    figure.supxlabel(f"Hours before the origin at {panel.station_ids[0]}; period {period_hours} h")
    figure.savefig(path, dpi=DPI)


def plot_correlations(path, panels_by_city):
    """Plot the correlations between the quantities of each city, side by side."""
    tables = {city: _correlations(panel) for city, panel in panels_by_city.items()}
    figure = Figure((12, 6), layout="constrained")
    panes = figure.subplots(1, len(tables), width_ratios=[len(table) for table in tables.values()])
    for axes, (city, table) in zip(panes, tables.items(), strict=True):
        axes.imshow(table, cmap="RdBu_r", vmin=-1, vmax=1)
        axes.set_title(f"Hourly Pearson correlations, {city}")
        axes.set_xticks(range(len(table)), table.columns, rotation=45, ha="right")
        axes.set_yticks(range(len(table)), table.columns)
        for (row, column), value in np.ndenumerate(table):
            colour = "white" if abs(value) > DARK_CORRELATION else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", size=9, color=colour)
    figure.savefig(path, dpi=DPI)


def _correlations(panel):
    """Correlate the quantities that a city measures. The wind's direction is left out, as it is an angle."""
    hours = pd.DataFrame(panel.values.reshape(-1, len(AMBIENT)), columns=AMBIENT)
    return hours.drop(columns="wind_direction").dropna(axis=1, how="all").corr()
