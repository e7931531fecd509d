import gzip
import io
import json
import sqlite3
import zipfile
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast_ingest.files import measurement_reader
from hazecast_ingest.files.columns.number_parser import readings_of
from hazecast_ingest.files.formats import archives
from tests.support.data import exported

BEIJING = """No,year,month,day,hour,PM2.5,PM10,SO2,NO2,CO,O3,TEMP,PRES,DEWP,RAIN,wd,WSPM,station
1,2020,1,13,0,12.5,20,3,17,1200,89,-0.5,1024.5,-21.4,0,NNW,5.7,Roof
2,2020,1,13,1,NA,21,3,16,300,88,-0.7,1025.1,-22.1,0,E,3.9,Roof
"""
OPENAIR = """site,code,date,no2,pm2.5,co
Town Hall,TH1,2020-01-13 00:00:00,14.5,9,0.3
Town Hall,TH1,2020-01-13 01:00:00,17.25,-1.5,NA
"""


@pytest.fixture
def write(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def stored(hazecast, tmp_path):
    return lambda: {
        (row["station"], row["start"], row["quantity"]): row["value"] for row in exported(hazecast, tmp_path)
    }


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_beijing_stamps_end_the_hour_and_co_is_converted(any_database, hazecast, write, tmp_path):
    hazecast("import", write(BEIJING))
    rows = exported(hazecast, tmp_path)
    assert list(rows[4].values()) == [
        "Roof",
        "2020-01-12T23:00:00+08:00",
        "2020-01-13T00:00:00+08:00",
        "co",
        "1.2",
        "mg/m³",
        "",
    ]
    assert [row["value"] for row in rows if row["quantity"] == "wind_direction"] == ["337.5", "90.0"]
    assert [row["value"] for row in rows if row["quantity"] == "pm25"] == ["12.5"]


def test_importing_again_changes_nothing(hazecast, write, home):
    hazecast("import", write(BEIJING))
    with_first = list(_dump(home))
    assert "values: 23 already stored" in hazecast("import", write(BEIJING)).out
    assert list(_dump(home)) == with_first


def _dump(home):
    return sqlite3.connect(home / "hazecast.db").iterdump()


def test_a_correction_supersedes_and_the_earlier_value_stays_on_record(
    any_database, hazecast, write, stored, tmp_path
):
    key = ("TH1", "2020-01-13T08:00:00+08:00", "no2")
    for value in ("14.5", "99.0", "14.5"):
        hazecast("import", write(OPENAIR.replace("14.5", value)))
        assert stored()[key] == value
    raw = [
        (row["value"], row["flags"])
        for row in exported(hazecast, tmp_path, "--raw")
        if (row["time"], row["quantity"]) == key[1:]
    ]
    assert raw == [("14.5", "superseded"), ("99.0", "superseded"), ("14.5", "")]


def test_a_sentinel_is_stored_but_makes_no_hourly_value(any_database, hazecast, write, stored):
    hazecast("import", write(OPENAIR))
    clean = stored()  # copied in SQL; with the sentinel the same hours are averaged in Python
    hazecast("imports", "undo", 1)
    assert "1 of them invalid" in hazecast("import", write(OPENAIR.replace("14.5", "-999"))).out
    assert stored() == clean | {("TH1", "2020-01-13T08:00:00+08:00", "no2"): ""}


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: (
            text.replace(",", ";")
            .replace("14.5", "14,5")
            .replace("17.25", "17,25")
            .replace("1.5", "1,5")
            .replace("0.3", "0,3")
        ),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n"),
        lambda text: "\ufeffExport, January\n\n" + text.replace("\n", "\n,,,,,\n\n") + "End\n",
        lambda text: text.replace(
            "site,code,date,no2,pm2.5,co", " Site ,CODE,Date,NO₂ (µg/m³),PM2_5,CO [mg/m3]"
        ),
        lambda text: text.replace("2020-01-13", "13/01/2020"),
        lambda text: text.replace("2020-01-13 00:00:00", "1/13/20 12:00 AM").replace(
            "2020-01-13 01:00:00", "1/13/20 1:00 AM"
        ),
        lambda text: text.replace("2020-01-13", "13 Jan 2020"),
        lambda text: text.replace("2020-01-13", "2020年1月13日"),
        lambda text: text.replace("2020-01-13 00:00:00", "2020-01-12 24:00"),
        lambda text: text.replace(" 00:00:00", "").replace(" 01:00:00", "T09:00+08:00"),
        lambda text: text.replace("pm2.5,co", "PM2.5 ug/m3,co_mg_m3").replace("2020-01-13", "13. 01. 2020"),
        lambda text: text + text,
    ],
)
def test_a_resaved_file_gives_the_same_values(hazecast, write, stored, resave):
    hazecast("import", write(resave(OPENAIR)), "--timezone", "UTC", "--stamp", "start")
    first, second = "2020-01-13T08:00:00+08:00", "2020-01-13T09:00:00+08:00"
    assert stored() == {
        ("TH1", first, "pm25"): "9.0",
        ("TH1", first, "no2"): "14.5",
        ("TH1", first, "co"): "0.3",
        ("TH1", second, "pm25"): "-1.5",
        ("TH1", second, "no2"): "17.25",
    }


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (BEIJING[:-20], "cut.csv", "line 3: it has 13 cells"),
        (BEIJING.replace("NA", "oops"), "text.csv", "line 3: in column 'PM2.5', 'oops' is not a number"),
        (
            BEIJING.replace("2,2020,1,13", "2,2020,2,31"),
            "date.csv",
            "line 3: year '2020', month '2' and day '31'",
        ),
        (
            "code,date,no2\n" + "".join(f"A,2020-01-13 01:00,{n}\n" for n in range(30)),
            "twice.csv",
            "several stations",
        ),
        ("站点,时间,CO\nA,2020-01-13T01:00Z,1\n", "co.csv", "--unit co=mg/m3"),
        ("站点,时间,PM10\nA,2020-01-13 01:00,1\n", "zone.csv", "--timezone"),
        ("站点,时间,PM10\nA,2020-01-13T01:00Z,1\n", "stamp.csv", "--stamp end"),
        ("start,PM10\n2020-01-13T01:00Z,1\n", "who.csv", "--station"),
        ("site,start,pm10,flag\nA,2020-01-13T01:00Z,1,7\n", "mark.csv", "whether the mark '7' means valid"),
        ("site,start,pm25,细颗粒物\nA,2020-01-13T01:00Z,1,2\n", "both.csv", "both hold pm25"),
        (b"PK\x03\x04 no workbook", "book.xlsx", "damaged"),
        (BEIJING.replace("CO,", "CO (furlongs),"), "unit.csv", "'furlongs' is not a unit of co"),
        (BEIJING.splitlines()[0], "header.csv", "no values"),
        (gzip.compress(BEIJING.encode())[:-12], "cut.csv.gz", "damaged or cut short"),
        (zipped({"a.csv": BEIJING})[:-30], "cut.zip", "damaged or cut short"),
        (zipped({"a.csv": BEIJING, "b.csv": OPENAIR[:-9]}), "second.zip", "b.csv, line 3"),
        (zipped({"1.zip": zipped({"2.zip": zipped({"a.csv": BEIJING})})}), "deep.zip", "nested"),
        (OPENAIR.replace("2020-01-13", "01/02/2020"), "swap.csv", "--date-order"),
        (OPENAIR.replace("13 01:00", "14 00:00"), "daily.csv", "daily values"),
        (OPENAIR.replace(":00:00", ":30:00"), "half.csv", "out of step with the hours"),
        (OPENAIR.replace("Town", "新建").encode("gbk"), "gbk.csv", "--encoding gb18030"),
        ("code;date;no2\nTH1;2020-01-13 01:00;1,234\n", "comma.csv", "could be 1234 or 1.234"),
        ("station,lat,lon,time,radon\nroof,1,2,2020-01-13,5\n", "other.csv", "no header that Hazecast knows"),
        ("station,lat,lon\na,40,116\nb,116,40\n", "list.csv", "line 3: Latitude 116.0"),
        (OPENAIR.replace("2020-01-13", "18-02-13"), "short.csv", "--date-order"),
        ("code,date,no2\nA,10:00 01/02/2018,1\n", "last.csv", "not a date and time"),
        ("code,date,no2\nA,2018-01-01,40\nB,2018-01-01,41\n", "day.csv", "daily values"),
        (OPENAIR + "B,B,2020-01-13,1,1,1\nB,B,2020-01-14,1,1,1\n", "mixed.csv", "daily values"),
        ('station,lat,lon,name\na,1,2,"roof\nb,3,4,x\n', "quote.csv", "stray quote"),
        ("", "empty.csv", "no header"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 14 else "",
)
def test_a_bad_file_is_named_and_nothing_of_it_is_stored(
    hazecast, write, monkeypatch, content, name, message
):
    monkeypatch.setattr(measurement_reader, "CHUNK_CELLS", 1)
    error = hazecast("import", write(content, name), code=1).err
    assert name in error
    assert message in error
    assert json.loads(hazecast("station", "list", "--json").out) == []


