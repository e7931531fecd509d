"""A mixed city through the API: which stations count, districts and their ranking, and the labels."""

import csv
import io

import pytest
from openpyxl import load_workbook

from hazecast.geo.station import Place
from hazecast.times import DAY, HOUR
from hazecast_api.routes import reports
from tests.support.api import HOSTILE_NAME, Clock, client_for
from tests.support.data import CLEAN_AIR, at, exported, steady, store_hours

MIDNIGHT = at("2026-06-10")
YESTERDAY = MIDNIGHT - DAY
# Under HJ 633-2026 these concentrations of PM2.5 are indices of 50, 100, 150, 200 and 300.
GOOD, MODERATE, LIGHT, MEDIUM, HEAVY = 35, 60, 115, 150, 250


def air(pm25, hours=24):
    return steady(YESTERDAY, hours, CLEAN_AIR | {"pm25": pm25})


def csv_rows(reply):
    return list(csv.DictReader(io.StringIO(reply.raise_for_status().text)))


@pytest.fixture
def client(database):
    return client_for(database, Clock(MIDNIGHT + HOUR))


@pytest.fixture
def mixed_city(database):
    references = {
        Place("east", None, 40, 116.5, district="East"): air(GOOD),
        Place("west", None, 40, 116.2, district="West"): air(LIGHT),
        Place("kerb", None, 40, 116.4, role="traffic", district="east"): air(HEAVY),
        Place("beyond", None, 41, 117, role="outside", district="Hills"): air(HEAVY),
    }
    store_hours(database, references)
    sensors = {Place("pole", district="East"): air(HEAVY), Place("school", district="South"): air(MEDIUM)}
    store_hours(database, sensors, grade="sensor")


def test_the_city_rests_on_its_assessment_stations(any_database, mixed_city, client):
    city = client.get("/v1/aqi").json()["city"]
    assert city["pollutants"]["pm25"]["value"] == (GOOD + LIGHT) / 2
    assert (city["area"], city["stations"], city["basis"], city["indicative"]) == (
        None,
        2,
        "reference",
        False,
    )


def test_late_references_give_their_last_hour_with_its_age(database, client):
    store_hours(database, {"reference": air(GOOD, hours=21)})
    store_hours(database, {"a": air(HEAVY, 25), "b": air(HEAVY, 25)}, grade="sensor")
    city = client.get("/v1/aqi").json()["city"]
    assert (city["aqi"], city["end"], city["age_hours"]) == (50, "2026-06-09T21:00:00+08:00", 4)
    assert city["stale"]
    assert client.get("/v1/history").json()["periods"][-1]["status"] == "unavailable"


@pytest.mark.parametrize("route", ["history", "analysis", "report"])
def test_a_sensor_network_is_indicative_even_beside_a_reference_weather_mast(route, database, client):
    store_hours(database, {"mast": steady(YESTERDAY, 24, {"temperature": 20})})
    store_hours(database, {"pole": air(MODERATE)}, grade="sensor")
    city = client.get("/v1/aqi").json()["city"]
    assert (city["aqi"], city["indicative"], city["basis"]) == (100, True, "raw")
    assert client.get(f"/v1/{route}").json()["indicative"]


def test_traffic_stations_stand_in_only_where_there_is_nothing_else(database, client):
    kerbs = {Place(name, role="traffic", district=name): air(HEAVY) for name in ("alone", "shared")}
    store_hours(database, kerbs)
    store_hours(database, {Place("pole", district="shared"): air(GOOD)}, grade="sensor")
    districts = client.get("/v1/areas").json()["districts"]
    assert [(area["station_ids"], area["aqi"], area["indicative"]) for area in districts] == [
        (["alone"], 300, True),
        (["pole"], 50, True),
    ]


def test_a_district_has_the_same_figures_as_the_city(any_database, mixed_city, client):
    current = client.get("/v1/aqi?area=EAST").json()
    assert (current["city"]["area"], current["city"]["aqi"], current["city"]["stations"]) == ("East", 50, 1)
    assert [station["id"] for station in current["stations"]] == ["east", "kerb", "pole"]
    [day] = client.get("/v1/history?area=West&period=day&start=2026-06-09").json()["periods"]
    assert (day["aqi"], day["stations"], day["basis"]) == (150, 1, "reference")
    report = client.get("/v1/report?area=South").json()
    assert [(place["name"], place["days"][0]["aqi"]) for place in report["places"]] == [
        ("South", 200),
        ("school", 200),
    ]
    analysis = client.get("/v1/analysis?area=South").json()
    assert (analysis["area"], analysis["stations"], analysis["basis"]) == ("South", 1, "raw")
    assert (report["indicative"], analysis["indicative"]) == (True, True)


@pytest.mark.parametrize("route", ["aqi", "history", "analysis", "report", "stations"])
def test_an_unknown_district_is_named(route, mixed_city, client):
    reply = client.get(f"/v1/{route}?area=Wset")
    assert (reply.status_code, reply.json()["code"]) == (404, "unknown_area")
    assert "Did you mean 'West'?" in reply.json()["detail"]


@pytest.mark.parametrize("route", ["analysis", "report"])
def test_a_station_and_a_district_at_once_are_refused(route, mixed_city, client):
    assert client.get(f"/v1/{route}?area=West&station=east").status_code == 422


