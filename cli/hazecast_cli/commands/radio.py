"""Commands that commission the radio network."""

import re
import secrets
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli_w
import typer
from pydantic import TypeAdapter, ValidationError

from hazecast.atomic_write import write_private
from hazecast.errors import HazecastError, describe_invalid
from hazecast.identifiers import node_address
from hazecast.protocol.field_types import RadioRole
from hazecast.protocol.radio_commands import Finding, RadioRequest
from hazecast.settings.home_files import NETWORK_FILE
from hazecast.settings.loader import load_settings
from hazecast.toml_file import read_toml
from hazecast_cli.options.payload import Channels, Payload, payload_spec
from hazecast_cli.output import note
from hazecast_cli.radio_connection import reach

app = typer.Typer()
radio_app = typer.Typer(no_args_is_help=True)
app.add_typer(radio_app, name="radio")

_Serial = Annotated[
    str | None, typer.Option(help="A serial port of this machine. Default: the USB ports are tried.")
]
_Gateway = Annotated[str | None, typer.Option(help="The id of a running gateway, to go through it.")]
_Json = Annotated[bool, typer.Option("--json", help="Print a line of JSON for each finding.")]


@radio_app.command()
def probe(serial: _Serial = None, gateway: _Gateway = None, as_json: _Json = False) -> None:
    """Find the radio's port, baud rate and mode, and say what a gateway would need changed."""
    _run(_request(kind="probe"), serial, gateway, as_json)


@radio_app.command()
def scan(serial: _Serial = None, gateway: _Gateway = None, as_json: _Json = False) -> None:
    """List the mesh, with each node's role, parent and route."""
    _run(_request(kind="scan"), serial, gateway, as_json)


@radio_app.command()
def join(
    minutes: Annotated[int, typer.Option(min=1, max=10)] = 1,
    serial: _Serial = None,
    gateway: _Gateway = None,
    as_json: _Json = False,
) -> None:
    """Open joining, and show nodes as they arrive. The radios close it by themselves."""
    with reach(load_settings(), serial, gateway) as ask:
        try:
            _shown(ask(_request(kind="join", minutes=minutes)), as_json=as_json)
        except KeyboardInterrupt:  # a gateway would go on opening it without us
            _shown(ask(_request(kind="join", minutes=0)), as_json=as_json)
            raise


@radio_app.command()
def watch(
    address: Annotated[str | None, typer.Argument(help="Only this node.")] = None,
    seconds: Annotated[int, typer.Option(min=1, max=600)] = 120,
    payload: Payload = None,
    channels: Channels = None,
    serial: _Serial = None,
    gateway: _Gateway = None,
    as_json: _Json = False,
) -> None:
    """Show decoded traffic as it comes. On a serial port nothing is stored or acknowledged."""
    only, spec = address and node_address(address), payload_spec(payload, channels)
    _run(_request(kind="watch", seconds=seconds, address=only, payload=spec), serial, gateway, as_json)


@radio_app.command()
def at(
    command: Annotated[str, typer.Argument(help="Two characters, such as NJ.")],
    value: Annotated[str, typer.Argument(help="In hex, or text for NI. Without one, it is read.")] = "",
    remote: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send it to this node.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Also send what can cut a radio off.")] = False,
    serial: _Serial = None,
    gateway: _Gateway = None,
    as_json: _Json = False,
) -> None:
    """Send an AT command to the radio, or through it to a node."""
    name = command.upper().removeprefix("AT") if len(command) == 4 else command.upper()
    digits = value.encode(errors="replace").hex() if name == "NI" else value.lower().removeprefix("0x")
    if len(name) != 2 or not re.fullmatch("[0-9a-f]*", digits):
        raise HazecastError("Give a command of two characters, and its value in hex, as in `radio at NT 3C`.")
    fields = {"command": name, "value": digits.zfill(len(digits) + len(digits) % 2), "force": force}
    _run(_request(kind="at", address=remote and node_address(remote), **fields), serial, gateway, as_json)


@radio_app.command()
def setup(
    role: RadioRole,
    name: Annotated[str | None, typer.Option(help="Up to 20 ASCII characters, shown in scans.")] = None,
    api_mode: Annotated[
        Literal["0", "1", "2", "4"] | None,
        typer.Option(
            help="0 transparent, 1 or 2 API, 4 MicroPython. Default: 2 on a coordinator, unchanged on a node."
        ),
    ] = None,
    network: Annotated[
        Path | None, typer.Option(help=f"The id and key. Default: {NETWORK_FILE} in the home.")
    ] = None,
    rewrite_key: Annotated[
        bool, typer.Option("--rewrite-key", help="Write the key even if the id is right.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask, unless nodes would be stranded.")] = False,
    force: Annotated[bool, typer.Option("--force", help="With --yes, also strand nodes.")] = False,
    serial: _Serial = None,
    gateway: _Gateway = None,
) -> None:
    """Make a radio a member of your network, with encryption on and joining closed.

    It shows the changes first.
    """
    settings = load_settings()
    path = network or settings.home_file(NETWORK_FILE)
    if not path.exists() and role != "coordinator":
        raise HazecastError(
            f"There is no {path}. Set up the coordinator first, or copy that file from the machine that did."
        )
    shared = (
        read_toml(path) if path.exists() else {"pan_id": secrets.token_hex(8), "key": secrets.token_hex(16)}
    )
    if shared.keys() != {"pan_id", "key"}:
        raise HazecastError(f'{path} needs two lines: pan_id = "16 hex digits" and key = "32 hex digits".')
    fields = {
        "kind": "setup",
        "role": role,
        "name": name,
        "api_mode": api_mode and int(api_mode),
        "rewrite_key": rewrite_key,
    }
    applying = _request(**fields, **shared, apply=True)
    with reach(settings, serial, gateway, may_choose_gateway=role == "coordinator") as ask:
        kinds = {
            each.kind
            for each in _shown(ask(applying.model_copy(update={"apply": False, "key": None})), as_json=False)
        }
        if dry_run or "change" not in kinds:
            return
        if not yes or ("warning" in kinds and not force):
            if not sys.stdin.isatty():
                needed = "--yes --force" if "warning" in kinds else "--yes"
                raise HazecastError(f"Nothing was changed. Add {needed} to make these changes.")
            typer.confirm("Make these changes?", abort=True)
        if not path.exists():
            write_private(path, tomli_w.dumps(shared))
            note(f"The network's id and key are in {path}. Keep a safe copy: every node is set up from it.")
        applied = ask(applying.model_copy(update={"force": "warning" in kinds}))
        _shown((each for each in applied if each.kind == "note"), as_json=False)


def _request(**fields: Any) -> RadioRequest:
    try:
        return TypeAdapter(RadioRequest).validate_python(fields)
    except ValidationError as error:
        raise HazecastError(f"Cannot send that: {describe_invalid(error)}.") from None


def _run(request: RadioRequest, serial: str | None, gateway: str | None, as_json: bool) -> None:
    with reach(load_settings(), serial, gateway) as ask:
        _shown(ask(request), as_json=as_json)


def _shown(findings: Iterable[Finding], *, as_json: bool) -> list[Finding]:
    seen = []
    for each in findings:
        print(
            each.model_dump_json() if as_json else "Warning: " * (each.kind == "warning") + each.text,
            flush=True,
        )
        seen.append(each)
    return seen
