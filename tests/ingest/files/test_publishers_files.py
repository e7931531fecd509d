"""Publishers' files, Chinese ones, workbooks, users' layouts, undoing, and our own exports."""

import bz2
import io
import lzma
from collections import Counter
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from hazecast_ingest.files import measurement_reader
from hazecast_ingest.files.formats import excel
from tests.support.data import at, exported, listed

CHINESE = """2020年1月空气质量小时数据
站点,时间,细颗粒物(μg/m³),二氧化氮,一氧化碳(mg/m³),温度,风级,风向
东四,2020/1/13 1:00,35,20,1.2,-3.5,3级,东北风
东四,2020/1/13 2:00,—,0.0(RM),0.9,-4,1-2,静风
"""
LONG = """site,start,parameter,value,unit,valid
roof,2020-01-13T00:00+08:00,CO,1200,ug/m3,true
roof,2020-01-13T00:00+08:00,NO2,5.3,ppb,true
roof,2020-01-13T01:00+08:00,PM2.5,0.0,ug/m3,false
roof,2020-01-13T00:00+08:00,PM2.5,-0.25,ug/m3,true
roof,2020-01-13T00:00+08:00,radon,1,Bq/m3,true
"""
IN_CHINA = "--timezone", "Asia/Shanghai", "--stamp", "end"
FROM_CHINESE = {
    ("00", "pm25"): "35.0", ("00", "no2"): "20.0", ("00", "co"): "1.2", ("00", "temperature"): "-3.5",
    ("00", "wind_speed"): "4.3", ("00", "wind_direction"): "45.0",
    ("01", "no2"): "source", ("01", "co"): "0.9", ("01", "temperature"): "-4.0", ("01", "wind_speed"): "1.5",
}  # fmt: skip


@pytest.fixture
def hours(hazecast, tmp_path):
    return lambda: {
        (row["start"][11:13], row["quantity"]): row["value"] or row["flags"]
        for row in exported(hazecast, tmp_path)
    }


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


# Each with the options that it needs, its count of valid values, and one value with the start of its period.
@pytest.mark.parametrize(
    ("pattern", "options", "quantity", "count", "station", "start", "value"),
    [
        ("exports/china_sites*", "", "pm25", 7570, "1001A", "2016-12-31T16:00", 406),
        ("exports/china_sites*", "", "co", None, "1001A", "2016-12-31T16:00", 5.3),
        ("exports/shenyang_stations*", "", "pm25", 302, "小河沿", "2020-04-01T23:00", 68),
        ("exports/openaq_beng*", "", "pm25", 108, "BTM Layout, Bengaluru - CPCB", "2020-11-05T13:45", 25.13),
        ("exports/openaq_expl*", "", "pm25", 22, "1214597", "2025-11-12T00:00", 7),
        ("exports/openair*", "", "pm25", 399, "CLL2", "2018-01-01T00:00", 9),
        ("exports/ukair*", "", "no2", 8737, "Dundee Mains Loan", "2024-01-01T23:00", 2.61267),
        ("exports/stateair*", "", "pm25", 7949, "Shenyang", "2014-12-31T16:00", 37),
        ("exports/airnow*", "", "pm25", 799, "Chennai", "2019-12-31T19:30", 15),
        ("exports/*sds011*", "", "pm25", 566, "3659/sensor", "2023-01-01T00:02:05", 10.5),
        ("exports/159965*", "", "pm25", 399, "159965/sensor", "2023-06-17T03:40", 38.695),
        (
            "exports/cpcb*",
            "",
            "pm25",
            7889,
            "BWSSB Kadabesanahalli, Bengaluru - CPCB",
            "2020-03-31T18:30",
            9.46,
        ),
        ("exports/taiwan*", "", "pm25", 83, "14", "2023-12-31T16:00", 58),
        ("exports/AirQualityUCI*", "--stamp start", "no2", 7715, "AirQualityUCI", "2004-03-10T17:00", 113),
        ("shenyang/*", "", "pm25", 24_388 + 21_680 + 24_627, "US Post", None, None),
    ],
)
def test_real_exports(
    hazecast, real_data, tmp_path, monkeypatch, pattern, options, quantity, count, station, start, value
):
    monkeypatch.setenv("HAZECAST_TIMEZONE", "Asia/Kolkata" if start and start.endswith(":30") else "UTC")
    hazecast("import", *real_data.glob(pattern), *options.split())
    valid = [
        row
        for row in exported(hazecast, tmp_path, "--raw")
        if row["quantity"] == quantity and row["flags"] in ("", "conflict")
    ]
    own = {at(row["time"]): float(row["value"]) for row in valid if row["node"] == f"import:{station}"}
    assert count in (None, len(valid))
    assert own[at(f"{start}Z")] == value if start else len(own) == 21_680


def test_real_station_list_and_daily_values(hazecast, real_data):
    folder = real_data / "exports"
    assert "daily values" in hazecast("import", folder / "aqistudy_daily_tianjin.csv", code=1).err
    assert (
        "lines 85, 182"
        in hazecast("import", folder / "china_station_list_gbk.csv", "--encoding", "gb18030").out
    )
    [found] = [each for each in listed(hazecast, "station", "list") if each["id"] == "2261A"]
    assert (found["name"], found["latitude"], found["longitude"]) == ("新建", 45.8194, 130.8625)


