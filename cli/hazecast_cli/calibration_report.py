"""What `node calibrate` shows of a fit: its scores as text or JSON, its plot, and any warnings."""

import json
import re
from pathlib import Path

from hazecast.measurements.quantities import UNITS
from hazecast.times import HOUR
from hazecast_cli.output import note, print_rows
from hazecast_cli.session import Session
from hazecast_ingest.calibration.colocation import Comparison
from hazecast_ingest.calibration.epa_targets import Agreement, Score, Target
from hazecast_ingest.calibration.plot import save_plot

_SCORE_LABELS: dict[Score, str] = {"r2": "R²", "slope": "slope", "intercept": "intercept", "rmse": "RMSE"}


def report_comparison(
    comparison: Comparison, plot_path: Path | None, session: Session, *, as_json: bool
) -> None:
    """Write the plot of a fit, and print its scores and any warnings."""
    if plot_path is None:
        # The name of a stand-in has a colon and a slash, which a file name cannot.
        safe_address = re.sub(r"[\W_]+", "-", comparison.node_address)
        plot_path = Path(f"calibration-{safe_address}-{comparison.pollutant}.png")
    save_plot(comparison, session.settings.timezone, plot_path)

    if as_json:
        _print_json(comparison, session)
    else:
        _print_text(comparison, session)
    if left_out := comparison.fit.left_out:
        note(
            f"Left out of the fit and its scores, as the two are wildly apart: {len(left_out)} h, "
            f"the first at {session.format_time(left_out[0])}. Check which instrument failed."
        )
    note(f"Wrote {plot_path}")
    if comparison.clock_offset_hours:
        note(
            f"Warning: {comparison.doubt}. "
            "Check both clocks, and the --timezone and --stamp of imported files."
        )


def _print_json(comparison: Comparison, session: Session) -> None:
    fit = comparison.fit
    target = comparison.target
    document = {
        "hours": len(fit.hours),
        "left_out": [session.format_time(hour) for hour in fit.left_out],
        "clock_offset_hours": comparison.clock_offset_hours,
        "simulated": comparison.simulated,
        "correction": fit.correction.model_dump(),
        "held_out_rmse": fit.held_out_rmse,
        "target": target._asdict(),
        "before": {**comparison.before._asdict(), "meets": comparison.before.meets(target)},
        "after": {**comparison.after._asdict(), "meets": comparison.after.meets(target)},
    }
    print(json.dumps(document, indent=2))


def _print_text(comparison: Comparison, session: Session) -> None:
    fit = comparison.fit
    start = session.format_time(fit.hours[0])
    end = session.format_time(fit.hours[-1] + HOUR)
    errors = ", ".join(f"{form} {rmse:.2f}" for form, rmse in fit.held_out_rmse.items())
    print(f"{comparison.title}: {len(fit.hours)} hours from {start} to {end}.")
    print(f"RMSE on held-out hours, in {UNITS[comparison.pollutant]}: {errors}.")
    print(f"Chosen: {comparison.pollutant} = {fit.correction}")
    print()
    limits = comparison.target.describe_limits()
    rows = [
        {
            "": label,
            "EPA target": limits[score],
            "before": _score_cell(comparison.before, score, comparison.target),
            "after": _score_cell(comparison.after, score, comparison.target),
        }
        for score, label in _SCORE_LABELS.items()
    ]
    print_rows(rows, as_json=False, if_empty="")
    print()
    print(
        "'after' is on held-out hours. "
        "For particles the EPA tests 24 h means, so these hourly ones are stricter."
    )


def _score_cell(agreement: Agreement, score: Score, target: Target) -> str:
    outcome = "met" if agreement.meets(target)[score] else "MISSED"
    return f"{getattr(agreement, score):.2f} {outcome}"
