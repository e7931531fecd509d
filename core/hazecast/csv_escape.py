"""Writing for spreadsheets, which run any cell that looks like a formula."""

import re

# Without it, Excel reads a CSV file in the machine's legacy code page.
BOM = "\ufeff"
_NUMBER = re.compile(r"[+-]?[\d.,' ]*(e[+-]?\d+)?", re.IGNORECASE)


def as_text(cell: str) -> str:
    """For CSV. A number keeps its sign."""
    text = cell.strip()
    return f"'{cell}" if len(text) > 1 and text[0] in "=+-@" and not _NUMBER.fullmatch(text) else cell
