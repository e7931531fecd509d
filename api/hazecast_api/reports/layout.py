"""A report as tables, and those as a page to print or as a workbook."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hazecast.aqi.categories import CHINA
from hazecast.i18n.catalog import Language
from hazecast.i18n.disclaimers import translate_disclaimer
from hazecast.measurements.quantities import POLLUTANTS, UNITS
from hazecast_api.reports.figures import DayFigures, PlaceFigures, Report

_NAMES = {"pm25": "PM2.5", "pm10": "PM10", "so2": "SO₂", "no2": "NO₂", "co": "CO", "o3": "O₃ 8 h"}
_CHINESE = {
    "Air quality report": "环境空气质量报告",
    "so far": "（截至目前）",
    "City": "全市",
    "Place": "站点",
    "Day": "日期",
    "Month": "月份",
    "Category": "类别",
    "Primary": "首要污染物",
    "Status": "数据状态",
    "Summary": "概况",
    "Pollutants": "污染物",
    "Daily AQI": "日AQI",
    "Days": "天数",
    "Valid days": "有效天数",
    "Good days": "优良天数",
    "Good share": "优良率",
    "Heavy days": "重污染天数",
    "Pollutant": "污染物",
    "Mean": "均值",
    "Percentile": "百分位",
    "At percentile": "百分位浓度",
    "Daily limit": "日限值",
    "Days over": "超标天数",
    "Hours over": "超标小时数",
    "Annual limit": "年限值",
    "Over annual limit": "年均值超标",
    "Valid hours": "小时有效率",
    "Enough data": "满足有效性",
    "yes": "是",
    "no": "否",
    "complete": "完整",
    "limited": "部分项目未监测",
    "partial": "缺项",
    "withheld": "缺项，不发布",
    "unavailable": "无数据",
    "SIMULATED DATA.": "【模拟数据】",
    "Made": "生成时间",
}
_METHOD = {
    "en": "AQI under HJ 633 and grade 2 limits of GB 3095, each in the edition in force on the day. "
    "A day needs 20 valid hours, a month 27 valid days (February 25), and a year 324. "
    "The city is the mean of its stations. Good days have an AQI up to 100 and lack no monitored pollutant. "
    "An empty cell is missing, not zero.",
    "zh": "AQI按HJ 633计算，限值为GB 3095二级标准，均采用当日有效的版本。"
    "日均值需20个有效小时，月均值需27个有效日"
    "（二月25个），年均值需324个有效日。全市值为各站点均值。缺少监测项目的日期不计为优良天。空格表示缺测，不是零。",
}


class Graded(NamedTuple):
    aqi: int
    level: int


class Share(float):
    pass


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[Sequence[object]]
    is_calendar: bool = False


def as_html(report: Report, language: Language) -> str:
    from jinja2 import Environment

    def shown(cell: object) -> str:
        if isinstance(cell, Graded | Share):
            return str(cell.aqi) if isinstance(cell, Graded) else f"{cell:.1%}"
        return "" if cell is None else f"{cell:g}" if isinstance(cell, float) else str(cell)

    template = Environment(autoescape=True).from_string(
        Path(__file__).with_name("report.html").read_text("utf-8")
    )
    title, notes = _heading(report, language)
    sheets = list(_sheets(report, language))
    return template.render(
        title=title, notes=notes, sheets=sheets, shown=shown, language=language, categories=CHINA
    )


def as_workbook(report: Report, language: Language) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter

    workbook, bold = Workbook(write_only=True), Font(bold=True)
    title, notes = _heading(report, language)
    for sheet in _sheets(report, language, for_workbook=True):
        page = workbook.create_sheet(sheet.title)
        page.freeze_panes = f"B{len(notes) + 4}"
        for column in range(len(sheet.header)):
            page.column_dimensions[get_column_letter(column + 1)].width = 15 if column else 26
        for number, row in enumerate([[title], *zip(notes), [], sheet.header, *sheet.rows]):
            cells = [WriteOnlyCell(page, each.aqi if isinstance(each, Graded) else each) for each in row]  # type: ignore[arg-type]
            for cell, value in zip(cells, row, strict=True):
                if isinstance(value, str):
                    cell.data_type = "s"  # a name that begins with = stays text
                if isinstance(value, Share):
                    cell.number_format = "0.0%"
                if isinstance(value, Graded):
                    cell.fill = PatternFill("solid", fgColor=CHINA[value.level - 1].colour[1:])
                    cell.font = Font(color="FFFFFF" if value.level > 3 else "000000")
                if number in (0, len(notes) + 2):
                    cell.font = bold
            page.append(cells)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _in(language: Language, text: str) -> str:
    return _CHINESE.get(text, text) if language == "zh" else text


def _heading(report: Report, language: Language) -> tuple[str, list[str]]:
    words = [
        report.city,
        _in(language, "Air quality report"),
        report.period,
        "" if report.is_over else _in(language, "so far"),
    ]
    status = [
        _in(language, "SIMULATED DATA.") if report.simulated else "",
        translate_disclaimer(report.notice, language),
    ]
    made = f"{_in(language, 'Made')} {report.made_at:%Y-%m-%d %H:%M %z}"
    return " ".join(filter(None, words)), [" ".join(filter(None, [*status, made])), _METHOD[language]]


def _sheets(report: Report, language: Language, *, for_workbook: bool = False) -> Iterator[Sheet]:
    def said(*texts: str) -> list[str]:
        return [_in(language, text) for text in texts]

    def name(place: PlaceFigures) -> str:
        return place.name if place.id else _in(language, "City")

    def graded(day: DayFigures) -> Graded | None:
        return None if day.aqi is None or day.level is None else Graded(day.aqi, day.level)

    def day_row(place: PlaceFigures, day: DayFigures) -> list[object]:
        category = day.level and CHINA[day.level - 1].name[language]
        primary = ", ".join(_NAMES[each] for each in day.primary)
        return [
            name(place),
            day.day,
            graded(day),
            category,
            primary,
            *map(day.values.get, POLLUTANTS),
            *said(day.status),
        ]

    def truth(holds: bool | None) -> str | None:
        return None if holds is None else _in(language, "yes" if holds else "no")

    if report.kind != "day":
        header = [
            *said("Place", "Days", "Valid days", "Good days", "Good share", "Heavy days"),
            *(c.name[language] for c in CHINA),
        ]
        rows: list[Sequence[object]] = [
            [
                name(p),
                len(p.days),
                p.valid_days,
                p.good_days,
                None if p.good_days is None else Share(p.good_days / p.valid_days),
                p.heavy_days,
                *p.days_by_level.values(),
            ]
            for p in report.places
        ]
        yield Sheet(_in(language, "Summary"), header, rows)
    if report.kind == "day" or for_workbook:
        header = [*said("Place", "Day"), "AQI", *said("Category", "Primary")]
        header += [*(f"{_NAMES[each]} ({UNITS[each]})" for each in POLLUTANTS), *said("Status")]
        yield Sheet(
            _in(language, "Daily AQI"),
            header,
            [day_row(place, day) for place in report.places for day in place.days],
        )
    else:  # a month to a row, so that a year fits on a page
        months: dict[tuple[int, int], list[object]] = {}
        for at, place in enumerate(report.places):
            for day in place.days:
                row = months.setdefault((at, day.day.month), [name(place), f"{day.day:%Y-%m}", *[None] * 31])
                row[1 + day.day.day] = graded(day)
        header = [*said("Place", "Month"), *map(str, range(1, 32))]
        yield Sheet(_in(language, "Daily AQI"), header, list(months.values()), is_calendar=True)
    header = said(
        "Place", "Pollutant", "Mean", "Percentile", "At percentile", "Daily limit", "Days over", "Hours over"
    )
    header += said("Annual limit", "Over annual limit", "Valid days", "Valid hours", "Enough data")
    rows = [
        [
            *(
                name(place),
                f"{_NAMES[pollutant]} ({UNITS[pollutant]})",
                own.mean,
                own.percentile,
                own.at_percentile,
            ),
            *(
                own.daily_limit,
                own.days_over_limit,
                own.hours_over_limit,
                own.annual_limit,
            ),
            *(truth(own.over_annual_limit), own.valid_days),
            *(None if own.valid_hours_share is None else Share(own.valid_hours_share), truth(own.complete)),
        ]
        for place in report.places
        for pollutant, own in place.pollutants.items()
    ]
    left_out = {"day": (3, 4, 8, 9), "month": (8, 9), "year": ()}[report.kind]
    header, *kept = ([cell for at, cell in enumerate(row) if at not in left_out] for row in (header, *rows))  # type: ignore[assignment]
    yield Sheet(_in(language, "Pollutants"), header, list(kept))
