"""Setting up a deployment's `.env` and `secrets` folder, and giving each gateway its own credentials."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from hazecast.atomic_write import write_private
from hazecast.errors import HazecastError
from hazecast.identifiers import GATEWAY_ID_PATTERN
from hazecast.settings.broker_address import DEFAULT_MQTT_TLS_PORT
from hazecast.settings.home_files import SETTINGS_FILE
from hazecast_cli.deploy import certificates
from hazecast_cli.deploy.broker_passwords import PasswordFile

# No gateway's id can begin with an underscore, so none can take this name.
SERVER_USER = "_server"
# The broker's users in docker-compose.yml, by the variable that holds each one's password.
_COMPOSE_USERS = {
    "MQTT_PASSWORD": SERVER_USER,
    "GATEWAY_PASSWORD": "gateway",
    "SIMULATOR_PASSWORD": "simulator",
}
_ENV_VARIABLES = ("DATABASE_PASSWORD", "INGEST_GROUP", *_COMPOSE_USERS)
_SECRETS_FOLDER = "secrets"
_OWNER_ONLY_FOLDER = 0o700
_PASSWORD_BYTES = 24


def initialise(folder: Path, hosts: Sequence[str]) -> list[str]:
    """Make the secrets that are missing in a folder, and return the names in the broker's certificate."""
    for host in hosts:
        certificates.check_host(host)
    secrets_folder = folder / _SECRETS_FOLDER
    for private_folder in (secrets_folder, secrets_folder / "broker"):
        private_folder.mkdir(_OWNER_ONLY_FOLDER, parents=True, exist_ok=True)

    old_values = _read_env_file(folder / ".env")
    new_values = {name: _new_password() for name in _ENV_VARIABLES if name not in old_values}
    _append_to_env_file(folder / ".env", new_values)

    passwords = PasswordFile(secrets_folder)
    # Once the file exists, only new passwords go into it. Otherwise a revoked user would come back.
    values_to_set = new_values if passwords.exists() else old_values | new_values
    for variable, user in _COMPOSE_USERS.items():
        if variable in values_to_set:
            passwords.set_password(user, values_to_set[variable])

    certificates.ensure_certificates(secrets_folder, hosts)
    return certificates.broker_names(secrets_folder)


def issue_gateway(folder: Path, gateway_id: str) -> Path:
    """Give a gateway a new password, and return the folder with the files for its home folder."""
    if gateway_id in _COMPOSE_USERS.values():
        raise HazecastError(
            f"Compose's own {gateway_id} has that id. Choose another, such as its site's name."
        )
    _check_gateway_id(gateway_id)
    secrets_folder = _existing_secrets_folder(folder)
    password = _new_password()
    gateway_settings = {
        "gateway_id": gateway_id,
        "mqtt_url": f"mqtts://{gateway_id}:{password}@{_broker_host(secrets_folder)}:{DEFAULT_MQTT_TLS_PORT}",
        "mqtt_ca_file": str(certificates.AUTHORITY_CERTIFICATE),
    }
    authority = (secrets_folder / certificates.AUTHORITY_CERTIFICATE).read_text()

    gateway_home = secrets_folder / "gateways" / gateway_id
    gateway_home.mkdir(_OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    write_private(gateway_home / SETTINGS_FILE, tomli_w.dumps(gateway_settings))
    write_private(gateway_home / certificates.AUTHORITY_CERTIFICATE, authority)
    PasswordFile(secrets_folder).set_password(gateway_id, password)
    return gateway_home


def revoke_gateway(folder: Path, gateway_id: str) -> None:
    """Remove a gateway from the broker's users."""
    _check_gateway_id(gateway_id)
    if not PasswordFile(_existing_secrets_folder(folder)).remove_user(gateway_id):
        raise HazecastError(
            f"The gateway {gateway_id} has no password. secrets/broker/passwords lists those that do."
        )


def _new_password() -> str:
    return secrets.token_hex(_PASSWORD_BYTES)


def _read_env_file(path: Path) -> dict[str, str]:
    text = path.read_text() if path.exists() else ""
    assignments = re.findall(r"^(\w+)=(.+?)\s*$", text, re.MULTILINE)
    return {name: value.strip("\"'") for name, value in assignments}


def _append_to_env_file(path: Path, values: dict[str, str]) -> None:
    """Add lines to the file, and keep the operator's own lines as they are."""
    lines = path.read_text().splitlines() if path.exists() else []
    lines += [f"{name}={value}" for name, value in values.items()]
    write_private(path, "\n".join(lines) + "\n")


def _broker_host(secrets_folder: Path) -> str:
    """Return the first name by which other machines reach the broker, as a URL writes it."""
    for name in certificates.broker_names(secrets_folder):
        if name not in certificates.LOCAL_NAMES:
            is_ipv6 = ":" in name
            return f"[{name}]" if is_ipv6 else name
    return "localhost"


def _check_gateway_id(gateway_id: str) -> None:
    if not re.fullmatch(GATEWAY_ID_PATTERN, gateway_id):
        raise HazecastError(
            "A gateway id has 1 to 64 letters, digits, '_', '.' or '-', and begins with a letter or digit."
        )


def _existing_secrets_folder(folder: Path) -> Path:
    secrets_folder = folder / _SECRETS_FOLDER
    if not (secrets_folder / certificates.BROKER_CERTIFICATE).exists():
        raise HazecastError(
            f"There are no secrets in {folder.absolute()}. Run `hazecast secrets init`, or give --folder."
        )
    return secrets_folder
