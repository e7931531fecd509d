"""The `node` commands that calibrate cheap sensors."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hazecast.errors import HazecastError
from hazecast.measurements.calibration import DEFAULT_KAPPA, Calibration, Correction, Form
from hazecast.measurements.quantities import UNITS, Pollutant
from hazecast.times import EARLIEST, HOUR, Period, hour_start
from hazecast_cli.output import AsJson, note, print_rows
from hazecast_cli.session import Session, changing, reading
from hazecast_store.tables import audit_log

if TYPE_CHECKING:
    from hazecast_ingest.calibration.regression import Fit
    from hazecast_store.tables.nodes import Node

_SCORES = {"r2": "R²", "slope": "slope", "intercept": "intercept", "rmse": "RMSE"}


def calibrate(
    address: Annotated[
        str, typer.Argument(help="A radio's address, or the id of a station with imported sensor data.")
    ],
    reference: Annotated[str | None, typer.Option(help="The reference station that it stood beside.")] = None,
    first: Annotated[
        str | None, typer.Option("--from", help="The co-location. Default: all shared hours.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to")] = None,
    quantity: Pollutant = "pm25",
    form: Annotated[Form | None, typer.Option(help="Default: the best on held-out hours.")] = None,
    kappa: Annotated[
        float, typer.Option(min=0, max=2, help="For --form kohler without a reference.")
    ] = DEFAULT_KAPPA,
    plot: Annotated[Path | None, typer.Option(help="Default: calibration-ADDRESS-QUANTITY.png here.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Record it, and recompute hourly values.")] = False,
    since: Annotated[
        str | None, typer.Option(help="From when it applies. Default: the co-location's start, or now.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Apply it despite a clock offset or a poor fit.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fit a node against a reference station, or take a published correction.

    Nothing changes without --apply.
    """
    from hazecast_store.tables import calibrations

    if (
        form not in (None, "line", "line-humidity")
        and quantity not in ("pm25", "pm10")[: 2 if form == "kohler" else 1]
    ):
        raise HazecastError(f"The form {form} is not for {quantity}. Leave out --form.")
    with reading() as session:
        node, begins = _node(session, address), session.parse_time(since)
        if reference:
            period = Period(session.parse_time(first) if first else EARLIEST, session.parse_time(last))
            fit, doubt = _fit(session, node, reference, quantity, period, form, plot, as_json=as_json)
            correction, begins = fit.correction, begins if since else fit.hours[0]
            why = f"fitted against {reference} on {len(fit.hours)} hours from {session.format_time(fit.hours[0])}"
        elif form in ("kohler", "epa-2021", "epa-extended"):
            correction, doubt, why = (
                Correction(form=form, kappa=kappa * (form == "kohler")),
                None,
                "published",
            )
            note(f"{quantity} = {correction}. It needs the node's own humidity; hours without it stay raw.")
        else:
            raise HazecastError(
                "Give --reference STATION, or without one --form epa-extended, epa-2021 or kohler."
            )
    if not apply:
        note("Nothing was changed. Add --apply to use it.")
        return
    if doubt and not force:
        raise HazecastError(f"Nothing was changed, as {doubt}. Mend that, or add --force.")
    with changing() as session:
        key = calibrations.add(
            session.connection,
            Calibration(0, node.key, quantity, begins, correction, why, *session.actor, None),
        )
        audit_log.record(
            session.connection,
            session.actor.name,
            f"calibrated {quantity} of {node.address} from {session.format_time(begins)}: {correction}",
            session.now,
        )
    note(
        f"It applies from {session.format_time(begins)} on. `hazecast node calibrations --revoke {key}` takes it back."
    )


