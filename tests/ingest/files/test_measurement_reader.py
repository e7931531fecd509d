"""Wide and long tables with the usual headings, however they were saved."""

import json

import pytest

from hazecast.errors import HazecastError
from hazecast_ingest.files import measurement_reader
from tests.support.tables import (
    LONG_TABLE,
    OPENAIR_TABLE,
)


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
    hazecast("import", write(resave(OPENAIR_TABLE)), "--timezone", "UTC", "--stamp", "start")
    first, second = "2020-01-13T08:00:00+08:00", "2020-01-13T09:00:00+08:00"
    assert stored() == {
        ("TH1", first, "pm25"): "9.0",
        ("TH1", first, "no2"): "14.5",
        ("TH1", first, "co"): "0.3",
        ("TH1", second, "pm25"): "-1.5",
        ("TH1", second, "no2"): "17.25",
    }


@pytest.mark.parametrize("chunk_cells", [1, 1000])
def test_a_long_table_with_units_and_validity(any_database, hazecast, write, hours, monkeypatch, chunk_cells):
    monkeypatch.setattr(measurement_reader, "CHUNK_CELLS", chunk_cells)
    assert "not read: radon" in hazecast("import", write(LONG_TABLE, "a.csv")).out
    assert hours() == {
        ("00", "co"): "1.2",
        ("00", "no2"): "9.964",
        ("00", "pm25"): "-0.25",
        ("01", "pm25"): "source",
    }


def test_options_override_the_layout(hazecast, write, stored):
    path = write(OPENAIR_TABLE.replace("2020-01-13", "01/02/2020").encode("utf-16"))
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


@pytest.mark.parametrize(
    "table",
    [
        "site,date,hour,pm25\nA,2024-01-01,1,3\nTotal,,1,3\n",
        "site,year,month,day,hour,pm25\nA,2024,1,1,1,3\nTotal,,,,1,3\n",
    ],
)
def test_a_row_of_totals_is_skipped_although_it_has_summed_the_hours(read, table):
    assert read(table) == [("01 01:00", 3600, "pm25", 3)]


def test_a_row_of_data_without_its_date_is_refused(read):
    with pytest.raises(HazecastError, match="line 3: '' is not a date"):
        read("site,date,hour,pm25\nA,2024-01-01,1,3\nA,,2,3\n")
