"""The `hazecast` command, and the one place where errors become messages."""

import gc
import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from hazecast.errors import HazecastError
from hazecast_cli.command_index import LazyCommands
from hazecast_cli.output import print_error
from hazecast_cli.runtime.signals import stop_with_parent

_EXTRAS = {
    "server": "alembic amqtt cryptography dateutil fastapi httpx jinja2 "
    "matplotlib numpy openpyxl psycopg sqlalchemy "
    "starlette uvicorn",
    "forecaster": "keras lightgbm scipy sklearn statsmodels tensorflow",
}
_EXTRA_OF_MODULE = {module: extra for extra, modules in _EXTRAS.items() for module in modules.split()}

app = typer.Typer(
    cls=LazyCommands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("hazecast"))
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Air-quality monitoring and forecasting for a city. Try `hazecast demo`."""
    if supervised:
        stop_with_parent()


def run() -> None:
    gc.set_threshold(
        50_000
    )  # imports make millions of small rows, which the default would scan over and over
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="hazecast")
    except HazecastError as error:
        message = str(error)
    except ModuleNotFoundError as error:
        if (extra := _EXTRA_OF_MODULE.get((error.name or "").partition(".")[0])) is None:
            raise
        message = (
            f"This command needs the {extra} extra. In a clone of Hazecast, run: pip install '.[{extra}]'"
        )
    except OSError as error:
        if error.filename is None:
            raise
        message = f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions."
    print_error(message)
    sys.exit(1)
