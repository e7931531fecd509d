"""The `backup` and `restore` commands."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast.settings.loader import load_settings
from hazecast_cli.output import note

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The zip file to write.")]) -> None:
    """Save data, models and settings as they are at one moment. The system can keep running."""
    from hazecast_cli.archive import write_backup

    rows = write_backup(load_settings(), file)
    print(f"Wrote {rows:,} rows to {file}. It holds passwords and keys, so keep it private.")
    note("Save .env and secrets/ yourself. They and the addresses of the servers are not in it.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file from `hazecast backup`.")]) -> None:
    """Load a backup into an empty database of either kind: all of it or nothing."""
    from hazecast_cli.archive import restore_backup

    for line in restore_backup(load_settings(), file):
        print(line)
