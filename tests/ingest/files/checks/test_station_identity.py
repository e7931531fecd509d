"""Two stations never become one, nor one station two, without a word."""

import pytest

from hazecast.errors import HazecastError
from tests.support.data import listed
from tests.support.tables import A_AT_ONE, A_AT_TWO, CHINA_HOUR_BEGINNING, HEADER, timestamp

LOCATED = "station,time,pm25,lat,lon\n"


@pytest.mark.parametrize(
    ("table", "finding"),
    [
        (
            f"{LOCATED}{A_AT_ONE},3,40.1,116.2\n{A_AT_TWO},4,31.2,121.4\n",
            "31.2, 121.4 here and at 40.1, 116.2",
        ),
        (
            f"站点,时间,PM2.5,城市\n{A_AT_ONE},3,甲市\n{A_AT_TWO},4,乙市\n",
            "'乙市' under 城市 here and '甲市'",
        ),
    ],
)
def test_one_name_in_two_places_is_refused(read, table, finding):
    with pytest.raises(HazecastError, match=f"line 3: .*{finding}"):
        read(table)
    assert len(read(table, station="one")) == 2


@pytest.mark.parametrize("second_fix", ["40.101,116.202", "0,0", ","])
def test_a_poor_fix_is_no_other_place(read, second_fix):
    assert len(read(f"{LOCATED}{A_AT_ONE},3,40.1,116.2\n{A_AT_TWO},4,{second_fix}\n")) == 2


@pytest.mark.parametrize(("ids", "is_doubted"), [("aaabbb", True), ("123456", False)])
def test_two_devices_under_one_station_are_pointed_out(hazecast, write, ids, is_doubted):
    rows = "".join(f"{device},{timestamp(hours=hour)},3\n" for hour, device in enumerate(ids))
    printed = hazecast("import", write("id,time,pm25\n" + rows), *CHINA_HOUR_BEGINNING, "--station", "s").out
    assert ("both are stored as one station" in printed) == is_doubted


def test_readings_from_elsewhere_do_not_move_a_stored_station(hazecast, write):
    hazecast("import", write("station,lat,lon\nA,40.1,116.2\n"))
    elsewhere = write(f"{LOCATED}{A_AT_ONE},3,31.2,121.4\n")
    error = hazecast("import", elsewhere, *CHINA_HOUR_BEGINNING, code=1).err
    assert "from 40.1, 116.2 to 31.2, 121.4" in error
    assert listed(hazecast, "station", "list")[0]["latitude"] == 40.1
    assert "moves A" in hazecast("import", elsewhere, *CHINA_HOUR_BEGINNING, "--replace").out


@pytest.mark.parametrize(("first", "second"), [("roof", "roof."), ("001001", "1001"), ("US Post", "us_post")])
def test_a_new_id_that_looks_like_another_is_pointed_out(hazecast, write, first, second):
    hazecast("station", "add", first)
    printed = hazecast("import", write(f"{HEADER}{second},{timestamp()},3\n"), *CHINA_HOUR_BEGINNING).out
    assert f"{second!r} becomes a station of its own" in printed
    assert repr(first) in printed


def test_far_stations_are_stored_with_a_warning(hazecast, write):
    path = write(
        "station,lat,lon,role\na,48.1,11.5,\nb,48.2,11.6,\nc,48.15,11.4,\nd,48.1,11.7,\n"
        "typo,48.1,111.5,\nswapped,11.5,48.1,\nupwind,50.1,8.7,outside\n"
    )
    warnings = [line for line in hazecast("import", path).out.splitlines() if "warning" in line]
    assert [warning.split()[1] for warning in warnings] == ["typo,", "swapped,"]
    assert "seem to be swapped" in warnings[1]
    assert len(listed(hazecast, "station", "list")) == 7


def test_a_role_applies_only_to_the_stations_that_the_import_creates(any_database, hazecast, write):
    hazecast("import", write(f"{HEADER}{A_AT_ONE},3\n"), *CHINA_HOUR_BEGINNING)
    path = write(f"{HEADER}{A_AT_TWO},3\nB,{timestamp()},4\n")
    assert "A exists already" in hazecast("import", path, *CHINA_HOUR_BEGINNING, "--role", "traffic").out
    hazecast("import", write("station,lat,lon,role\nC,1,1,source\nD,1,1,\n"), "--role", "outside")
    assert roles_by_id(hazecast) == {"A": "assessment", "B": "traffic", "C": "source", "D": "outside"}


def roles_by_id(hazecast):
    return {station["id"]: station["role"] for station in listed(hazecast, "station", "list")}


def test_an_export_describes_the_stations_that_it_creates_and_no_others(hazecast, write):
    hazecast("import", write("station,role\nold,background\n"))
    hour = "2024-01-01T00:00+08:00,2024-01-01T01:00+08:00,pm25,3,µg/m³,,reference,traffic,North"
    export = f"station,start,end,quantity,value,unit,flags,basis,role,district\nold,{hour}\nnew,{hour}\n"
    assert "not read" not in hazecast("import", write(export)).out
    stations = listed(hazecast, "station", "list")
    assert [(row["role"], row["district"]) for row in stations] == [
        ("traffic", "North"),
        ("background", None),
    ]
