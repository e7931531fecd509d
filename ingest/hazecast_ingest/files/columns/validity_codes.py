"""What a mark beside a value says of it. The same word can say the opposite under another heading."""

from collections.abc import Collection

from hazecast.errors import HazecastError

# Headings that ask "is it valid?", and those that ask "is something wrong?".
_ASKS_VALID = ("valid", "isvalid", "是否有效", "validity", "有效性")
_ASKS_WRONG = ("flag", "flags", "flagged", "invalid")
VALIDITY_KEYS = (
    *_ASKS_VALID,
    *_ASKS_WRONG,
    *("qc", "qcflag", "status", "标识", "标记", "标志", "数据标识", "数据标记", "状态"),
)
_YES, _NO = ("true", "t", "yes", "y", "是"), ("false", "f", "no", "n", "否")
# N is "normal" in HJ 212, and the single letters among the invalid marks are its faults.
_VALID = ("", "n", "v", "p", "ok", "good", "valid", "verified", "provisional", "有效", "正常")
_INVALID = (
    *("f", "m", "d", "c", "t", "b", "x", "rm", "invalid", "missing", "suspect", "bad"),
    *("无效", "异常", "故障", "维护", "校准", "缺失"),
)


def means_valid(mark: str, heading_key: str, marks: Collection[str]) -> bool:
    """`marks` are all that the column has. They are in lower case."""
    # These say yes or no in one file, and HJ 212's normal and fault in another.
    if heading_key in _ASKS_VALID:
        is_open = mark == "n" and heading_key in _ASKS_VALID[3:] and "y" not in marks
    else:
        is_open = mark == "f" and set(marks) <= {"t", "f", ""}
    if not is_open:
        if heading_key in _ASKS_VALID and mark in (*_YES, *_NO, "1", "0"):
            return mark in (*_YES, "1")
        if heading_key in _ASKS_WRONG and mark in (*_YES, *_NO) and mark != "f":
            return mark in _NO
        if mark in _VALID or mark in _INVALID:
            return mark in _VALID
    raise HazecastError(
        f"it is not known whether the mark {mark[:20].upper()!r} means valid. Declare a layout with "
        "valid_marks and give it with --layout, or rename the column."
    )
