"""Mosquitto's password file.

It is written here because `mosquitto_passwd` would need each password as an argument, where other users of
the machine could see it.
"""

import base64
import hashlib
import secrets
from pathlib import Path

from filelock import FileLock

from hazecast.atomic_write import write_private

# These are Mosquitto's own values. A random password of 192 bits needs no more rounds.
_PBKDF2_ROUNDS = 101
_SALT_BYTES = 12


class PasswordFile:
    """The users of the broker, in the `secrets` folder of a deployment."""

    def __init__(self, secrets_folder: Path) -> None:
        self._path = secrets_folder / "broker" / "passwords"
        self._lock = FileLock(secrets_folder / "passwords.lock")

    def exists(self) -> bool:
        """Tell whether the file has ever been written."""
        return self._path.exists()

    def set_password(self, user: str, password: str) -> None:
        """Give a user this password, in place of any that it had."""
        with self._lock:
            self._write(self._read() | {user: _hash_password(password)})

    def remove_user(self, user: str) -> bool:
        """Remove a user, and tell whether it was there."""
        with self._lock:
            hashes = self._read()
            was_there = hashes.pop(user, None) is not None
            self._write(hashes)
        return was_there

    def _read(self) -> dict[str, str]:
        lines = self._path.read_text().split() if self.exists() else []
        return dict(line.split(":", 1) for line in lines)

    def _write(self, hashes: dict[str, str]) -> None:
        write_private(self._path, "".join(f"{user}:{hashed}\n" for user, hashed in hashes.items()))


def _hash_password(password: str) -> str:
    """Hash a password in Mosquitto's format 7, which is PBKDF2 with SHA-512."""
    salt = secrets.token_bytes(_SALT_BYTES)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _PBKDF2_ROUNDS)
    return f"$7${_PBKDF2_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"
