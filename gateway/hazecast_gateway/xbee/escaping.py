"""The escaping of API mode 2. This module does no I/O.

The bytes 7E (frame start), 7D (escape), 11 (XON) and 13 (XOFF) are special. After a frame's start byte,
each travels as 7D followed by the byte XOR 20.
"""

import re
from collections.abc import Iterator

ESCAPE = b"\x7d"
SPECIAL_BYTE = re.compile(rb"[\x7e\x7d\x11\x13]")

_ORDINARY_BYTES = rb"[^\x7e\x7d\x11\x13]*+"
_SECOND_BYTE_OF_PAIR = rb"[\x5e\x5d\x31\x33]"
# This matches bytes for as long as they are correctly escaped. It also matches no bytes at all.
ESCAPED_RUN = re.compile(_ORDINARY_BYTES + rb"(?:\x7d" + _SECOND_BYTE_OF_PAIR + _ORDINARY_BYTES + rb")*+")
# This matches a byte that is one bit away from 7D, and is followed by what follows an escape.
_DAMAGED_ESCAPE = re.compile(rb"[\x7c\x7f\x79\x75\x6d\x5d\x3d\xfd](?=" + _SECOND_BYTE_OF_PAIR + rb")")
_ESCAPE_MASK = 0x20


def escape(content: bytes) -> bytes:
    """Return `content` with its special bytes escaped."""
    return SPECIAL_BYTE.sub(_escaped_pair, content)


def unescape(run: bytes) -> bytes:
    """Return the content of a correctly escaped run of bytes."""
    # Every Digi address holds 13, and most frames hold no other special byte.
    run = run.replace(b"\x7d\x33", b"\x13")
    if ESCAPE in run:
        # 7D itself goes last, so that it cannot pair up with the byte behind it.
        run = run.replace(b"\x7d\x31", b"\x11").replace(b"\x7d\x5e", b"\x7e").replace(b"\x7d\x5d", b"\x7d")
    return run


def with_one_escape_restored(run: bytes) -> Iterator[bytes]:
    """Yield each run that `run` could have been before one bit of an escape byte was flipped."""
    for suspect in _DAMAGED_ESCAPE.finditer(run):
        yield run[: suspect.start()] + ESCAPE + run[suspect.end() :]


def _escaped_pair(special: re.Match[bytes]) -> bytes:
    return ESCAPE + (ord(special.group()) ^ _ESCAPE_MASK).to_bytes()
