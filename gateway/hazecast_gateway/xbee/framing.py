"""XBee API framing: bytes in, frames and faults out. No I/O.

A frame is 7E, a 2-byte length, the body and a checksum (Digi user guide 90001539). In API mode 2 the
bytes 7E, 7D, 11 and 13 after the start travel escaped; in mode 1 nothing does, so 7E can turn up anywhere.

Two rules keep good frames from being lost. A failed frame costs only its start byte, and the search
goes on inside it. A length above what a radio can send fails at once, and holds nothing back.

The mode is learned from the traffic: every Digi address holds the byte 13, so a real frame is valid in
one mode only. The checksum has 8 bits, and one damaged frame in 256 passes it when read in the other
mode. Once the mode is known, it therefore takes two such frames in a row to change it.
"""

import re
from enum import Enum, auto
from typing import Literal, NamedTuple, TypeAlias

ApiMode: TypeAlias = Literal[1, 2]

START = 0x7E
# The largest unicast has 255 bytes, and an explicit receive frame adds 18.
MAX_BODY_BYTES = 300

_SPECIAL = re.compile(rb"[\x7e\x7d\x11\x13]")
_ESCAPED_RUN = re.compile(rb"[^\x7e\x7d\x11\x13]*+(?:\x7d[\x5e\x5d\x31\x33][^\x7e\x7d\x11\x13]*+)*+")
_ESCAPED_FRAME = re.compile(rb"\x7e(" + _ESCAPED_RUN.pattern + rb")")
# One bit away from 7D, and followed by what an escape is followed by.
_NEAR_ESCAPE = re.compile(rb"[\x7c\x7f\x79\x75\x6d\x5d\x3d\xfd](?=[\x5e\x5d\x31\x33])")


class Frame(NamedTuple):
    body: bytes


class Fault(Enum):
    """Noise on the line is an expected event to count, not an error."""

    STRAY_BYTES = auto()
    BAD_LENGTH = auto()
    BAD_CHECKSUM = auto()
    CUT_SHORT = auto()


class _Found(NamedTuple):
    body: bytes
    end: int
    tells_mode: bool


def encode_frame(body: bytes, mode: ApiMode) -> bytes:
    content = len(body).to_bytes(2) + body + bytes([0xFF - sum(body) % 256])
    return bytes([START]) + (_escape(content) if mode == 2 else content)


class FrameReader:
    """Holds at most one unfinished frame."""

    def __init__(self) -> None:
        self.mode: ApiMode | None = None
        self._buffer = b""
        self._suspect: bytes | None = None

    def feed(self, chunk: bytes) -> list[Frame | Fault]:
        self._buffer += chunk
        return self._scan(final=False)

    def silence(self) -> list[Frame | Fault]:
        """The line has gone quiet, so an unfinished frame will stay so. Frames behind it come out."""
        return self._scan(final=True)

    def _scan(self, *, final: bool) -> list[Frame | Fault]:
        events: list[Frame | Fault] = []
        data, position = self._buffer, 0
        while position < len(data):
            if self.mode == 2 and self._suspect is None:
                position = _take_clean_escaped(data, position, events)
                if position == len(data):
                    break
            if data[position] != START:
                events.append(Fault.STRAY_BYTES)
                start = data.find(START, position)
                position = len(data) if start < 0 else start
            elif (end := self._take(data, position, events, final=final)) is not None:
                position = end
            else:
                break
        self._buffer = data[position:]
        return events

    def _take(self, data: bytes, start: int, events: list[Frame | Fault], *, final: bool) -> int | None:
        """Where to go on, or None to wait for more bytes."""
        mode = self.mode or 2  # the stricter mode first
        found = _READERS[mode](data, start)
        if isinstance(found, _Found):
            if found.tells_mode:
                self.mode, self._suspect = mode, None
            events.append(Frame(found.body))
            return found.end
        if found is None and not final:
            return None
        other_mode: ApiMode = 1 if mode == 2 else 2
        other = _READERS[other_mode](data, start)
        if other is None and not final and not self._mode_holds(data, start):
            return None
        if isinstance(other, _Found):
            if self.mode is None or self._suspect is not None:
                events += [Frame(body) for body in (self._suspect, other.body) if body]
                self.mode, self._suspect = other_mode, None
                return other.end
            self._suspect = other.body
        events.append(found or Fault.CUT_SHORT)
        return start + 1

    def _mode_holds(self, data: bytes, start: int) -> bool:
        """A later frame in the known mode makes it needless to wait for the other reading of this one."""
        following = data.find(START, start + 1)
        found = _READERS[self.mode](data, following) if self.mode and following > 0 else None
        return isinstance(found, _Found) and found.tells_mode


