"""The commands `node calibrate` and `node calibrations`, which correct the values of cheap sensors."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from hazecast.measurements.calibration import (
    DEFAULT_KAPPA,
    Form,
    ProposedCalibration,
    check_form,
    published_correction,
)
from hazecast.measurements.quantities import UNITS, Pollutant
from hazecast.times import EARLIEST, HOUR, Period
from hazecast_cli.output import AsJson, note, print_rows
from hazecast_cli.session import Session, changing, reading
from hazecast_ingest.calibration.colocation import Comparison, compare_with_reference
from hazecast_ingest.calibration.epa_targets import Agreement, Score, Target
from hazecast_ingest.calibration.plot import save_plot
from hazecast_store.services import calibrations as calibration_service

# Keys are 32-bit integers in PostgreSQL, which fails on a larger one.
_MAX_KEY = 2**31 - 1
_SCORE_LABELS: dict[Score, str] = {"r2": "R²", "slope": "slope", "intercept": "intercept", "rmse": "RMSE"}

_Sensor = Annotated[
    str, typer.Argument(help="A radio's address, or the id of a station with imported sensor data.")
]
_Reference = Annotated[str | None, typer.Option(help="The reference station that it stood beside.")]
_From = Annotated[
    str | None, typer.Option("--from", help="The start of the co-location. Default: all shared hours.")
]
_To = Annotated[str | None, typer.Option("--to", help="The end of the co-location. Default: now.")]
_Form = Annotated[Form | None, typer.Option(help="Default: the best on held-out hours.")]
_Kappa = Annotated[float, typer.Option(min=0, max=2, help="For --form kohler without a reference.")]
_Plot = Annotated[Path | None, typer.Option(help="Default: calibration-ADDRESS-QUANTITY.png here.")]
_Apply = Annotated[bool, typer.Option("--apply", help="Record it, and recompute hourly values.")]
_Since = Annotated[
    str | None, typer.Option(help="From when it applies. Default: the co-location's start, or now.")
]
_Force = Annotated[bool, typer.Option("--force", help="Apply it despite a clock offset or a poor fit.")]


def calibrate(
    address: _Sensor,
    reference: _Reference = None,
    first: _From = None,
    last: _To = None,
    quantity: Pollutant = "pm25",
    form: _Form = None,
    kappa: _Kappa = DEFAULT_KAPPA,
    plot: _Plot = None,
    apply: _Apply = False,
    since: _Since = None,
    force: _Force = False,
    as_json: AsJson = False,
) -> None:
    """Fit a node against a reference station, or take a published correction.

    Nothing changes without --apply.
    """
    check_form(form, quantity)
    with reading() as session:
        node = calibration_service.find_sensor(session.connection, address)
        typed_since = session.parse_time(since) if since else None
        if reference:
            period = Period(session.parse_time(first) if first else EARLIEST, session.parse_time(last))
            comparison = compare_with_reference(session.view, node, reference, quantity, period, form)
            _report(comparison, plot, session, as_json=as_json)
            proposal = comparison.proposal(typed_since, session.settings.timezone)
        else:
            correction = published_correction(form, kappa)
            note(f"{quantity} = {correction}. It needs the node's own humidity; hours without it stay raw.")
            proposal = ProposedCalibration(quantity, session.parse_time(since), correction, note="published")

    if apply:
        _accept(node.address, proposal, force=force)
    else:
        note("Nothing was changed. Add --apply to use it.")


def calibrations(
    revoke: Annotated[
        int | None, typer.Option(min=1, max=_MAX_KEY, metavar="KEY", help="Take this calibration back.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the calibrations. Each holds until the node's next one for that quantity."""
    if revoke is not None:
        with changing() as session:
            calibration_service.revoke(session.connection, revoke, session.actor)
    with reading() as session:
        listed = calibration_service.list_all(session.connection)
    rows = [
        {
            "key": calibration.key,
            "node": address,
            "quantity": calibration.quantity,
            "since": session.format_time(calibration.since),
            "correction": calibration.correction.model_dump() if as_json else str(calibration.correction),
            "note": calibration.note,
            "author": calibration.author,
            "revoked_at": session.format_time(calibration.revoked_at),
        }
        for address, calibration in listed
    ]
    print_rows(rows, as_json=as_json, if_empty="No node is calibrated.")


def _accept(address: str, proposal: ProposedCalibration, *, force: bool) -> None:
    with changing() as session:
        key = calibration_service.accept(
            session.connection, address, proposal, session.actor, session.settings.timezone, force=force
        )
    note(
        f"It applies from {session.format_time(proposal.since)} on. "
        f"`hazecast node calibrations --revoke {key}` takes it back."
    )


def _report(comparison: Comparison, plot_path: Path | None, session: Session, *, as_json: bool) -> None:
    """Write the plot of a fit, and print its scores and any warnings."""
    if plot_path is None:
        # The name of a stand-in has a colon and a slash, which a file name cannot.
        safe_address = re.sub(r"[^A-Za-z0-9]+", "-", comparison.node_address)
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
