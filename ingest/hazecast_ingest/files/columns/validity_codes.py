"""What the mark in a column of validity says of the value beside it.

The same word can say opposite things: "true" is valid under the heading "valid", and invalid under "flag".
"""

from collections.abc import Collection

from hazecast.errors import HazecastError
from hazecast_ingest.files.headings.header_names import (
    DEGREE_OF_VALIDITY_KEYS,
    IS_FLAGGED_KEYS,
    IS_VALID_KEYS,
    VALIDITY_KEYS,
)

_ASKS_IF_VALID = (*IS_VALID_KEYS, *DEGREE_OF_VALIDITY_KEYS)
_YES = ("true", "t", "yes", "y", "是")
_NO = ("false", "f", "no", "n", "否")
# In China's protocol HJ 212, N is "normal" and the single letters among the invalid marks are faults.
_VALID = ("", "n", "v", "p", "ok", "good", "valid", "verified", "provisional", "有效", "正常")
_INVALID = (
    "f", "m", "d", "c", "t", "b", "x", "rm", "invalid", "missing", "suspect", "bad",
    "无效", "异常", "故障", "维护", "校准", "缺失",
)  # fmt: skip


def means_valid(mark: str, heading_key: str, marks_in_column: Collection[str]) -> bool:
    """Tell whether a mark under this heading calls its value valid, and refuse one that could mean either.

    The marks are in the form that `plain_text` gives. The heading may name a quantity, as "pm25flag" does.
    """
    question = _without_quantity(heading_key)
    if _is_ambiguous(mark, question, marks_in_column):
        raise _unknown_mark_error(mark)
    if question in _ASKS_IF_VALID:
        if mark in _YES or mark == "1":
            return True
        if mark in _NO or mark == "0":
            return False
    if question in IS_FLAGGED_KEYS:
        if mark in _YES:
            return False
        # An F that is not ambiguous stands among other letters, so it is the fault of HJ 212.
        if mark in _NO and mark != "f":
            return True
    if mark in _VALID:
        return True
    if mark in _INVALID:
        return False
    raise _unknown_mark_error(mark)


def _without_quantity(heading_key: str) -> str:
    """Return the longest usual name of a column of marks that the key ends with, or else the key."""
    endings = [key for key in VALIDITY_KEYS if heading_key.endswith(key)]
    return max(endings, key=len, default=heading_key)


def _is_ambiguous(mark: str, question: str, marks_in_column: Collection[str]) -> bool:
    """N and F are "no" and "false" in one file, and the "normal" and "fault" of HJ 212 in another."""
    if question in _ASKS_IF_VALID:
        return mark == "n" and question in DEGREE_OF_VALIDITY_KEYS and "y" not in marks_in_column
    return mark == "f" and set(marks_in_column) <= {"t", "f", ""}


def _unknown_mark_error(mark: str) -> HazecastError:
    return HazecastError(
        f"it is not known whether the mark {mark[:20].upper()!r} means valid. Declare a layout with "
        "valid_marks and give it with --layout, or rename the column."
    )
