"""A backtest as one HTML page that needs no other file."""

import io
from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np
from jinja2 import Template

from hazecast.aqi import StandardChoice
from hazecast.forecast.score_tables import daily_rows, hourly_rows
from hazecast.forecast.scores import Scores
from hazecast.forecast.types import OUTLOOK_HOURS, THRESHOLDS, DayOutlook
from hazecast.measurements.quantities import POLLUTANTS, UNITS
from hazecast.times import HOUR, Period
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.inference.predict import ForecastResult
from hazecast_forecaster.postprocess.daily_outlook import observed_day

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = 6
_MODEL, _BASELINE = "#0072B2", "#999999"


class BacktestReport:
    """Keeps what the plots need from each origin."""

    def __init__(self, panel: Panel, origins: Sequence[datetime], standard: StandardChoice) -> None:
        self._panel, self._standard = panel, standard
        # Evenly spaced, so that nobody picks the good ones.
        self._wanted = {origins[round(each)] for each in np.linspace(0, len(origins) - 1, EXAMPLES)}
        valid = np.sum(~np.isnan(panel.pollutants), axis=1)
        self._pollutant = int(valid.any(axis=0).argmax())
        self._station = int(valid[:, self._pollutant].argmax())
        self._examples: dict[datetime, Array] = {}
        self._tomorrows: dict[datetime, DayOutlook] = {}

    def add(self, origin: datetime, product: ForecastResult) -> None:
        self._tomorrows[product.city_days[1].start] = product.city_days[1]
        if origin in self._wanted:
            self._examples[origin] = product.hourly.quantiles[self._station, self._pollutant, :OUTLOOK_HOURS]

    def html(self, model: str, notes: Sequence[str], scores: Scores) -> str:
        name = POLLUTANTS[self._pollutant]
        template = Template(
            files(__package__).joinpath("report.html").read_text(encoding="utf-8"), autoescape=True
        )
        page: str = template.render(
            model=model,
            notes=notes,
            hourly=hourly_rows(scores),
            daily=daily_rows(scores),
            errors=_image(_errors_plot(model, scores)),
            days=_image(self._days_plot()),
            examples=_image(self._examples_plot()),
            example_series=f"{name} at {self._panel.station_ids[self._station]}",
        )
        return page

    def _days_plot(self) -> "Figure":
        figure = _figure(3.4)
        axes, days = figure.subplots(), list(self._tomorrows.values())
        dates = np.array([day.start.astimezone(self._panel.zone).date() for day in days], "datetime64[D]")
        observed = [
            observed_day(self._panel, Period(day.start, day.end), self._standard).city.aqi for day in days
        ]
        low, median, high = np.array([(day.aqi_low, day.aqi, day.aqi_high) for day in days], float).T
        axes.fill_between(dates, low, high, color=_MODEL, alpha=0.2, linewidth=0, label="range")
        axes.plot(dates, median, color=_MODEL, linewidth=1, label="forecast the day before")
        axes.plot(dates, np.array(observed, float), "k.", markersize=4, label="observed")
        if self._standard != "eu-2024":
            axes.axhline(THRESHOLDS[-1], color=_BASELINE, linestyle=":", label="heavy pollution")
        axes.set(ylabel="Daily AQI of the city", ylim=(0, None))
        figure.legend(loc="outside upper center", ncols=4, frameon=False)
        return figure

    def _examples_plot(self) -> "Figure":
        figure = _figure(5)
        name, leads = POLLUTANTS[self._pollutant], np.arange(-23, OUTLOOK_HOURS + 1)
        for position, (origin, quantiles) in enumerate(self._examples.items(), 1):
            axes, around = (
                figure.add_subplot(2, 3, position),
                self._panel.window(origin + OUTLOOK_HOURS * HOUR, len(leads)),
            )
            axes.fill_between(
                leads[24:],
                quantiles[:, 0],
                quantiles[:, 2],
                color=_MODEL,
                alpha=0.2,
                linewidth=0,
                label="q10 to q90",
            )
            axes.plot(leads[24:], quantiles[:, 1], color=_MODEL, label="median")
            axes.plot(
                leads,
                around.pollutants[self._station, :, self._pollutant],
                "k",
                linewidth=1,
                label="observed",
            )
            axes.set(
                title=f"{origin.astimezone(self._panel.zone):%Y-%m-%d %H:%M}",
                xticks=range(-24, 73, 24),
                ylim=(0, None),
            )
        figure.supxlabel("Hours from the origin")
        figure.supylabel(f"{name}, {UNITS[name]}")
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
        )
        return figure


def _errors_plot(model: str, scores: Scores) -> "Figure":
    rows = -(-len(scores.hourly) // 3) or 1
    figure = _figure(0.5 + 2.3 * rows)
    for position, (pollutant, bands) in enumerate(scores.hourly.items(), 1):
        axes, slots = figure.add_subplot(rows, min(len(scores.hourly), 3), position), np.arange(len(bands))
        axes.bar(slots - 0.2, [each.mae for each in bands.values()], 0.4, color=_MODEL, label=model)
        axes.bar(
            slots + 0.2,
            [each.persistence_mae for each in bands.values()],
            0.4,
            color=_BASELINE,
            label="persistence",
        )
        axes.set(title=f"{pollutant}, {UNITS[pollutant]}", xticks=slots, xticklabels=list(bands))
        if position == 1:
            figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.supxlabel("Lead in hours")
    return figure


def _figure(height_inches: float) -> "Figure":
    from matplotlib.figure import Figure  # slow to import, and most backtests want no report

    return Figure((11, height_inches), layout="constrained")


def _image(figure: "Figure") -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    return f"data:image/svg+xml;base64,{b64encode(buffer.getvalue()).decode()}"
