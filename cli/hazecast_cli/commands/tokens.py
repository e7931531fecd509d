"""Commands for the tokens that writing over HTTP needs."""

from typing import Annotated

import typer

from hazecast.errors import HazecastError
from hazecast.settings import load_settings
from hazecast.times import local_text, utc_now
from hazecast_cli.output import AsJson, note, print_rows

app = typer.Typer()
token_app = typer.Typer(no_args_is_help=True, help="Tokens for writing through the API.")
app.add_typer(token_app, name="token", rich_help_panel="Run")

_Name = Annotated[str, typer.Argument(help="Who or what holds it. It appears in the log of each write.")]


@token_app.command()
def create(name: _Name) -> None:
    """Print a new token."""
    from hazecast_store import tokens
    from hazecast_store.opening import open_database

    if not (name.isprintable() and 0 < len(name) <= 64):
        raise HazecastError("Give a name of 1 to 64 printable characters.")
    with open_database(load_settings()).write() as connection:
        token = tokens.create(connection, name, utc_now())
    if token is None:
        raise HazecastError(f"There is a token named {name!r}. Revoke it, or choose another name.")
    print(token)
    note("Keep it now: it cannot be shown again.")


@token_app.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the names of the tokens."""
    from hazecast_store import tokens
    from hazecast_store.opening import open_database

    settings = load_settings()
    with open_database(settings).read() as connection:
        created = tokens.every(connection)
    rows = [
        {"name": name, "created_at": local_text(at.replace(microsecond=0), settings.timezone)}
        for name, at in created.items()
    ]
    print_rows(rows, as_json=as_json, if_empty="No tokens. Make one with `hazecast token create NAME`.")


@token_app.command()
def revoke(name: _Name) -> None:
    """End a token at once."""
    from hazecast_store import tokens
    from hazecast_store.opening import open_database

    with open_database(load_settings()).write() as connection:
        if not (name.isprintable() and tokens.revoke(connection, name)):
            raise HazecastError(f"There is no token named {name!r}. `hazecast token list` shows them.")
    print(f"Revoked {name}.")
