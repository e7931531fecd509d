"""The plot of a co-location: the series over time, and the sensor against the reference before and after."""

import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import UNITS
from hazecast.times import HOUR, hours_between
from hazecast_ingest.calibration.colocation import Comparison
from hazecast_ingest.calibration.epa_targets import Agreement
from hazecast_ingest.calibration.regression import FloatArray

# Matplotlib takes about half a second to load, so it is imported only when a plot is drawn.
if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE_INCHES = (11, 7.5)
_DOTS_PER_INCH = 110
_LINE_WIDTH = 0.8
# Matplotlib's own font has no Chinese, which a station's id may be. One of these is used if it is installed.
_FALLBACK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "PingFang SC",
    "Microsoft YaHei",
)


class _Series(NamedTuple):
    """One line of the plot. It has a value for each hour of the fit."""

    label: str
    values: FloatArray
    colour: str


def save_plot(comparison: Comparison, zone: ZoneInfo, path: Path) -> None:
    """Draw a comparison into a file, in the format that the file's name says."""
    from matplotlib.figure import Figure

    fit = comparison.fit
    reference = _Series("reference", fit.reference, "black")
    raw = _Series("raw", fit.raw, "#c8742b")
    calibrated = _Series("calibrated, held out", fit.held_out, "#1f6fb2")

    figure = Figure(figsize=_SIZE_INCHES, layout="constrained")
    # A station's id is the user's text, so a dollar sign in it must not begin a formula.
    figure.suptitle(comparison.title, parse_math=False, fontfamily=_title_fonts())
    panels = figure.subplot_mosaic([["time", "time"], ["before", "after"]])
    _draw_over_time(panels["time"], comparison, [reference, raw, calibrated], zone)
    _draw_against_reference(panels["before"], comparison, raw, comparison.before)
    _draw_against_reference(panels["after"], comparison, calibrated, comparison.after)
    try:
        with warnings.catch_warnings():
            # A character that no installed font has is drawn as a box. The printed title has it in full.
            warnings.filterwarnings("ignore", message="Glyph .* missing from")
            figure.savefig(path, dpi=_DOTS_PER_INCH)
    except ValueError:
        raise HazecastError(f"Cannot plot to {path}. End its name with .png, .svg or .pdf.") from None


def _title_fonts() -> list[str]:
    """Return Matplotlib's own font, and then the fallbacks that this machine has."""
    from matplotlib.font_manager import get_font_names

    installed = get_font_names()
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]


def _draw_over_time(axes: "Axes", comparison: Comparison, lines: list[_Series], zone: ZoneInfo) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    fitted_hours = comparison.fit.hours
    every_hour = hours_between(fitted_hours[0], fitted_hours[-1] + HOUR)
    for line in lines:
        by_hour = dict(zip(fitted_hours, line.values, strict=True))
        # NaN breaks the line, so that a gap in the data is drawn as a gap.
        values = [by_hour.get(hour, math.nan) for hour in every_hour]
        axes.plot(every_hour, values, color=line.colour, linewidth=_LINE_WIDTH, label=line.label)  # type: ignore[arg-type]
    axes.set(ylabel=f"{comparison.pollutant} ({UNITS[comparison.pollutant]})")
    axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator(zone), zone))  # type: ignore[no-untyped-call]
    axes.legend(ncols=len(lines))


def _draw_against_reference(axes: "Axes", comparison: Comparison, sensor: _Series, scores: Agreement) -> None:
    """Draw a point for each hour, and the diagonal on which a perfect sensor's points would lie."""
    fit = comparison.fit
    unit = UNITS[comparison.pollutant]
    # Both panels have the same scale, so that they can be compared by eye.
    limits = (0, 1.05 * max(fit.raw.max(), fit.reference.max()))
    axes.set_title(f"RMSE {scores.rmse:.3g}, slope {scores.slope:.2f}, R² {scores.r2:.2f}", fontsize=10)
    axes.scatter(fit.reference, sensor.values, s=6, color=sensor.colour, alpha=0.5)
    axes.axline((0, 0), slope=1, color="black", linewidth=_LINE_WIDTH)
    axes.set(
        xlabel=f"reference {comparison.pollutant} ({unit})",
        ylabel=f"{sensor.label} ({unit})",
        xlim=limits,
        ylim=limits,
    )
