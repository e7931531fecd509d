"""Commands for the API's tokens, and the log of who changed what."""

from typing import Annotated, cast, get_args

import typer

from hazecast.errors import HazecastError
from hazecast.permissions import Scope
from hazecast_cli.output import AsJson, note, print_rows
from hazecast_cli.session import changing, reading
from hazecast_store.tables import audit_log

app = typer.Typer()
token_app = typer.Typer(no_args_is_help=True)
app.add_typer(token_app, name="token")

_Name = Annotated[str, typer.Argument(help="Who or what holds it. It appears in the log of each write.")]


@token_app.command()
def create(
    name: _Name,
    scope: Annotated[
        list[str] | None,
        typer.Option(help=f"{', '.join(get_args(Scope))}. Repeat it for several. Default: read."),
    ] = None,
) -> None:
    """Print a new token."""
    from hazecast_store.tables import tokens

    if not (name.isprintable() and 0 < len(name) <= 64):
        raise HazecastError("Give a name of 1 to 64 printable characters.")
    scopes = cast(list[Scope], ",".join(scope or ["read"]).split(","))
    if not set(scopes) <= set(get_args(Scope)):
        raise HazecastError(f"A scope is one of: {', '.join(get_args(Scope))}.")
    with changing("tokens") as session:
        if (token := tokens.create(session.connection, name, scopes, session.now)) is None:
            raise HazecastError(f"There is a token named {name!r}. Revoke it, or choose another name.")
        audit_log.record(
            session.connection,
            session.actor.name,
            f"created the token {name} for {', '.join(scopes)}",
            session.now,
        )
    print(token)
    note(f"It has the scope {', '.join(scopes)}. Keep it now: it cannot be shown again.")


@token_app.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the names and scopes of the tokens."""
    from hazecast_store.tables import tokens

    with reading() as session:
        rows = [
            {
                "name": name,
                "scopes": scopes if as_json else " ".join(scopes),
                "created_at": session.format_time(at),
            }
            for name, scopes, at in tokens.list_all(session.connection)
        ]
    print_rows(rows, as_json=as_json, if_empty="No tokens. Make one with `hazecast token create NAME`.")


@token_app.command()
def revoke(name: _Name) -> None:
    """End a token."""
    from hazecast_store.tables import tokens

    with changing("tokens") as session:
        if not (name.isprintable() and tokens.revoke(session.connection, name)):
            raise HazecastError(f"There is no token named {name!r}. `hazecast token list` shows them.")
        audit_log.record(session.connection, session.actor.name, f"revoked the token {name}", session.now)
    print(f"Revoked {name}.")
