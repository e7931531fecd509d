"""Recognising the rows that hold no data: totals, means, footnotes and rules of dashes."""

import re
from collections.abc import Sequence

# The first word of a row that sums up the table or remarks on it.
SUMMARY_WORD = re.compile(
    r"([日月年]?(平均|均值)|最[大小高低]|[合总小]计|备注|注\b|说明|数据来源|制表|审核|有效(率|数|小时)|标准差"
    r"|(average|avg|mean|median|max|maximum|min|minimum|total|sum|count|notes?|source|remarks?)\b)",
    re.IGNORECASE,
)
# A cell that says nothing but that its row sums up the others. "Max Road" is a place, and does not match.
_TOTAL_LABEL = re.compile(
    r"((grand|sub|overall|daily|monthly|annual|yearly)[ -]?)?"
    r"(totals?|sum|average|avg\.?|mean|median|maximum|minimum|max\.?|min\.?)[:：]?"
    r"|(全市|[日月年总])?(平均值?|均值|最[大小高低]值?)[:：]?|[合总小共] ?计[:：]?|汇总",
    re.IGNORECASE,
)
_LETTER = r"[^\W\d]"
_TWO_LETTERS = re.compile(_LETTER * 2)
_THREE_LETTERS = re.compile(_LETTER * 3)
_WORD_AND_PUNCTUATION = re.compile(rf"{_LETTER}{_LETTER}[:：，。]")
_CLOCK_TIME = re.compile(r"\d:\d")


def is_note(cells: Sequence[str], header_width: int) -> bool:
    """Tell from its shape and its first cell whether a line is prose or a total, and no row of the table."""
    first_cell, *other_cells = cells
    first_cell = first_cell.strip()
    is_full_width = len(cells) == header_width
    begins_like_summary = SUMMARY_WORD.match(first_cell) is not None

    if "".join(other_cells).strip():
        has_time = _CLOCK_TIME.search("".join(cells)) is not None
        return begins_like_summary and not is_full_width and not has_time
    if begins_like_summary or _WORD_AND_PUNCTUATION.search(first_cell):
        return True
    if not _THREE_LETTERS.search(first_cell):
        return False
    if not is_full_width:
        return True
    # One or two words in a row of full width may be the id of a station that has no values.
    return len(first_cell.split()) > 2 or first_cell.casefold() == "end"


def is_summary_or_rule(cells: Sequence[str]) -> bool:
    """Tell whether a row without a time is a row of means or totals, or only a rule of dashes."""
    if any(SUMMARY_WORD.match(cell.strip()) for cell in cells):
        return True
    return not re.search(r"\w", "".join(cells))


def is_total_label(cell: str) -> bool:
    """Tell whether a cell holds only a word such as "Total" or "平均值"."""
    return _TOTAL_LABEL.fullmatch(cell.strip()) is not None


def has_words(cells: Sequence[str]) -> bool:
    """Tell whether the cells hold a word, which a part of a number does not."""
    return _TWO_LETTERS.search("".join(cells)) is not None
