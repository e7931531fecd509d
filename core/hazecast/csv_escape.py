"""Writing CSV for spreadsheets, which run any cell that looks like a formula."""

import re

# Without this byte order mark, Excel reads a CSV file in the machine's legacy code page.
BOM = "\ufeff"

_FORMULA_STARTS = ("=", "+", "-", "@")
# A number in any of the usual notations, such as -1.5, +1'000,5 or -2e-3.
_NUMBER = re.compile(r"[+-]?[\d.,' ]*(e[+-]?\d+)?", re.IGNORECASE)


def as_text(cell: str) -> str:
    """Return a cell that a spreadsheet shows and does not run, by putting an apostrophe before a formula.

    A number keeps its sign, and a sign that stands alone is left as it is.
    """
    text = cell.strip()
    looks_like_formula = len(text) > 1 and text.startswith(_FORMULA_STARTS)
    if looks_like_formula and not _NUMBER.fullmatch(text):
        return f"'{cell}"
    return cell