def test_a_gzip_file_past_the_limit_is_refused(hazecast, write, monkeypatch):
    monkeypatch.setattr(archives, "MAX_TABLE_BYTES", 1000)
    assert "over the limit" in hazecast("import", write(zipped({"a.csv": BEIJING * 9}), "a.zip"), code=1).err
    assert "over the limit" in hazecast("import", write(gzip.compress(b"0" * 2_000_000), "a.gz"), code=1).err


def test_one_bad_file_does_not_stop_a_folder(hazecast, write, stored, tmp_path):
    write(BEIJING[:-20], "a.csv")
    write(OPENAIR, "b.csv")
    hazecast("import", tmp_path, code=1)
    assert {station for station, _, _ in stored()} == {"TH1"}


def test_a_zip_within_a_zip_beside_unrelated_files(hazecast, write, stored):
    inner = zipped({"PRSA_Data/PRSA_Data_Roof.csv": BEIJING, "__MACOSX/._x.csv": b"\xff"})
    result = hazecast(
        "import", write(zipped({"PRSA.zip": inner, "data.csv": "Date,Open\n", "a.JPG": b"\xff"}), "uci.zip")
    )
    assert "skipped" in result.out
    assert len(stored()) == 23


def test_options_override_the_layout(hazecast, write, stored):
    path = write(OPENAIR.replace("2020-01-13", "01/02/2020").encode("utf-16"))
    options = [
        "--timezone",
        "Asia/Shanghai",
        "--stamp",
        "end",
        "--station",
        "hall",
        "--date-order",
        "mdy",
        "--encoding",
        "utf-16",
    ]
    assert "pm2.5 as pm25 in µg/m³" in hazecast("import", path, *options, "--dry-run").out
    assert json.loads(hazecast("station", "list", "--json").out) == []
    hazecast("import", path, *options)
    assert stored()["hall", "2020-01-01T23:00:00+08:00", "no2"] == "14.5"


