"""The guard on standard output and standard error, which keeps control characters from being obeyed.

File names, gateways and imported tables all bring text from outside. Since the streams themselves escape
it, a command just prints. Only Rich writes past the guard, so text that is handed to Rich is escaped first.
"""

import sys
from typing import Any, TextIO, cast

from hazecast.control_characters import escape_controls


class _GuardedStream:
    """A text stream that escapes control characters, and is otherwise the stream that it wraps."""

    def __init__(self, stream: TextIO) -> None:
        # Rich looks for an attribute of this name, and sends its colours and cursor movements there.
        self.rich_proxied_file = stream

    def write(self, text: str) -> int:
        self.rich_proxied_file.write(escape_controls(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rich_proxied_file, name)


def guard_streams() -> None:
    """Put the guard on standard output and standard error, unless it is on them already."""
    sys.stdout = _guarded(sys.stdout)
    sys.stderr = _guarded(sys.stderr)


def unguarded(stream: TextIO) -> TextIO:
    """Return the stream behind the guard, for a display that moves the cursor."""
    return stream.rich_proxied_file if isinstance(stream, _GuardedStream) else stream


def _guarded(stream: TextIO) -> TextIO:
    return cast(TextIO, _GuardedStream(unguarded(stream)))
