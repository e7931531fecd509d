"""Tables as offices keep them: their stamps, steps, units, marks and remarks."""

from datetime import timedelta

import openpyxl
import pytest

from hazecast.errors import HazecastError
from hazecast_ingest.files import measurement_reader
from hazecast_ingest.files.columns.title_units import UNCLEAR, title_units
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.reader import read_file
from hazecast_store.tables import readings
from tests.support.data import BEIJING, at, exported

HEADER = "站点,时间,PM2.5\n"
ONE, TWO = "A,2024-01-01 01:00", "A,2024-01-01 02:00"
IN_CHINA = "--timezone", "Asia/Shanghai", "--stamp", "start"


def stamp(**after):
    return f"{(at('2024-01-01') + timedelta(**after)).astimezone(BEIJING):%Y-%m-%d %H:%M:%S}"


def series(seconds, value=20, station="A"):
    return "".join(f"{station},{stamp(seconds=each)},{value}\n" for each in seconds)


def contents(folder, table, skipped, **options):
    path = folder / ("a.csv" if isinstance(table, str) else "a.xlsx")
    path.write_text(table, encoding="utf-8") if isinstance(table, str) else table.save(path)
    return read_file(path, ReadOptions(**{"timezone": BEIJING, "stamp": "start"} | options), BEIJING, skipped)


@pytest.fixture
def read(tmp_path):
    """Each value as its start, its interval, its quantity, and itself or else its flag."""

    def values(table, skipped=None, **options):
        return [
            (f"{start.astimezone(BEIJING):%d %H:%M}", block.interval_s, name, flags.get(name, value))
            for content in contents(tmp_path, table, [] if skipped is None else skipped, **options)
            for chunk in content.chunks
            for block in chunk
            for (start, row), flags in zip(block.rows(), block.flags or [{}] * len(block.lines), strict=True)
            for name, value in row.items()
        ]

    return values


@pytest.fixture
def load(hazecast, tmp_path, monkeypatch):
    """Imports a table, and gives every hour's value or flags."""
    monkeypatch.setenv("HAZECAST_QUALITY_CHECKS", "false")

    def hours(table, *options):
        (tmp_path / "a.csv").write_text(table, encoding="utf-8")
        hazecast("import", tmp_path / "a.csv", *IN_CHINA, *options)
        return [float(row["value"]) if row["value"] else row["flags"] for row in exported(hazecast, tmp_path)]

    return hours


def test_a_logger_that_changes_its_step_loses_no_hour(load):
    seconds = [*range(0, 8 * 3600, 3600), *range(8 * 3600, 10 * 3600, 300), *range(36_000, 64_000, 3600)]
    assert load(HEADER + series(seconds)) == [20] * 18


def test_each_quantity_has_its_own_step(load):
    rows = "".join(f"A,{stamp(minutes=at)},{'' if at % 60 else 50},5\n" for at in range(0, 240, 5))
    assert load("站点,时间,PM2.5,温度\n" + rows) == [50, 5] * 4


@pytest.mark.parametrize("left", [(10, 95), (0, 60)])
def test_what_is_left_of_a_fine_series_is_no_hourly_one(read, left):
    rows = "".join(f"A,{stamp(minutes=at)},{50 if at in left else ''},5\n" for at in range(0, 120, 5))
    assert {interval_s for _, interval_s, *_ in read("站点,时间,PM2.5,温度\n" + rows)} == {300}


@pytest.mark.parametrize(("minutes", "mean"), [([0], 21), ([10], 21), ([10, 20], 22), ([0, 30], 22)])
def test_a_few_corrected_samples_join_the_stored_ones(load, minutes, mean):
    load(HEADER + series(range(0, 3600, 300)))
    assert load(HEADER + series([60 * each for each in minutes], 32)) == [mean]


def test_corrections_that_are_scattered_over_hours_join_them(load):
    load(HEADER + series(range(0, 16 * 3600, 300)))
    assert load(HEADER + series(range(0, 16 * 3600, 7500), 32)) == [21, 20] * 8


def test_a_lone_sample_after_a_fine_series_is_no_hour(load):
    load(HEADER + series(range(0, 3600, 300)))
    assert load(HEADER + series([3600], 500)) == [20, "incomplete"]