def calibrations(
    revoke: Annotated[
        int | None, typer.Option(min=1, max=2**31 - 1, metavar="KEY", help="Take this one back.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the calibrations. Each holds until the node's next one for that quantity."""
    from hazecast_store.tables import calibrations as stored
    from hazecast_store.tables import nodes

    if revoke:
        with changing() as session:
            if not stored.revoke(session.connection, revoke, session.now):
                raise HazecastError(
                    f"There is no calibration {revoke} in force. `hazecast node calibrations` lists them."
                )
            audit_log.record(
                session.connection, session.actor.name, f"revoked the calibration {revoke}", session.now
            )
    with reading() as session:
        addresses = {node.key: node.address for node in nodes.list_all(session.connection)}
        rows = [
            {
                "key": each.key,
                "node": addresses[each.node_key],
                "quantity": each.quantity,
                "since": session.format_time(each.since),
            }
            | {
                "correction": each.correction.model_dump() if as_json else str(each.correction),
                "note": each.note,
            }
            | {"author": each.author, "revoked_at": session.format_time(each.revoked_at)}
            for each in stored.of_nodes(session.connection, addresses.keys())
        ]
    print_rows(rows, as_json=as_json, if_empty="No node is calibrated.")


def _node(session: Session, typed: str) -> "Node":
    from hazecast.identifiers import folded
    from hazecast_store.services import stations
    from hazecast_store.tables import calibrations, imports, nodes, placements

    named = [each.key for each in stations.list_all(session.connection) if folded(each.id) == folded(typed)]
    placed = nodes.by_keys(
        session.connection, [each.node_key for each in placements.placements_at(session.connection, named)]
    )
    came_calibrated = {
        each.node_key
        for each in calibrations.of_nodes(session.connection, placed)
        if each.author == imports.AUTHOR
    }
    stand_ins = sorted(
        (each for each in placed.values() if each.is_import),
        key=lambda each: (each.grade != "sensor", each.key in came_calibrated),
    )
    try:
        node = stand_ins[0] if stand_ins else nodes.get(session.connection, typed)
    except HazecastError as error:
        raise HazecastError(
            f"{error} For imported values, give an id from `hazecast station list`."
        ) from None
    if node.grade == "reference":
        remedy = (
            "Import its file with --grade sensor"
            if node.is_import
            else "Set it with `node set --grade sensor`"
        )
        raise HazecastError(f"{node.address} counts as a reference instrument. If it is a sensor: {remedy}.")
    return node


def _fit(
    session: Session,
    node: "Node",
    reference: str,
    quantity: Pollutant,
    period: Period,
    form: Form | None,
    plot: Path | None,
    *,
    as_json: bool,
) -> tuple["Fit", str | None]:
    """With a reason not to apply it, if there is one."""
    from hazecast_ingest.calibration import colocation, regression
    from hazecast_store.services import stations

    zone, station = session.settings.timezone, stations.get(session.connection, reference)
    period = Period(hour_start(period.start, zone), hour_start(period.end, zone))
    hours = colocation.load_colocation(session.connection, node, station, quantity, period, zone)
    fit, target = regression.fit(*hours, quantity, form), regression.EPA_TARGETS[quantity]
    scores = {
        "before": regression.Agreement.of(fit.raw, fit.reference),
        "after": regression.Agreement.of(fit.held_out, fit.reference),
    }
    late_hours, is_simulated = (
        regression.clock_offset_hours(hours.raw, hours.reference),
        node.simulated or station.simulated,
    )
    title = f"{node.address} against {station.id}{' (simulated data)' * is_simulated}"
    plot = plot or Path(f"calibration-{re.sub(r'[^A-Za-z0-9]+', '-', node.address)}-{quantity}.png")
    colocation.save_plot(fit, quantity, title, zone, plot)
    if as_json:
        facts: dict[str, object] = {
            "hours": len(fit.hours),
            "left_out": list(map(session.format_time, fit.left_out)),
            "clock_offset_hours": late_hours,
            "simulated": is_simulated,
        }
        facts |= {
            "correction": fit.correction.model_dump(),
            "held_out_rmse": fit.held_out_rmse,
            "target": target._asdict(),
        }
        print(
            json.dumps(
                facts
                | {name: each._asdict() | {"meets": each.meets(target)} for name, each in scores.items()},
                indent=2,
            )
        )
    else:
        tried = ", ".join(f"{name} {error:.2f}" for name, error in fit.held_out_rmse.items())
        print(
            f"{title}: {len(fit.hours)} hours from {session.format_time(fit.hours[0])} "
            f"to {session.format_time(fit.hours[-1] + HOUR)}."
        )
        print(
            f"RMSE on held-out hours, in {UNITS[quantity]}: {tried}.\nChosen: {quantity} = {fit.correction}\n"
        )
        limits = [
            f"≥ {target.r2}",
            f"1 ± {target.slope_within}",
            f"± {target.intercept_within}",
            f"≤ {target.rmse}",
        ]
        limits[-1] += f" or {target.nrmse:.0%} of the mean" if target.nrmse else ""
        rows = [
            {"": label, "EPA target": limit}
            | {
                when: f"{getattr(each, name):.2f} {'met' if each.meets(target)[name] else 'MISSED'}"
                for when, each in scores.items()
            }
            for (name, label), limit in zip(_SCORES.items(), limits, strict=True)
        ]
        print_rows(rows, as_json=False, if_empty="")
        print(
            "\n'after' is on held-out hours. For particles the EPA tests 24 h "
            "means, so these hourly ones are stricter."
        )
    if fit.left_out:
        note(
            f"Left out of the fit and its scores, as the two are wildly apart: {len(fit.left_out)} h, "
            f"the first at {session.format_time(fit.left_out[0])}. Check which instrument failed."
        )
    note(f"Wrote {plot}")
    if late_hours:
        offset = (
            f"the node's series is {abs(late_hours)} h {'late' if late_hours > 0 else 'early'} "
            "against the reference's"
        )
        note(f"Warning: {offset}. Check both clocks, and the --timezone and --stamp of imported files.")
        return fit, offset
    return fit, "the node follows the reference too poorly (R² under 0.3)" if scores[
        "before"
    ].r2 < 0.3 else None
