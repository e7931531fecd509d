"""XBee API framing: bytes go in, and frames and line faults come out. This module does no I/O.

A frame is the start byte 7E, a 2-byte length, the body and a checksum (user guide, "API frame format").
Here, a frame's "content" is all of it but the start byte, unescaped. In API mode 2 special bytes in the
content travel escaped. In mode 1 they do not, so 7E can turn up anywhere.

Two rules keep good frames from being lost. A failed frame costs only its start byte, and the search goes on
inside it. A length above what a radio can send fails at once, and holds nothing back.

The mode is learned from the traffic: every Digi address holds the special byte 13, so a real frame is valid
in one mode only. The checksum has 8 bits, and one damaged frame in 256 passes it when read in the other
mode. Once the mode is known, it therefore takes two such frames in a row to change it.
"""

import re
from enum import Enum, auto
from typing import Final, Literal, NamedTuple, TypeAlias

from hazecast_gateway.xbee import escaping
from hazecast_gateway.xbee.escaping import ESCAPED_RUN, SPECIAL_BYTE, unescape

# The values of a radio's AP in which it speaks frames.
ApiMode: TypeAlias = Literal[1, 2]
PLAIN_MODE: Final = 1
ESCAPED_MODE: Final = 2

START_BYTE = 0x7E
# A body has a frame type and at least one more byte.
MIN_BODY_BYTES = 2
# The largest unicast has 255 bytes, and an explicit receive frame adds 18.
MAX_BODY_BYTES = 300

_LENGTH_BYTES = 2
# The content of a frame is longer than its body by the length and the checksum.
_OVERHEAD_BYTES = _LENGTH_BYTES + 1
_MAX_CONTENT_BYTES = MAX_BODY_BYTES + _OVERHEAD_BYTES
# Any byte may be escaped, and the reader looks a little past the end of the frame.
_MAX_ESCAPED_BYTES = 2 * (_MAX_CONTENT_BYTES + 2)
# The low byte of the sum of a body and its checksum is always this.
_CHECKSUM_TOTAL = 0xFF
_ESCAPED_FRAME = re.compile(rb"\x7e(" + ESCAPED_RUN.pattern + rb")")


class Frame(NamedTuple):
    """A frame whose length and checksum are right."""

    body: bytes


class LineFault(Enum):
    """Noise on the serial line. It is an expected event to count, and not an error."""

    STRAY_BYTES = auto()
    BAD_LENGTH = auto()
    BAD_CHECKSUM = auto()
    CUT_SHORT = auto()


class _ValidFrame(NamedTuple):
    """A frame that is valid in the mode in which it was read."""

    body: bytes
    # The position in the buffer just behind the frame.
    end: int
    # Whether it holds a special byte, so that it cannot be valid in the other mode too.
    proves_mode: bool


# What comes of reading one frame in one mode. None means that the frame is not complete yet.
_Attempt: TypeAlias = _ValidFrame | LineFault | None


def encode_frame(body: bytes, mode: ApiMode) -> bytes:
    """Return the bytes that carry a frame's body on the serial line."""
    checksum = _CHECKSUM_TOTAL - sum(body) % 256
    content = len(body).to_bytes(_LENGTH_BYTES) + body + checksum.to_bytes()
    if mode == ESCAPED_MODE:
        content = escaping.escape(content)
    return START_BYTE.to_bytes() + content


class FrameReader:
    """Finds the frames in a stream of bytes. Between calls it holds at most one unfinished frame."""

    def __init__(self) -> None:
        # This is None until a frame proves the mode. An owner that knows the mode may set it.
        self.mode: ApiMode | None = None
        self._buffer = b""
        # The body of a frame that was valid only in the other mode. A second one changes the mode.
        self._other_mode_body: bytes | None = None

    def feed(self, chunk: bytes) -> list[Frame | LineFault]:
        """Take the next bytes from the line, and return the frames and faults that they complete."""
        self._buffer += chunk
        return self._scan(more_may_come=True)

    def silence(self) -> list[Frame | LineFault]:
        """Give up an unfinished frame because the line has gone quiet, and return the frames behind it."""
        return self._scan(more_may_come=False)

    def _scan(self, *, more_may_come: bool) -> list[Frame | LineFault]:
        events: list[Frame | LineFault] = []
        data = self._buffer
        position = 0
        while position < len(data):
            if self.mode == ESCAPED_MODE and self._other_mode_body is None:
                position = _take_clean_escaped_frames(data, position, events)
                if position == len(data):
                    break
            if data[position] != START_BYTE:
                events.append(LineFault.STRAY_BYTES)
                next_start = data.find(START_BYTE, position)
                position = len(data) if next_start == -1 else next_start
                continue
            next_position = self._take_frame(data, position, events, more_may_come=more_may_come)
            if next_position is None:
                break
            position = next_position
        self._buffer = data[position:]
        return events

    def _take_frame(
        self, data: bytes, start: int, events: list[Frame | LineFault], *, more_may_come: bool
    ) -> int | None:
        """Add what begins at `start` to `events`. Return where to go on, or None to wait for more bytes."""
        # While the mode is unknown, the stricter one is tried first.
        mode = self.mode or ESCAPED_MODE
        attempt = _READERS[mode](data, start)
        if isinstance(attempt, _ValidFrame):
            if attempt.proves_mode:
                self.mode = mode
                self._other_mode_body = None
            events.append(Frame(attempt.body))
            return attempt.end
        if attempt is None and more_may_come:
            return None

        other_mode: ApiMode = PLAIN_MODE if mode == ESCAPED_MODE else ESCAPED_MODE
        other_attempt = _READERS[other_mode](data, start)
        if other_attempt is None and more_may_come and not self._next_frame_proves_mode(data, start):
            return None
        if isinstance(other_attempt, _ValidFrame):
            if self.mode is None or self._other_mode_body is not None:
                self._change_mode(other_mode, events)
                events.append(Frame(other_attempt.body))
                return other_attempt.end
            self._other_mode_body = other_attempt.body

        events.append(LineFault.CUT_SHORT if attempt is None else attempt)
        return start + 1

    def _change_mode(self, mode: ApiMode, events: list[Frame | LineFault]) -> None:
        """Change to the other mode, and release the frame that was held back as the first sign of it."""
        if self._other_mode_body is not None:
            events.append(Frame(self._other_mode_body))
        self._other_mode_body = None
        self.mode = mode

    def _next_frame_proves_mode(self, data: bytes, start: int) -> bool:
        """If it does, there is no need to wait and read the frame at `start` in the other mode."""
        next_start = data.find(START_BYTE, start + 1)
        if self.mode is None or next_start == -1:
            return False
        attempt = _READERS[self.mode](data, next_start)
        return isinstance(attempt, _ValidFrame) and attempt.proves_mode


