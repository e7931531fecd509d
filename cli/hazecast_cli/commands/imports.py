"""Commands that import files, and undo that."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hazecast.errors import HazecastError
from hazecast.measurements.flags import Grade
from hazecast.settings.home_files import LAYOUTS_FOLDER
from hazecast.settings.loader import load_settings
from hazecast.times import parse_zone, utc_now
from hazecast_cli.output import AsJson, print_error, print_rows, progress_bars
from hazecast_cli.session import changing, current_actor, reading
from hazecast_store.tables import audit_log

if TYPE_CHECKING:
    from hazecast_ingest.files.importer import Outcome
app = typer.Typer()
imports_app = typer.Typer(no_args_is_help=True)
app.add_typer(imports_app, name="imports")

Encoding = Annotated[str | None, typer.Option(help="If it is not UTF-8: such as gb18030, cp1252 or utf-16.")]
Stamp = Annotated[Literal["start", "end"] | None, typer.Option(help="Which end of the hour a stamp marks.")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="For dates like 01/02/2024.")]
_SKIPS_SHOWN = 20


@app.command("import")
def import_files(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="CSV, TSV or xlsx files, archives or folders.")
    ],
    timezone: Annotated[
        str | None, typer.Option(help="The zone of the stamps, such as Asia/Shanghai or UTC+8.")
    ] = None,
    stamp: Stamp = None,
    station: Annotated[str | None, typer.Option(help="Store the file's one station under this id.")] = None,
    unit: Annotated[
        list[str] | None, typer.Option(help="For a column that names none: co=mg/m3. Repeat it.")
    ] = None,
    grade: Annotated[
        Grade | None, typer.Option(help="Default: reference, unless the layout is a sensor's.")
    ] = None,
    layout: Annotated[Path | None, typer.Option(help="A TOML file with your own layouts.")] = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how each column is read, and store nothing.")
    ] = False,
) -> None:
    """Import history or station lists. Each file is stored whole or not at all."""
    from hazecast_ingest.files.columns.layouts import layouts_in
    from hazecast_ingest.files.formats.archives import find_files
    from hazecast_ingest.files.importer import import_file
    from hazecast_ingest.files.options import ReadOptions, parse_unit
    from hazecast_ingest.hourly.recompute import frozen_notice, refresh_hours
    from hazecast_store.connect import open_database
    from hazecast_store.db.engine import StoreUnavailableError

    settings = load_settings()
    own = layouts_in([*filter(None, [layout]), *sorted((settings.home / LAYOUTS_FOLDER).glob("*.toml"))])
    units = dict(map(parse_unit, unit or ()))
    options = ReadOptions(parse_zone(timezone), stamp, station, date_order, encoding, units, grade, own)
    files, database, failures = find_files(paths), open_database(settings), 0
    with progress_bars() as bars:
        task = bars.add_task("Importing", total=len(files) + 1)
        for path in files:
            try:
                with database.write(lock="network") as connection:
                    outcome = import_file(
                        connection,
                        path,
                        options,
                        settings.timezone,
                        utc_now(),
                        lambda values: bars.update(
                            task, description=f"Importing: {values:,} values of this file"
                        ),
                    )
                    if notice := frozen_notice(connection, settings.timezone):
                        print(notice)
                    if dry_run or not (outcome.changed_values or outcome.changed_places):
                        connection.rollback()
                        outcome.key = None
                    else:
                        audit_log.record(connection, current_actor().name, f"imported {path.name}", utc_now())
            except StoreUnavailableError:
                raise
            except (HazecastError, OSError) as error:
                print_error(f"{error}\nNothing from {path.name} was stored.")
                failures += 1
            else:
                _print_outcome(path, outcome, dry_run=dry_run)
            bars.advance(task)
        bars.update(task, description="Checking quality")
        if not dry_run:
            refresh_hours(database, settings, utc_now())
    if dry_run:
        print("This was a dry run: nothing was stored.")
    if failures:
        raise typer.Exit(1)


@imports_app.command("list")
def list_imports(as_json: AsJson = False) -> None:
    """The files that were imported, and how many values each added or corrected."""
    from hazecast_store.tables import imports

    with reading() as session:
        rows = [
            each._asdict()
            | {
                "imported_at": session.format_time(each.imported_at),
                "undone_at": session.format_time(each.undone_at),
            }
            for each in imports.list_all(session.connection)
        ]
    print_rows(rows, as_json=as_json, if_empty="Nothing has been imported.")


@imports_app.command()
def undo(
    keys: Annotated[
        list[int], typer.Argument(metavar="KEY...", min=1, max=2**31 - 1, help="From `imports list`.")
    ],
) -> None:
    """Remove the readings of imports. Values that they had superseded count again. Stations stay."""
    from hazecast_store.tables import imports

    with changing() as session:
        removed = sum(imports.undo(session.connection, key, session.now) for key in dict.fromkeys(keys))
        audit_log.record(
            session.connection,
            session.actor.name,
            f"undid the import {', '.join(map(str, keys))}",
            session.now,
        )
    print(f"Removed {removed:,} rows of readings.")


def _print_outcome(path: Path, outcome: "Outcome", *, dry_run: bool) -> None:
    from hazecast_ingest.files.importer import listed_lines

    counts = {kind: outcome.counts[kind] for kind in ("new", "corrected", "already stored")}
    counts["of them invalid at source or out of range, and left out of hourly values"] = outcome.counts[
        "flagged"
    ]
    values = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    stations = (
        ", ".join(sorted(outcome.stations))
        if len(outcome.stations) < 4
        else f"{len(outcome.stations)} stations"
    )
    print(f"{path.name}: {stations}{f'; values: {values}' if values else ''}")
    for how, columns in dict.fromkeys((how, tuple(columns)) for how, columns in outcome.understood_as):
        print(f"  read as {how}", *(f"    {column}" for column in columns if dry_run), sep="\n")
    if outcome.conflict_lines:
        print(
            f"  {listed_lines(outcome.conflict_lines)}: other values for the time of an earlier row. "
            "Both are kept, and flagged."
        )
    for skipped in outcome.skipped[:_SKIPS_SHOWN]:
        print(f"  skipped {skipped}")
    if len(outcome.skipped) > _SKIPS_SHOWN:
        print(f"  and {len(outcome.skipped) - _SKIPS_SHOWN} more")
    if outcome.key:
        print(f"  `hazecast imports undo {outcome.key}` takes it back")
