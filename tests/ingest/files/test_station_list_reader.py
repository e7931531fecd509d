"""Lists of stations."""

from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.reader import read_file
from tests.support.data import BEIJING, listed
from tests.support.tables import OPENAIR_TABLE


def test_a_station_list_adds_to_what_is_known(any_database, hazecast, write):
    hazecast("import", write(OPENAIR_TABLE), write("Code;Lat;Lon\nth1;51,522;-0,126\nnew;0;0\n", "list.csv"))
    stations = listed(hazecast, "station", "list")
    assert [(row["id"], row["name"], row["latitude"], row["longitude"]) for row in stations] == [
        ("new", "new", None, None),
        ("TH1", "Town Hall", 51.522, -0.126),
    ]


def test_a_code_goes_before_a_row_number_in_a_station_list(write):
    table = "id,station_code,name,lat,lon\n1,1001A,万寿西宫,39.8,116.3\n,Total,,39.8,116.3\n"
    [content] = read_file(write(table), ReadOptions(), BEIJING)
    assert [(place.id, place.name) for place in content.places] == [("1001A", "万寿西宫")]


def test_real_station_list_and_daily_values(hazecast, real_data):
    folder = real_data / "exports"
    assert "daily values" in hazecast("import", folder / "aqistudy_daily_tianjin.csv", code=1).err
    assert (
        "lines 85, 182"
        in hazecast("import", folder / "china_station_list_gbk.csv", "--encoding", "gb18030").out
    )
    [station] = [row for row in listed(hazecast, "station", "list") if row["id"] == "2261A"]
    assert (station["name"], station["latitude"], station["longitude"]) == ("新建", 45.8194, 130.8625)