@pytest.mark.parametrize(
    ("starts_s", "length_s", "interval_s"),
    [
        ((0, 3600, 7200), 300, 300),
        ((0, 360, 720), 360, 360),
        ((0, 3600), 3540, 3600),
        ((0, 120, 240, 360), 30, 120),
    ],
)
def test_a_stated_length_holds_unless_the_samples_are_close(read, starts_s, length_s, interval_s):
    rows = "".join(f"A,{stamp(seconds=each)},{stamp(seconds=each + length_s)},3\n" for each in starts_s)
    assert {row[1] for row in read("station,start,end,pm25\n" + rows)} == {interval_s}


def test_two_files_of_a_sensor_with_an_uneven_pace_share_an_hour(load):
    load(HEADER + series(range(5, 1800, 145)))
    assert load(HEADER + series(range(1890, 3600, 146))) == [20]


def test_an_unsorted_file_reads_back_only_its_own_times(load, monkeypatch):
    monkeypatch.setattr(measurement_reader, "CHUNK_CELLS", 60)
    looked_up, at_times = [], readings.at_times
    monkeypatch.setattr(readings, "at_times", lambda *given: looked_up.extend(given[2]) or at_times(*given))
    assert load(HEADER + series(3600 * (row * 37 % 100) for row in range(100))) == [20] * 100
    assert len(looked_up) == 80


def test_a_calibrated_export_is_not_calibrated_again(hazecast, load, tmp_path, monkeypatch):
    load(f"站点,时间,PM2.5,湿度\n{ONE},100,50\n{TWO},110,50\n", "--grade", "sensor")
    hazecast("node", "calibrate", "A", "--form", "epa-2021", "--since", "2024-01-01", "--apply")
    before = exported(hazecast, tmp_path)
    assert (before[0]["value"], before[0]["flags"]) == ("53.84", "calibrated")
    hazecast("export", "--out", tmp_path / "hours.csv")
    hazecast("import", tmp_path / "hours.csv")
    assert exported(hazecast, tmp_path) == before
    monkeypatch.setenv("HAZECAST_HOME", str(tmp_path / "another"))
    hazecast("import", tmp_path / "hours.csv")
    assert exported(hazecast, tmp_path) == before


def test_a_raw_export_does_not_revive_what_a_later_file_marked(hazecast, load, tmp_path, monkeypatch):
    load(f"{HEADER}{ONE},100\n{TWO},110\n")
    assert load(f"{HEADER}{ONE},100(RM)\n{TWO},110\n") == ["source", 110]
    hazecast("export", "--raw", "--out", tmp_path / "raw.csv")
    monkeypatch.setenv("HAZECAST_HOME", str(tmp_path / "another"))
    assert load((tmp_path / "raw.csv").read_text(encoding="utf-8")) == ["source", 110]


@pytest.mark.parametrize(
    ("columns", "cells", "start"),
    [
        ("时间", "2024-01-01 00:00-01:00", "01 00:00"),
        ("时间", "2024/1/1 23:00~24:00", "01 23:00"),
        ("日期,时段", "2024-01-01,9:00-10:00", "01 09:00"),
        ("时间", "2024-01-01T00:00-01:00", "01 08:00"),
        ("时间", "2024-01-01 00:00-05:00", "01 12:00"),
        ("时间", "2024年1月1日 13时00分", "01 12:00"),
        ("时间", "2024年01月01日13点", "01 12:00"),
        ("时间", "2024/1/1 下午1:00", "01 12:00"),
        ("时间", "2024/1/1 1", "01 00:00"),
        ("时间", "2024-01-01 00:59:59", "01 00:00"),
        ("时间", "2024-01-01 00:59", "01 00:00"),
        ("日期,时", "2024-01-01,2", "01 01:00"),
        ("日期,时间", "2024-01-01,2024-01-02 00:00", "01 23:00"),
        ("日期,时间", "2024-01-01,1899-12-30 05:00", "01 04:00"),
    ],
)
def test_stamps_that_end_their_hour_or_give_both_ends(read, columns, cells, start):
    assert read(f"站点,{columns},PM2.5\nA,{cells},3\n", stamp="end") == [(start, 3600, "pm25", 3)]


@pytest.mark.parametrize(
    ("stamps", "starts"),
    [
        (["01 04:00-05:00", "01 05:00-05:00"], ["01 17:00", "01 18:00"]),
        (["01T04:00:00-05:00", "01T04:30:00-05:00"], ["01 17:00", "01 17:30"]),
        (["01 04:00:00-05:00"], ["01 17:00"]),
    ],
)
def test_an_offset_that_stays_is_no_end_of_a_period(read, stamps, starts):
    rows = "".join(f"A,2024-01-{each},1\n" for each in stamps)
    assert [start for start, *_ in read(HEADER + rows)] == starts


