"""Lists of stations."""

import pytest

from hazecast.errors import HazecastError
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


def places_and_report(write, table):
    [content] = read_file(write(table), ReadOptions(), BEIJING)
    return content.places, content.report


def test_a_list_in_blocks_gives_every_station_and_no_caption(write):
    places, report = places_and_report(
        write,
        "Our network,,\n站点ID,纬度,经度\na,40.1,116.1\nplanned,,\n路边,,\n站点,纬度,经度\nb,40.2,116.2\n"
        ",,\nSuburbs,,\nc,40.3,116.3\n对照点1个,,\nd,40.4,116.4\n",
    )
    assert [place.id for place in places] == ["a", "planned", "b", "c", "d"]
    assert sorted(report.skipped_lines) == [1, 5, 6, 9, 11]
    assert list(report.warnings) == ["The list gives no location for planned."]


def test_a_block_with_its_columns_swapped_is_refused(write):
    with pytest.raises(HazecastError, match="line 3: this is a second header"):
        places_and_report(write, "site,lat,lon\na,40,50\nsite,lon,lat\nb,50,40\n")


def test_the_columns_that_a_list_does_not_read_are_named(write):
    _, report = places_and_report(write, ",lat,lon,height,SiteName\nX1,40,50,3,Park\n")
    assert report.describe() == "a station list; not read: column 1 (no heading), height"
    assert "The ids are the names under SiteName" in next(iter(report.warnings))


@pytest.mark.parametrize(
    "table",
    [
        "role,station,lat,lon,district\nSource,a,40,116,North\n,b,40,116,-\n",
        "站点,经度,纬度,角色,区县\na,116,40,污染监控点,North\nb,116,40,,\n",
        "站点,站点类型,所属区县\na,污染源,North\nb,,无\n",
    ],
)
def test_a_list_may_give_roles_and_districts(write, table):
    places, _ = places_and_report(write, table)
    assert [(place.id, place.role, place.district) for place in places] == [
        ("a", "source", "North"),
        ("b", None, None),
    ]


def test_an_unknown_role_is_refused_unless_the_heading_may_mean_something_else(write):
    with pytest.raises(HazecastError, match="line 2: '国控' is not a role"):
        places_and_report(write, "站点,经度,纬度,角色\na,116,40,国控\n")
    _, report = places_and_report(write, "站点,经度,纬度,站点类型\na,116,40,国控\n")
    assert report.unread_columns == ["站点类型"]