@pytest.mark.parametrize(
    ("name", "pack"), [("a.csv", bytes), ("a.csv.bz2", bz2.compress), ("a.tsv.xz", lzma.compress)]
)
def test_chinese_headers_plain_or_compressed(hazecast, tmp_path, hours, name, pack):
    hazecast("import", saved(tmp_path / name, pack(CHINESE.encode())), *IN_CHINA)
    assert hours() == FROM_CHINESE


def test_a_workbook_with_dates_times_and_a_sheet_of_notes(hazecast, tmp_path, hours, monkeypatch):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Exported by the office"])
    sheet = book.create_sheet("数据")
    sheet.append(["站点", "日期", "时间", "PM10"])
    for hour, value in ((time(22, 59, 59, 998_000), 1.234), (timedelta(hours=24), 50)):
        sheet.append(["东四", datetime.fromisoformat("2020-01-13"), hour, value])
    book.save(content)
    path = saved(tmp_path / "a.xlsx", content.getvalue())
    assert "skipped" in hazecast("import", path, *IN_CHINA).out
    assert hours() == {("22", "pm10"): "1.234", ("23", "pm10"): "50.0"}
    monkeypatch.setattr(excel, "MAX_WORKBOOK_BYTES", 1000)
    assert "over the limit" in hazecast("import", path, code=1).err


@pytest.mark.parametrize("chunk_cells", [1, 1000])
def test_a_long_table_with_units_and_validity(
    any_database, hazecast, tmp_path, hours, monkeypatch, chunk_cells
):
    monkeypatch.setattr(measurement_reader, "CHUNK_CELLS", chunk_cells)
    assert "not read: radon" in hazecast("import", saved(tmp_path / "a.csv", LONG)).out
    assert hours() == {
        ("00", "co"): "1.2",
        ("00", "no2"): "9.964",
        ("00", "pm25"): "-0.25",
        ("01", "pm25"): "source",
    }


def test_a_users_own_layout(hazecast, tmp_path, hours, home):
    (home / "layouts").mkdir(parents=True)
    layout = '[ours]\ntime = ["when"]\nstation = "pole"\ntimezone = "+0"\nstamp = "end"\nsentinels = [888]\n'
    saved(
        home / "layouts" / "ours.toml",
        layout + 'columns = { dust = "pm10", "more[1]" = "co" }\nunits = { co = "ppm" }\n',
    )
    path = saved(tmp_path / "a.csv", 'pole,when,dust,more\n7,2020-01-13 01:00,888,"x,2"\n')
    assert "more[1] as co in ppm" in hazecast("import", path, "--dry-run").out
    hazecast("import", path)
    assert hours() == {("08", "pm10"): "sentinel", ("08", "co"): "2.29"}
    assert (
        "layout ours: zone"
        in hazecast("import", path, "--layout", saved(tmp_path / "b.toml", layout + "zone = 1"), code=1).err
    )


def test_two_values_for_one_time_are_both_kept_and_flagged(hazecast, tmp_path, hours):
    rows = "code,date,no2\nA,2020-01-13 01:00,98\nA,2020-01-13 01:00,100\nA,2020-01-13 02:00,5\n"
    assert "line 3: other values" in hazecast("import", saved(tmp_path / "a.csv", rows)).out
    assert "values: 3 already stored" in hazecast("import", tmp_path / "a.csv").out
    assert hours() == {("09", "no2"): "conflict", ("10", "no2"): "5.0"}
    assert Counter(row["flags"] for row in exported(hazecast, tmp_path, "--raw")) == {"conflict": 2, "": 1}
    hazecast("import", saved(tmp_path / "b.csv", "code,date,no2\nA,2020-01-13 01:00,98\n"))
    assert hours()["09", "no2"] == "98.0"


@pytest.mark.parametrize(("undone", "left"), [(1, ["1.0", "9.0", "3.0"]), (2, ["1.0", "2.0"])])
def test_undoing_either_of_two_overlapping_imports_leaves_the_other_whole(
    any_database, hazecast, tmp_path, hours, undone, left
):
    for values in ([1, 2], [1, 9, 3]):
        rows = "".join(f"A,2020-01-13 0{hour}:00,{value}\n" for hour, value in enumerate(values))
        hazecast("import", saved(tmp_path / "a.csv", "code,date,no2\n" + rows))
    hazecast("imports", "undo", undone)
    assert list(hours().values()) == left
    assert [bool(each["undone_at"]) for each in listed(hazecast, "imports", "list")] == [
        undone == 1,
        undone == 2,
    ]
    assert "no import" in hazecast("imports", "undo", undone, code=1).err


@pytest.mark.parametrize("options", [[], ["--raw"]])
def test_an_export_opens_in_excel_and_imports_back(hazecast, tmp_path, monkeypatch, options):
    hazecast("import", saved(tmp_path / "a.csv", CHINESE), *IN_CHINA)
    hazecast("import", saved(tmp_path / "b.csv", LONG), "--grade", "sensor")
    before = [row for row in exported(hazecast, tmp_path) if row["value"]]
    hazecast("export", "--out", tmp_path / "out.csv", *options)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    monkeypatch.setenv("HAZECAST_HOME", str(tmp_path / "another"))
    hazecast("import", tmp_path / "out.csv")
    assert [row for row in exported(hazecast, tmp_path) if row["value"]] == before
    assert {(row["station"], row["flags"]) for row in before} == {("东四", ""), ("roof", "raw")}
