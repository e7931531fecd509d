"""The `demo` command, and the hidden command that gives the demo its past forecasts."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hazecast.errors import HazecastError
from hazecast.runtime.logging import configure_logging
from hazecast.settings.loader import load_settings
from hazecast.times import utc_now
from hazecast_cli.commands.serve import ApiPort
from hazecast_cli.extras import require_all_extras
from hazecast_cli.runtime.service_start import start_service

app = typer.Typer()


@app.command()
def demo(
    history: Annotated[
        Path | None, typer.Option(help="Replay these hourly files in place of a made-up city.")
    ] = None,
    port: ApiPort = 8000,
) -> None:
    """Run the whole system on a simulated radio network, in a folder apart from real data."""
    # This comes before the import, so that a newcomer is told of the extra that brings everything.
    require_all_extras()
    from hazecast_cli.demo.run import run_demo

    settings = load_settings()
    configure_logging("demo", settings.log_format)
    run_demo(settings, history, port)


@app.command(hidden=True)
def rehearse(models: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Train on the demo's earlier data, and issue past forecasts so that it has scores to show."""
    settings, stop = start_service("rehearsal")
    from hazecast_forecaster.evaluation.hindcast import issue_hindcasts
    from hazecast_store.connect import open_database

    if not settings.demo:
        raise HazecastError("This would put made-up forecasts on record. Only `hazecast demo` runs it.")
    os.nice(5)
    issue_hindcasts(open_database(settings), settings, models or [], utc_now(), stop)