def _take_clean_escaped_frames(data: bytes, position: int, events: list[Frame | LineFault]) -> int:
    """Add intact frames that have nothing between them to `events`, and return where they end.

    This is a fast path for the usual traffic. Anything else is left to `FrameReader._take_frame`.
    """
    while frame := _ESCAPED_FRAME.match(data, position):
        content = unescape(frame.group(1))
        body_bytes = len(content) - _OVERHEAD_BYTES
        if not MIN_BODY_BYTES <= body_bytes <= MAX_BODY_BYTES:
            break
        declared_bytes = content[0] << 8 | content[1]
        if declared_bytes != body_bytes or sum(content[_LENGTH_BYTES:]) % 256 != _CHECKSUM_TOTAL:
            break
        events.append(Frame(content[_LENGTH_BYTES:-1]))
        position = frame.end()
    return position


def _read_plain_frame(data: bytes, start: int) -> _Attempt:
    content_start = start + 1
    body = _checked_body(data[content_start : content_start + _MAX_CONTENT_BYTES])
    if not isinstance(body, bytes):
        return body
    end = content_start + len(body) + _OVERHEAD_BYTES
    has_special_byte = SPECIAL_BYTE.search(data, content_start, end) is not None
    return _ValidFrame(body, end, has_special_byte)


def _read_escaped_frame(data: bytes, start: int) -> _Attempt:
    content_start = start + 1
    run = ESCAPED_RUN.match(data, content_start, start + _MAX_ESCAPED_BYTES)
    assert run is not None  # The pattern also matches no bytes at all.
    content = unescape(run.group())
    body = _checked_body(content)
    if body is None:
        # The frame can still be completed if the run ended with the buffer, or with half an escaped pair.
        behind_run = data[run.end() : run.end() + 2]
        return None if behind_run in (b"", escaping.ESCAPE) else LineFault.CUT_SHORT
    if isinstance(body, LineFault):
        return body

    content_bytes = len(body) + _OVERHEAD_BYTES
    has_one_byte_to_spare = len(content) == content_bytes + 1
    if has_one_byte_to_spare and _lost_an_escape(run.group()):
        return LineFault.BAD_CHECKSUM
    escape_count = len(SPECIAL_BYTE.findall(content, 0, content_bytes))
    return _ValidFrame(body, end=content_start + content_bytes + escape_count, proves_mode=escape_count > 0)


_READERS = {PLAIN_MODE: _read_plain_frame, ESCAPED_MODE: _read_escaped_frame}


def _lost_an_escape(run: bytes) -> bool:
    """Say whether a frame that passed its checksum with one byte to spare did so by chance.

    A flipped bit in an escape byte shifts the rest of the frame, and one time in 256 the checksum then fits.
    The sign of this is that restoring such a byte gives a valid frame with nothing to spare.
    """
    for restored in escaping.with_one_escape_restored(run):
        if isinstance(_checked_body(unescape(restored)), bytes):
            return True
    return False


def _checked_body(content: bytes) -> bytes | LineFault | None:
    """Return the body of the frame with which `content` begins, its fault, or None if it is unfinished."""
    if len(content) < _LENGTH_BYTES:
        return None
    body_bytes = int.from_bytes(content[:_LENGTH_BYTES])
    if not MIN_BODY_BYTES <= body_bytes <= MAX_BODY_BYTES:
        return LineFault.BAD_LENGTH
    body_end = _LENGTH_BYTES + body_bytes
    if len(content) <= body_end:
        return None
    body = content[_LENGTH_BYTES:body_end]
    checksum = content[body_end]
    if (sum(body) + checksum) % 256 != _CHECKSUM_TOTAL:
        return LineFault.BAD_CHECKSUM
    return body
