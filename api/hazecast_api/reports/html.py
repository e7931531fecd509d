"""A report as a page to print, which needs no other file."""

from pathlib import Path

from hazecast.aqi.categories import CHINA
from hazecast.i18n.catalog import Language
from hazecast_api.reports import layout
from hazecast_api.reports.tables import FIRST_DARK_LEVEL, Cell, ColouredAqi, Share
from hazecast_api.schemas.reports import Report

_TEMPLATE_PATH = Path(__file__).with_name("report.html")


def as_html(report: Report, language: Language) -> str:
    """Return the page. The template escapes every value, so a station's name stays text."""
    # Few requests are for this form, so the API starts without the library.
    from jinja2 import Environment

    template = Environment(autoescape=True).from_string(_TEMPLATE_PATH.read_text("utf-8"))
    return template.render(
        language=language,
        title=layout.title(report, language),
        notes=layout.notes(report, language),
        tables=layout.tables(report, language, days_as_calendar=True),
        categories=CHINA,
        first_dark_level=FIRST_DARK_LEVEL,
        cell_text=_cell_text,
    )


def _cell_text(cell: Cell) -> str:
    match cell:
        case None:
            return ""
        case ColouredAqi():
            return str(cell.aqi)
        case Share():
            return f"{cell.value:.1%}"
        case float():
            return f"{cell:g}"
        case _:
            return str(cell)