def test_only_districts_that_can_be_compared_are_ranked(mixed_city, database, client):
    without_pm25 = {name: value for name, value in CLEAN_AIR.items() if name != "pm25"}
    more = {
        "Tied": air(LIGHT),
        "Ahead": air(HEAVY, hours=25),
        "Silent": air(HEAVY, hours=10),
        "Gap": air(HEAVY, hours=23) | {MIDNIGHT - HOUR: without_pm25 | {"pm10": 400}},
        "Gases": steady(YESTERDAY, 24, without_pm25),
    }
    store_hours(database, {Place(name, district=name): hours for name, hours in more.items()})
    districts = client.get("/v1/areas").json()["districts"]
    assert [(area["area"], area["rank"], area["unranked"]) for area in districts] == [
        ("Tied", 1, None),
        ("West", 1, None),
        ("East", 3, None),
        ("Ahead", None, "other_hour"),
        ("Gap", None, "incomplete"),
        ("Gases", None, "incomplete"),
        ("Silent", None, "stale"),
        ("South", None, "indicative"),
    ]


def test_districts_of_particle_sensors_are_ranked_among_themselves(database, client):
    values = {"a": {"pm25": GOOD}, "b": {"pm25": LIGHT}, "c": {"no2": 5}}
    sensors = {Place(name, district=name): steady(YESTERDAY, 24, hour) for name, hour in values.items()}
    store_hours(database, sensors, grade="sensor")
    rows = csv_rows(client.get("/v1/areas?format=csv"))
    assert [(row["area"], row["rank"]) for row in rows] == [("", ""), ("b", "1"), ("a", "2"), ("c", "")]


@pytest.mark.parametrize("route", ["aqi", "stations"])
def test_an_outside_station_is_listed_only_on_request(route, mixed_city, client):
    assert "beyond" not in client.get(f"/v1/{route}").text
    assert client.get(f"/v1/{route}?include=outside").json()["stations"][0]["id"] == "beyond"


def test_an_outside_station_has_figures_but_is_never_reported_or_nearest(mixed_city, client):
    assert client.get("/v1/stations/beyond/aqi").json()["aqi"] == 300
    assert "beyond" not in client.get("/v1/report").text
    assert client.get("/v1/report?station=beyond").status_code == 422
    reply = client.get("/v1/nearest?lat=41&lon=117")
    assert (reply.status_code, reply.json()["code"]) == (404, "no_station_near")


def test_a_far_station_does_not_answer_in_place_of_a_silent_near_one(database, client):
    store_hours(
        database, {Place("near", None, 40, 116): air(GOOD, 5), Place("far", None, 31, 121): air(GOOD)}
    )
    nearest = client.get("/v1/nearest?lat=40&lon=116.1").json()
    assert (nearest["id"], nearest["stale"]) == ("near", True)


def test_tables_and_maps_show_role_and_basis(any_database, mixed_city, client, hazecast, tmp_path):
    expected = ("supplementary", "South", "raw")
    rows = [
        client.get("/v1/stations/school").json(),
        csv_rows(client.get("/v1/stations/school/history?format=csv&start=2026-06-09"))[0],
        csv_rows(client.get("/v1/stations/school/history?format=csv&start=2026-06-09&period=day"))[0],
        exported(hazecast, tmp_path, "--station", "school")[0],
    ]
    for route in ("aqi", "stations"):
        rows += csv_rows(client.get(f"/v1/{route}?area=South&format=csv"))
        rows.append(client.get(f"/v1/{route}?area=South&format=geojson").json()["features"][0]["properties"])
    assert [(row["role"], row["district"], row["basis"]) for row in rows] == [expected] * 8
    hour = csv_rows(client.get("/v1/history?area=South&format=csv&start=2026-06-09"))[0]
    assert [hour[name] for name in ("area", "indicative", "stations", "basis")] == [
        "South",
        "true",
        "1",
        "raw",
    ]


def test_a_workbook_and_a_page_show_role_and_basis(mixed_city, client):
    download = client.get("/v1/report?area=South&format=xlsx")
    assert "air-quality-South-2026-06-09.xlsx" in download.headers["content-disposition"]
    rows = list(load_workbook(io.BytesIO(download.content))["Daily AQI"].values)
    assert "South" in rows[0][0]
    assert "INDICATIVE" in rows[1][0]
    assert [row[-3:] for row in rows[4:]] == [
        ("Role", "Basis", "District"),
        ("indicative", "raw", "South"),
        ("supplementary", "raw", "South"),
    ]
    page = client.get("/v1/report?format=html").text
    assert "<td>traffic</td><td>reference</td><td>East</td>" in page
    assert "figures rest on: 2." in page


def test_a_districts_name_stays_text(database, client):
    store_hours(database, {Place("a", district=f"={HOSTILE_NAME}"): air(GOOD)})
    assert csv_rows(client.get("/v1/areas?format=csv"))[1]["area"] == f"'={HOSTILE_NAME}"
    page = client.get("/v1/report", params={"area": f"={HOSTILE_NAME}", "format": "html"}).raise_for_status()
    assert "<img" not in page.text


def test_many_sensors_do_not_cost_the_city_its_report(mixed_city, client, monkeypatch):
    monkeypatch.setattr(reports, "MAX_REPORT_STATION_DAYS", 3)
    report = client.get("/v1/report").json()
    assert ([place["id"] for place in report["places"]], report["stations_left_out"]) == (
        [None, "east", "west"],
        3,
    )
