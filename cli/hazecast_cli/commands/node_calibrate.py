"""The commands `node calibrate` and `node calibrations`, which correct the values of cheap sensors."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast.identifiers import MAX_RECORD_KEY
from hazecast.measurements.calibration import (
    DEFAULT_KAPPA,
    Form,
    ProposedCalibration,
    check_form,
    published_correction,
)
from hazecast.measurements.quantities import Pollutant
from hazecast.times import EARLIEST, Period
from hazecast_cli.output import AsJson, note, print_rows
from hazecast_cli.session import changing, reading
from hazecast_store.services import calibrations as calibration_service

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
    # These load NumPy, which would slow down the other `node` commands.
    from hazecast_cli.calibration_report import report_comparison
    from hazecast_ingest.calibration.colocation import compare_with_reference

    check_form(form, quantity)
    with reading() as session:
        node = calibration_service.find_sensor(session.connection, address)
        typed_since = session.parse_time(since) if since else None
        if reference:
            period = Period(session.parse_time(first) if first else EARLIEST, session.parse_time(last))
            comparison = compare_with_reference(session.view, node, reference, quantity, period, form)
            report_comparison(comparison, plot, session, as_json=as_json)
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
        int | None, typer.Option(min=1, max=MAX_RECORD_KEY, metavar="KEY", help="Take this calibration back.")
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
