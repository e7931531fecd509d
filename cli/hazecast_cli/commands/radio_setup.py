"""The `radio setup` command, which `commands/radio.py` adds to its group."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from hazecast.errors import HazecastError
from hazecast.protocol.field_types import RadioRole
from hazecast.settings.home_files import NETWORK_FILE
from hazecast.settings.loader import load_settings
from hazecast_cli.output import note
from hazecast_cli.radio.connection import connect_to_radio
from hazecast_cli.radio.network_file import NetworkSecrets, new_network, read_network_file, write_network_file
from hazecast_cli.radio.requests import GatewayOption, SerialOption, make_request, print_findings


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
    serial: SerialOption = None,
    gateway: GatewayOption = None,
) -> None:
    """Make a radio a member of your network, with encryption on and joining closed.

    It shows the changes first.
    """
    settings = load_settings()
    path = network or settings.home_file(NETWORK_FILE)
    network_secrets = _secrets_for(role, path)
    request = make_request(
        kind="setup",
        role=role,
        name=name,
        api_mode=None if api_mode is None else int(api_mode),
        rewrite_key=rewrite_key,
        pan_id=network_secrets.pan_id,
        key=network_secrets.key,
        apply=True,
    )
    # A node is set up in a USB adapter. A gateway's radio is always the coordinator.
    with connect_to_radio(settings, serial, gateway, may_choose_gateway=role == "coordinator") as ask:
        # The key is left out of the preview, so that it crosses the broker only if it is to be written.
        preview = print_findings(ask(request.model_copy(update={"apply": False, "key": None})))
        if dry_run or not any(finding.kind == "change" for finding in preview):
            return
        strands_nodes = any(finding.kind == "warning" for finding in preview)
        if not yes or (strands_nodes and not force):
            _confirm(strands_nodes=strands_nodes)
        if not path.exists():
            write_network_file(path, network_secrets)
            note(f"The network's id and key are in {path}. Keep a safe copy: every node is set up from it.")
        findings = ask(request.model_copy(update={"force": strands_nodes}))
        # The preview has shown the changes and the warning already.
        print_findings(finding for finding in findings if finding.kind == "note")


def _secrets_for(role: RadioRole, path: Path) -> NetworkSecrets:
    """Read the network file. Only a coordinator may begin a new network when there is none."""
    if path.exists():
        return read_network_file(path)
    if role != "coordinator":
        raise HazecastError(
            f"There is no {path}. Set up the coordinator first, or copy that file from the machine that did."
        )
    return new_network()


def _confirm(*, strands_nodes: bool) -> None:
    if not sys.stdin.isatty():
        options = "--yes --force" if strands_nodes else "--yes"
        raise HazecastError(f"Nothing was changed. Add {options} to make these changes.")
    typer.confirm("Make these changes?", abort=True)