def test_a_daily_station_does_not_take_the_hours_of_its_sheet_with_it(read):
    book = openpyxl.Workbook()
    for sheet, more in ((book.active, ""), (book.create_sheet(), series([0, 86_400], station="C"))):
        for line in (HEADER + series([0, 3600]) + more).splitlines():
            sheet.append(line.split(","))
    with pytest.raises(HazecastError, match="4: this station has daily values"):
        read(book)


def test_a_sensor_keeps_to_no_hour(read):
    table = HEADER + series([1023, 4623])
    assert [start for start, *_ in read(table, grade="sensor")] == ["01 00:17", "01 01:17"]
    with pytest.raises(HazecastError, match="--grade sensor"):
        read(table)


def test_a_station_that_lost_most_hours_is_not_daily(read):
    assert len(read(HEADER + series([3 * 3600, 27 * 3600], station="B") + series([0, 3600]))) == 4


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (f"单位：mg/m³\n站点,时间,SO2,CO,温度\n{ONE},0.012,1,5\n", {"so2": 12, "co": 1, "temperature": 5}),
        (f"单位：市监测站\n站点,时间,SO2,单位\n{ONE},12,市监测站\n", {"so2": 12}),
        (f"station,time,NO2,PM10,unit\n{ONE},20,7,ppb\n", {"no2": 37.6, "pm10": 7}),
        (f"station,time,NO2,O3,unit\n{ONE},20,10,ppbv\n", {"no2": 37.6, "o3": 19.62}),
        (
            f"station,time,temp,dewpoint,NO2,unit\n{ONE},50,32,7,°F\n",
            {"temperature": 10, "dew_point": 0, "no2": 7},
        ),
        (
            f"Temperature in °F; wind in km/h\nstation,time,temp,ws\n{ONE},50,36\n",
            {"temperature": 10, "wind_speed": 10},
        ),
        (f"station,time,NO2,unit,CO,unit\n{ONE},20,ppb,900,ug/m3\n", {"no2": 37.6, "co": 0.9}),
        (f"站点,时间,CO,CO单位\n{ONE},900,μg/m³\n", {"co": 0.9}),
        (f"站点,时间,PM2.5,CO\n单位,,mg/m³,μg/m³\n{ONE},0.03,900\n", {"pm25": 30, "co": 0.9}),
        (f"监测点名称,时间,PM2.5浓度(μg/m³),PM10小时均值,PM10日均值\n{ONE},3,5,9\n", {"pm25": 3, "pm10": 5}),
        (f"站点,时间,O3(8h),O3(1h)\n{ONE},4,3\n", {"o3": 3}),
        (f"站点,时间,PM2.5,PM2.5标识,SO2,SO2标识\n{ONE},0,无效,5,有效\n", {"pm25": "source", "so2": 5}),
        (f"station,time,pm25,flag,so2,flag\n{ONE},0,TRUE,5,FALSE\n", {"pm25": "source", "so2": 5}),
        (f"station,time,pm25,pm25_valid,so2,so2_valid\n{ONE},0,F,5,T\n", {"pm25": "source", "so2": 5}),
        (f"站点,时间,PM2.5,PM10,SO2,NO2,O3\n{ONE},ND,\\,#DIV/0!,<2,1\n", {"no2": "source", "o3": 1}),
        (f"{HEADER}{ONE},3\n,平均值,3.5\n最大值,9\n备注：数据未经审核,,\n", {"pm25": 3}),
        (f"{HEADER},,-\n{ONE},3\n", {"pm25": 3}),
        (f"站点,时间,PM2.5,\n{ONE},3,停电\n", {"pm25": 3}),
    ],
)
def test_units_marks_and_remarks(read, table, expected):
    assert [(name, value) for *_, name, value in read(table)] == list(expected.items())


