"""The `secrets` commands."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast_cli.deploy.credentials import initialise, issue_gateway, revoke_gateway
from hazecast_cli.output import note

app = typer.Typer()
secrets_app = typer.Typer(no_args_is_help=True)
app.add_typer(secrets_app, name="secrets")

_Folder = Annotated[
    Path, typer.Option(help="The folder that holds .env and secrets/: for Compose, the clone.")
]
_Gateway = Annotated[str, typer.Argument(metavar="GATEWAY_ID")]


@secrets_app.command()
def init(
    host: Annotated[
        list[str] | None, typer.Option(help="A name or address that gateways reach the broker by. Repeat it.")
    ] = None,
    folder: _Folder = Path(),
) -> None:
    """Make the passwords, a certificate authority and the broker's certificate. What exists is kept."""
    names = initialise(folder, host or [])
    print(
        f"{folder / '.env'} and {folder / 'secrets'} are ready. "
        f"The broker's certificate is for: {', '.join(names)}."
    )


@secrets_app.command()
def issue(gateway_id: _Gateway, folder: _Folder = Path()) -> None:
    """Give a gateway its own password, in place of any that it had."""
    print(issue_gateway(folder, gateway_id))
    note("Move that folder's two files into the gateway's home folder.")


@secrets_app.command()
def revoke(gateway_id: _Gateway, folder: _Folder = Path()) -> None:
    """End a gateway's password. The broker drops its connection within seconds."""
    revoke_gateway(folder, gateway_id)
    print(f"Revoked {gateway_id}. `hazecast gateways --forget {gateway_id}` ends its alerts.")
