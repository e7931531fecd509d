"""Commands for whoever runs the installation: its health, its backups and its secrets."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast.settings.model import load_settings
from hazecast_cli.commands.token import PANEL
from hazecast_cli.output import AsJson, note, print_rows

app = typer.Typer()
secrets_app = typer.Typer(no_args_is_help=True, help="Certificates and passwords for Mosquitto and Compose.")
app.add_typer(secrets_app, name="secrets", rich_help_panel=PANEL)

_Folder = Annotated[
    Path, typer.Option(help="The folder that holds .env and secrets/: for Compose, the clone.")
]
_Gateway = Annotated[str, typer.Argument(metavar="GATEWAY_ID")]


@app.command(rich_help_panel=PANEL)
def doctor(as_json: AsJson = False) -> None:
    """Check settings, database, broker, clocks, services, gateways and models. A fault gives exit code 1."""
    from hazecast_cli.doctor import examine

    findings = []
    for each in examine():
        findings.append(each)
        if not as_json:
            print(
                f"{each.state if each.state != 'failed' else 'FAIL':<8}{each.part:<12}{each.text}", flush=True
            )
    if as_json:
        print_rows([each._asdict() for each in findings], as_json=True, if_empty="")
    if any(each.state == "failed" for each in findings):
        raise typer.Exit(1)


@app.command(rich_help_panel=PANEL)
def backup(file: Annotated[Path, typer.Argument(help="The zip file to write.")]) -> None:
    """Save data, models and settings as they are at one moment. The system can keep running."""
    from hazecast_cli.archive import write_backup

    rows = write_backup(load_settings(), file)
    print(f"Wrote {rows:,} rows to {file}. It holds passwords and keys, so keep it private.")
    note("Save .env and secrets/ yourself. They and the addresses of the servers are not in it.")


@app.command(rich_help_panel=PANEL)
def restore(file: Annotated[Path, typer.Argument(help="A file from `hazecast backup`.")]) -> None:
    """Load a backup into an empty database of either kind: all of it or nothing."""
    from hazecast_cli.archive import restore_backup

    for line in restore_backup(load_settings(), file):
        print(line)


@secrets_app.command()
def init(
    host: Annotated[
        list[str] | None, typer.Option(help="A name or address that gateways reach the broker by. Repeat it.")
    ] = None,
    folder: _Folder = Path(),
) -> None:
    """Make the passwords, a certificate authority and the broker's certificate. What exists is kept."""
    from hazecast_cli.deploy.credentials import initialise

    names = initialise(folder, host or [])
    print(
        f"{folder / '.env'} and {folder / 'secrets'} are ready. "
        f"The broker's certificate is for: {', '.join(names)}."
    )


@secrets_app.command()
def issue(gateway_id: _Gateway, folder: _Folder = Path()) -> None:
    """Give a gateway its own password, in place of any that it had."""
    from hazecast_cli.deploy.credentials import issue_gateway

    print(issue_gateway(folder, gateway_id))
    note("Move that folder's two files into the gateway's home folder.")


@secrets_app.command()
def revoke(gateway_id: _Gateway, folder: _Folder = Path()) -> None:
    """End a gateway's password. The broker drops its connection within seconds."""
    from hazecast_cli.deploy.credentials import revoke_gateway

    revoke_gateway(folder, gateway_id)
    print(f"Revoked {gateway_id}. `hazecast gateways --forget {gateway_id}` ends its alerts.")
