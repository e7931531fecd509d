"""Writing control characters as text, so that neither a terminal nor the reader of a log obeys them.

The escapes have JSON's form, so JSON that passes through here still means the same.
"""

import re

# C0 but for the tab and the ends of lines, DEL and C1, and the marks that split or reverse a line.
_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"
# A carriage return without a line feed lets the text after it overwrite the line.
_IN_TEXT = re.compile(rf"[{_CONTROLS}]|\r(?!\n)")
_IN_ONE_LINE = re.compile(rf"[{_CONTROLS}\r\n]")


def escape_controls(text: str) -> str:
    """Return a text with its control characters escaped, except for tabs and the ends of its lines."""
    return _IN_TEXT.sub(_escape, text)


def as_one_line(text: str) -> str:
    """Return a text with its line breaks escaped too, so that no part of it passes for a line of its own."""
    return _IN_ONE_LINE.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
