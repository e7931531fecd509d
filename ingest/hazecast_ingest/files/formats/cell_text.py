"""Evening out the ways in which one cell's text can be typed."""

import unicodedata
from collections.abc import Iterable

# The characters that may separate the cells of a line, in the order in which they are tried.
SEPARATORS = ",;\t|"
# Separators count as blank, because spreadsheets leave that of another locale behind the last cell.
_BLANK_CHARS = f" \xa0\r\n\u3000{SEPARATORS}"


def plain_text(cell: str) -> str:
    """Return a cell in lower case, without outer spaces, and with ordinary digits and minus signs."""
    return unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")


def are_blank(cells: Iterable[str]) -> bool:
    """Tell whether the cells hold nothing but spaces and stray separators."""
    return not "".join(cells).strip(_BLANK_CHARS)