@pytest.mark.parametrize(
    ("title", "pm25", "co"),
    [
        ("单位：μg/m³", "μg/m3", None),
        ("单位：μg/m³（CO为mg/m³）", "μg/m3", "mg/m3"),
        ("Units: CO in ppm, others in ug/m3", "ug/m3", "ppm"),
        ("mg/m3 for CO; ug/m3 for the rest", UNCLEAR, UNCLEAR),
        ("CO浓度以mg/m3计", None, "mg/m3"),
        ("CO is given in mg/m3", None, "mg/m3"),
        ("SO2小时报表 单位：mg/m³", "mg/m3", "mg/m3"),
        ("Hourly PM2.5 report, ug/m3", "ug/m3", None),
        ("mg/m3 for CO", UNCLEAR, UNCLEAR),
        ("Note: the CO limit is 4 mg/m3", UNCLEAR, UNCLEAR),
        ("Company report on PM2.5", None, None),
    ],
)
def test_units_in_a_title(title, pm25, co):
    units = title_units([title])
    assert (units.get("pm25"), units.get("co")) == (pm25, co)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HEADER + series(86_400 * day + 3600 * (11 if day == 5 else 8) for day in range(30)), "daily values"),
        (HEADER + "A,2024-01-01 00:00-24:00,3\n", "daily values"),
        (
            "站点,时间,PM2.5,PM10\n"
            + "".join(f"A,{stamp(hours=at)},1,{'' if at % 24 else 2}\n" for at in range(120)),
            "pm10 has one value a day",
        ),
        ("站点,日期,时间,PM2.5\nA,2024-01-01,2025-06-01 03:00,3\n", "is not on 2024-01-01"),
        (f"station,time,pm25,flag\n{ONE},1,T\n{TWO},2,F\n", "whether the mark 'F' means valid"),
        (f"station,time,pm25,flag\n{ONE},1,\n{TWO},2,F\n", "whether the mark 'F' means valid"),
        (f"station,time,NO2,O3,unit\n{ONE},2,1,pphm\n", "'pphm' is not a unit"),
        (f"单位：mg·m-3\n站点,时间,SO2\n{ONE},0.012\n", "'mg·m-3' is not a unit"),
        (f"{HEADER}A,2024/01/01 00:00 +30:00,3\n", "line 2"),
        (f"station,time,pm25,status\n{ONE},1,true\n", "whether the mark 'TRUE' means valid"),
        (f"单位：μg/m³\n站点,时间,CO\n{ONE},1\n", "--unit co="),
        (f"{HEADER}{ONE},3,5\n", "it has 4 cells"),
        (f"{HEADER}A,45304.0416666667,3\n", "Format the column as dates"),
    ],
    ids=range(13),
)
def test_what_is_open_is_refused(read, table, message):
    with pytest.raises(HazecastError, match=message):
        read(table)


@pytest.mark.parametrize("header", ["date,site,code,PM2.5", "date,site,code,pm25", "Date,Site,Code,no2"])
def test_a_date_and_a_code_do_not_make_a_file_british(read, header):
    with pytest.raises(HazecastError, match="--timezone"):
        read(f"{header}\n2024-01-01 01:00,东四,1003A,35\n", timezone=None)


def test_a_code_goes_before_a_row_number_in_a_station_list(tmp_path):
    table = "id,station_code,name,lat,lon\n1,1001A,万寿西宫,39.8,116.3\n,Total,,39.8,116.3\n"
    [content] = contents(tmp_path, table, [])
    assert [(place.id, place.name) for place in content.places] == [("1001A", "万寿西宫")]


def test_a_workbook_with_merged_cells_percentages_a_remark_and_a_daily_sheet(read):
    book, skipped = openpyxl.Workbook(), []
    hours, days = book.active, book.create_sheet("日均值")
    for sheet, step_hours in ((hours, 1), (days, 24)):
        sheet.append(["站点", "时间", "湿度"])
        for row in (0, 1):
            sheet.append(["A", stamp(hours=row * step_hours), 0.07])
            sheet.cell(row + 2, 3).number_format = "0%"
    hours.merge_cells("A2:A3")
    hours["E3"] = "停电"
    assert read(book, skipped) == [("01 00:00", 3600, "humidity", 7), ("01 01:00", 3600, "humidity", 7)]
    assert "sheet 日均值: daily values" in skipped[0]


def test_minutes_of_part_of_an_hour_leave_its_hourly_value(hazecast, tmp_path):
    for name, rows in (("hours", series(range(0, 10_800, 3600))), ("minutes", series(range(0, 600, 60), 50))):
        (tmp_path / f"{name}.csv").write_text(HEADER + rows, encoding="utf-8")
        hazecast("import", tmp_path / f"{name}.csv", *IN_CHINA)
    assert [row["value"] for row in exported(hazecast, tmp_path)] == ["20.0"] * 3
