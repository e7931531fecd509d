"""The TLS certificates of a deployment: its own authority, and the broker's certificate."""

import ipaddress
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from hazecast.atomic_write import write_private
from hazecast.errors import HazecastError
from hazecast.times import DAY, utc_now

# The names by which the broker is reached from its own machine and from the other containers.
LOCAL_NAMES = ("broker", "localhost", "127.0.0.1")
AUTHORITY_CERTIFICATE = Path("ca.crt")
BROKER_CERTIFICATE = Path("broker/server.crt")
# A gateway whose clock is not set must still reach the server, which tells it the time.
_VALID_FROM = datetime(1970, 1, 1, tzinfo=UTC)
# Gateways on poles are hard to reach, and a certificate that runs out would silence them all at once.
_VALID_FOR = 3650 * DAY
_READABLE_BY_ALL = 0o644


def check_host(host: str) -> None:
    """Refuse text that cannot be a name in a certificate."""
    if not (re.fullmatch(r"[A-Za-z0-9.-]{1,253}", host) or _ip_address(host)):
        raise HazecastError(f"{host!r} is not a host name or an address. Give it without a scheme or a port.")


def ensure_certificates(secrets_folder: Path, hosts: Sequence[str]) -> None:
    """Make the certificates that are missing. The broker's is also made again when `hosts` adds a name."""
    is_new_authority = not (secrets_folder / AUTHORITY_CERTIFICATE).exists()
    if is_new_authority:
        _make_authority(secrets_folder / AUTHORITY_CERTIFICATE)
    present_names = broker_names(secrets_folder)
    if is_new_authority or not present_names or not set(hosts) <= set(present_names):
        all_names = list(dict.fromkeys([*hosts, *present_names, *LOCAL_NAMES]))
        _make_broker_certificate(secrets_folder, all_names)


def broker_names(secrets_folder: Path) -> list[str]:
    """Return the names and addresses that the broker's certificate is for, or none if it has none yet."""
    path = secrets_folder / BROKER_CERTIFICATE
    if not path.exists():
        return []
    extensions = x509.load_pem_x509_certificate(path.read_bytes()).extensions
    return [str(name.value) for name in extensions.get_extension_for_class(x509.SubjectAlternativeName).value]


def _make_authority(path: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = _common_name("Hazecast authority")
    builder = _begin_certificate(name, key, issuer=name, issuer_key=key, is_authority=True)
    _save(path, builder.sign(key, hashes.SHA256()), key)
    # The certificate is public, and containers read it under their own users.
    path.chmod(_READABLE_BY_ALL)


def _make_broker_certificate(secrets_folder: Path, hosts: Sequence[str]) -> None:
    authority_path = secrets_folder / AUTHORITY_CERTIFICATE
    authority_key = _load_key(authority_path.with_suffix(".key"))
    authority = x509.load_pem_x509_certificate(authority_path.read_bytes())
    key = ec.generate_private_key(ec.SECP256R1())
    subject = _common_name("Hazecast broker")
    names = x509.SubjectAlternativeName([_ip_address(host) or x509.DNSName(host) for host in hosts])
    builder = (
        _begin_certificate(subject, key, authority.subject, authority_key, is_authority=False)
        .add_extension(names, critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )
    _save(secrets_folder / BROKER_CERTIFICATE, builder.sign(authority_key, hashes.SHA256()), key)


def _begin_certificate(
    subject: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    issuer: x509.Name,
    issuer_key: ec.EllipticCurvePrivateKey,
    *,
    is_authority: bool,
) -> x509.CertificateBuilder:
    """Begin a certificate with the extensions that strict verification asks of every one."""
    constraints = x509.BasicConstraints(ca=is_authority, path_length=0 if is_authority else None)
    usage = x509.KeyUsage(
        digital_signature=True,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        encipher_only=False,
        decipher_only=False,
    )
    issuer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key())
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(_VALID_FROM)
        .not_valid_after(utc_now() + _VALID_FOR)
        .add_extension(constraints, critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(issuer_id, critical=False)
    )


def _common_name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _ip_address(host: str) -> x509.IPAddress | None:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return None


def _load_key(path: Path) -> ec.EllipticCurvePrivateKey:
    """Load the authority's key, which an operator may have taken off the machine for safety."""
    if not path.exists():
        raise HazecastError(f"The broker's new certificate needs {path}. Put that file back.")
    key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    return key


def _save(path: Path, certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> None:
    """Write a certificate, and its key beside it."""
    pem = serialization.Encoding.PEM
    key_bytes = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_private(path, certificate.public_bytes(pem).decode())
    write_private(path.with_suffix(".key"), key_bytes.decode())
