"""The secrets of a deployment: passwords for Compose, Mosquitto's password file, and TLS certificates."""

import base64
import hashlib
import ipaddress
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import tomli_w
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from filelock import FileLock

from hazecast.atomic_write import write_private
from hazecast.errors import HazecastError
from hazecast.identifiers import GATEWAY_ID_PATTERN
from hazecast.times import DAY, utc_now

# No gateway id begins like this.
SERVER_USER = "_server"
# The broker's users that docker-compose.yml has, by the variable with each one's password.
_COMPOSE_USERS = {
    "MQTT_PASSWORD": SERVER_USER,
    "GATEWAY_PASSWORD": "gateway",
    "SIMULATOR_PASSWORD": "simulator",
}
_LOCAL_NAMES = ("broker", "localhost", "127.0.0.1")
# Gateways on poles are hard to reach, and a certificate that runs out would silence them all at once.
VALID_FOR = 3650 * DAY
# Mosquitto's own count. A random password of 192 bits needs no more.
_PBKDF2_ROUNDS = 101


def initialise(folder: Path, hosts: Sequence[str]) -> list[str]:
    """Returns the names in the broker's certificate. It is made again only when `hosts` adds one."""
    for host in hosts:
        if not (re.fullmatch(r"[A-Za-z0-9.-]{1,253}", host) or _address(host)):
            raise HazecastError(
                f"{host!r} is not a host name or an address. Give it without a scheme or a port."
            )
    kept, env_path = folder / "secrets", folder / ".env"
    for each in (kept, kept / "broker"):
        each.mkdir(0o700, parents=True, exist_ok=True)
    text = env_path.read_text() if env_path.exists() else ""
    values = {name: value.strip("\"'") for name, value in re.findall(r"^(\w+)=(.+?)\s*$", text, re.MULTILINE)}
    new = {
        name: secrets.token_hex(24)
        for name in ("DATABASE_PASSWORD", "INGEST_GROUP", *_COMPOSE_USERS)
        if name not in values
    }
    write_private(
        env_path, "".join([text.rstrip("\n") + "\n" if text else "", *(f"{n}={v}\n" for n, v in new.items())])
    )
    is_first = not (kept / "broker" / "passwords").exists()
    for name, user in _COMPOSE_USERS.items():
        if is_first or name in new:  # otherwise one that was revoked would come back
            _set_password(kept, user, (values | new)[name])
    if has_new_authority := not (kept / "ca.crt").exists():
        _write_certificate(kept / "ca", "Hazecast authority", [], None)
        (kept / "ca.crt").chmod(0o644)  # it is public, and containers read it under their own users
    known = _broker_names(kept)
    if has_new_authority or not known or not set(hosts) <= set(known):
        if not (kept / "ca.key").exists():
            raise HazecastError(f"The broker's new certificate needs {kept / 'ca.key'}. Put that file back.")
        _write_certificate(
            kept / "broker" / "server",
            "Hazecast broker",
            list(dict.fromkeys((*hosts, *known, *_LOCAL_NAMES))),
            kept / "ca",
        )
    return _broker_names(kept)


def issue_gateway(folder: Path, gateway_id: str) -> Path:
    """Returns the folder with the gateway's settings."""
    if gateway_id in _COMPOSE_USERS.values():
        raise HazecastError(
            f"Compose's own {gateway_id} has that id. Choose another, such as its site's name."
        )
    kept, password = _initialised(folder, gateway_id), secrets.token_hex(24)
    host = next((name for name in _broker_names(kept) if name not in _LOCAL_NAMES), "localhost")
    url = f"mqtts://{gateway_id}:{password}@{f'[{host}]' if ':' in host else host}:8883"
    home = kept / "gateways" / gateway_id
    home.mkdir(0o700, parents=True, exist_ok=True)
    write_private(
        home / "hazecast.toml",
        tomli_w.dumps({"gateway_id": gateway_id, "mqtt_url": url, "mqtt_ca_file": "ca.crt"}),
    )
    write_private(home / "ca.crt", (kept / "ca.crt").read_text())
    _set_password(kept, gateway_id, password)
    return home


def revoke_gateway(folder: Path, gateway_id: str) -> None:
    if not _set_password(_initialised(folder, gateway_id), gateway_id, None):
        raise HazecastError(
            f"The gateway {gateway_id} has no password. secrets/broker/passwords lists those that do."
        )


def _initialised(folder: Path, gateway_id: str) -> Path:
    if not re.fullmatch(GATEWAY_ID_PATTERN, gateway_id):
        raise HazecastError(
            "A gateway id has 1 to 64 letters, digits, '_', '.' or '-', and begins with a letter or digit."
        )
    if not (folder / "secrets" / "broker" / "server.crt").exists():
        raise HazecastError(
            f"There are no secrets in {folder.absolute()}. Run `hazecast secrets init`, or give --folder."
        )
    return folder / "secrets"


def _set_password(kept: Path, user: str, password: str | None) -> bool:
    """In the format of mosquitto_passwd, which would need the password as an argument.

    Tells whether it had one.
    """
    path = kept / "broker" / "passwords"
    with FileLock(kept / "passwords.lock"):
        users = dict(line.split(":", 1) for line in path.read_text().split()) if path.exists() else {}
        had_one = users.pop(user, None) is not None
        if password:
            salt = secrets.token_bytes(12)
            digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _PBKDF2_ROUNDS)
            users[user] = (
                f"$7${_PBKDF2_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"
            )
        write_private(path, "".join(f"{name}:{hashed}\n" for name, hashed in users.items()))
    return had_one


def _broker_names(kept: Path) -> list[str]:
    if not (path := kept / "broker" / "server.crt").exists():
        return []
    extensions = x509.load_pem_x509_certificate(path.read_bytes()).extensions
    return [str(name.value) for name in extensions.get_extension_for_class(x509.SubjectAlternativeName).value]


def _address(name: str) -> x509.IPAddress | None:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return None


def _write_certificate(stem: Path, common_name: str, hosts: Sequence[str], authority: Path | None) -> None:
    """Without an authority it is one, and signs itself."""
    key = signer = ec.generate_private_key(ec.SECP256R1())
    subject = issuer = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])
    if authority:
        loaded = serialization.load_pem_private_key(authority.with_suffix(".key").read_bytes(), None)
        assert isinstance(loaded, ec.EllipticCurvePrivateKey)
        signer, issuer = (
            loaded,
            x509.load_pem_x509_certificate(authority.with_suffix(".crt").read_bytes()).subject,
        )
    is_authority = authority is None
    builder = x509.CertificateBuilder(
        issuer,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        # A gateway whose clock is not set must still reach the server, which tells it the time.
        datetime(1970, 1, 1, tzinfo=UTC),
        utc_now() + VALID_FOR,
    )
    extensions: list[tuple[x509.ExtensionType, bool]] = [
        (x509.BasicConstraints(is_authority, 0 if is_authority else None), True),
        (x509.KeyUsage(True, False, False, False, False, is_authority, is_authority, False, False), True),
        (x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False),
        (x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False),
    ]
    if hosts:
        names = x509.SubjectAlternativeName([_address(name) or x509.DNSName(name) for name in hosts])
        extensions += [(names, False), (x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)]
    for extension, is_critical in extensions:
        builder = builder.add_extension(extension, is_critical)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    write_private(stem.with_suffix(".crt"), builder.sign(signer, hashes.SHA256()).public_bytes(pem).decode())
    write_private(
        stem.with_suffix(".key"), key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain).decode()
    )