def test_the_hour_that_comes_twice_in_local_time(hazecast, write, stored):
    rows = "".join(f"TH1,2020-10-25 0{hour}:00,{value}\n" for value, hour in enumerate([0, 1, 1, 2]))
    hazecast("import", write("code,date,no2\n" + rows), "--timezone", "Europe/London")
    assert {start[11:13]: value for (_, start, _), value in stored().items()} == {
        "07": "0.0",
        "08": "1.0",
        "09": "2.0",
        "10": "3.0",
    }


def test_quarter_hours_are_averaged(hazecast, write, stored):
    rows = "".join(f"TH1,2020-01-13 0{n // 4}:{n % 4 * 15:02},{n}\n" for n in range(6))
    hazecast("import", write("code,date,so2\n" + rows))
    assert list(stored().values()) == ["1.5", ""]


@pytest.mark.parametrize("order", [1, -1])
def test_one_station_at_two_resolutions(hazecast, write, stored, order):
    hours = write("code,date,pm2.5,no2\nA,2020-01-13 00:00,25,40\nA,2020-01-13 01:00,25,40\n", "hours.csv")
    rows = "".join(f"A,2020-01-13 00:{15 * n:02},{10 * n + 10}\nB,2020-01-13 0{n}:00,7\n" for n in range(4))
    hazecast("import", *[hours, write("code,date,pm2.5\n" + rows)][::order])
    assert list(stored().values()) == ["25.0", "40.0"] * 2 + ["7.0"] * 4


def test_ids_that_differ_only_in_their_encoding_are_one_station(hazecast):
    for station_id in ("Sonuvié", "sonuvie\u0301", "Ｓｏｎｕｖｉé"):
        hazecast("station", "add", station_id)
    assert len(json.loads(hazecast("station", "list", "--json").out)) == 1


def test_a_station_list_adds_to_what_is_known(any_database, hazecast, write):
    hazecast("import", write(OPENAIR), write("Code;Lat;Lon\nth1;51,522;-0,126\nnew;0;0\n", "list.csv"))
    listed = [tuple(each.values())[:4] for each in json.loads(hazecast("station", "list", "--json").out)]
    assert listed == [("new", "new", None, None), ("TH1", "Town Hall", 51.522, -0.126)]


@given(st.decimals(-(10**7), 10**7, places=2))
def test_a_number_reads_the_same_in_either_convention(number):
    english = f"{number:,}"
    assert readings_of(english) == {".": number}
    assert readings_of(english.translate(str.maketrans(",.", ".,"))) == {",": number}


@given(st.text("0123456789.,+-e '", max_size=10))
def test_any_text_is_a_finite_number_or_none(text):
    assert all(isinstance(each, Decimal) and each.is_finite() for each in readings_of(text).values())


def test_real_beijing(hazecast, real_data, stored):
    hazecast("import", real_data / "beijing" / "PRSA_Data_Dongsi_20130301-20160229.csv.gz")
    values = stored()
    assert len(values) == 310_226
    assert values["Dongsi", "2013-02-28T23:00:00+08:00", "co"] == "0.3"
