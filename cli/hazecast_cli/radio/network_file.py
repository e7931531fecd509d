"""The file that holds a radio network's id and link key. Every radio of the network is set up from it."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from hazecast.atomic_write import write_private
from hazecast.errors import HazecastError
from hazecast.toml_file import read_toml

_PAN_ID_BYTES = 8
_KEY_BYTES = 16


@dataclass(frozen=True)
class NetworkSecrets:
    """A network's id and link key, in hex. They are validated when they are put into a request."""

    pan_id: str
    key: str = field(repr=False)


def new_network() -> NetworkSecrets:
    """Make a random id and key."""
    return NetworkSecrets(pan_id=secrets.token_hex(_PAN_ID_BYTES), key=secrets.token_hex(_KEY_BYTES))


def read_network_file(path: Path) -> NetworkSecrets:
    """Read a network file, which must have exactly an id and a key."""
    content = read_toml(path)
    if content.keys() != {"pan_id", "key"}:
        raise HazecastError(f'{path} needs two lines: pan_id = "16 hex digits" and key = "32 hex digits".')
    return NetworkSecrets(pan_id=content["pan_id"], key=content["key"])


def write_network_file(path: Path, network: NetworkSecrets) -> None:
    """Write a network file that only its owner can read."""
    write_private(path, tomli_w.dumps({"pan_id": network.pan_id, "key": network.key}))