def _take_clean_escaped(data: bytes, position: int, events: list[Frame | Fault]) -> int:
    """A short cut for frames that are sound and have nothing between them. Returns where they end."""
    while found := _ESCAPED_FRAME.match(data, position):
        content = _unescape(found[1])
        length = len(content) - 3
        if not 2 <= length <= MAX_BODY_BYTES or content[0] << 8 | content[1] != length:
            break
        if sum(content[2:]) % 256 != 0xFF:
            break
        events.append(Frame(content[2:-1]))
        position = found.end()
    return position


def _read_plain(data: bytes, start: int) -> _Found | Fault | None:
    body = _checked_body(data[start + 1 : start + MAX_BODY_BYTES + 4])
    if not isinstance(body, bytes):
        return body
    end = start + len(body) + 4
    return _Found(body, end, bool(_SPECIAL.search(data, start + 1, end)))


def _read_escaped(data: bytes, start: int) -> _Found | Fault | None:
    run = _ESCAPED_RUN.match(data, start + 1, start + 2 * (MAX_BODY_BYTES + 5))
    assert run is not None  # the pattern also matches nothing
    content = _unescape(run[0])
    body = _checked_body(content)
    if body is None:
        return None if data[run.end() : run.end() + 2] in (b"", b"\x7d") else Fault.CUT_SHORT
    if isinstance(body, Fault):
        return body
    escapes = len(_SPECIAL.findall(content, 0, len(body) + 3))
    end = start + len(body) + 4 + escapes
    if len(content) == len(body) + 4 and _lost_an_escape(run[0]):
        return Fault.BAD_CHECKSUM
    return _Found(body, end, escapes > 0)


def _lost_an_escape(run: bytes) -> bool:
    """For a frame that passed its checksum with one byte to spare.

    A flipped bit in an escape byte shifts the rest of the frame, and one time in 256 the checksum then fits.
    The sign of it is that mending such a byte gives a sound frame with nothing to spare.
    """
    mended = (run[: at.start()] + b"\x7d" + run[at.start() + 1 :] for at in _NEAR_ESCAPE.finditer(run))
    return any(isinstance(_checked_body(_unescape(each)), bytes) for each in mended)


def _unescape(run: bytes) -> bytes:
    """7D goes last, so that it cannot pair up with the byte behind it."""
    run = run.replace(b"\x7d\x33", b"\x13")
    if b"\x7d" in run:
        run = run.replace(b"\x7d\x31", b"\x11").replace(b"\x7d\x5e", b"\x7e").replace(b"\x7d\x5d", b"\x7d")
    return run


_READERS = {1: _read_plain, 2: _read_escaped}


def _checked_body(content: bytes) -> bytes | Fault | None:
    """`content` is unescaped and begins with the length. None means that it is unfinished."""
    if len(content) < 2:
        return None
    length = int.from_bytes(content[:2])
    if not 2 <= length <= MAX_BODY_BYTES:
        return Fault.BAD_LENGTH
    if len(content) < length + 3:
        return None
    return content[2 : length + 2] if sum(content[2 : length + 3]) % 256 == 0xFF else Fault.BAD_CHECKSUM


def _escape(content: bytes) -> bytes:
    return _SPECIAL.sub(lambda special: bytes([0x7D, special[0][0] ^ 0x20]), content)
