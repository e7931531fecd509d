"""Units and marks of validity, wherever a table states them."""

import pytest

from tests.support.tables import A_AT_ONE, HEADER


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            f"单位：mg/m³\n站点,时间,SO2,CO,温度\n{A_AT_ONE},0.012,1,5\n",
            {"so2": 12, "co": 1, "temperature": 5},
        ),
        (f"单位：市监测站\n站点,时间,SO2,单位\n{A_AT_ONE},12,市监测站\n", {"so2": 12}),
        (f"station,time,NO2,PM10,unit\n{A_AT_ONE},20,7,ppb\n", {"no2": 37.6, "pm10": 7}),
        (f"station,time,NO2,O3,unit\n{A_AT_ONE},20,10,ppbv\n", {"no2": 37.6, "o3": 19.62}),
        (
            f"station,time,temp,dewpoint,NO2,unit\n{A_AT_ONE},50,32,7,°F\n",
            {"temperature": 10, "dew_point": 0, "no2": 7},
        ),
        (
            f"Temperature in °F; wind in km/h\nstation,time,temp,ws\n{A_AT_ONE},50,36\n",
            {"temperature": 10, "wind_speed": 10},
        ),
        (f"station,time,NO2,unit,CO,unit\n{A_AT_ONE},20,ppb,900,ug/m3\n", {"no2": 37.6, "co": 0.9}),
        (f"站点,时间,CO,CO单位\n{A_AT_ONE},900,μg/m³\n", {"co": 0.9}),
        (f"站点,时间,PM2.5,CO\n单位,,mg/m³,μg/m³\n{A_AT_ONE},0.03,900\n", {"pm25": 30, "co": 0.9}),
        (
            f"监测点名称,时间,PM2.5浓度(μg/m³),PM10小时均值,PM10日均值\n{A_AT_ONE},3,5,9\n",
            {"pm25": 3, "pm10": 5},
        ),
        (f"站点,时间,O3(8h),O3(1h)\n{A_AT_ONE},4,3\n", {"o3": 3}),
        (f"站点,时间,PM2.5,PM2.5标识,SO2,SO2标识\n{A_AT_ONE},0,无效,5,有效\n", {"pm25": "source", "so2": 5}),
        (f"station,time,pm25,flag,so2,flag\n{A_AT_ONE},0,TRUE,5,FALSE\n", {"pm25": "source", "so2": 5}),
        (f"station,time,pm25,pm25_valid,so2,so2_valid\n{A_AT_ONE},0,F,5,T\n", {"pm25": "source", "so2": 5}),
        (f"站点,时间,PM2.5,PM10,SO2,NO2,O3\n{A_AT_ONE},ND,\\,#DIV/0!,<2,1\n", {"no2": "source", "o3": 1}),
        (f"{HEADER}{A_AT_ONE},3\n,平均值,3.5\n最大值,9\n备注：数据未经审核,,\n", {"pm25": 3}),
        (f"{HEADER},,-\n{A_AT_ONE},3\n", {"pm25": 3}),
        (f"站点,时间,PM2.5,\n{A_AT_ONE},3,停电\n", {"pm25": 3}),
    ],
)
def test_units_marks_and_remarks(read, table, expected):
    assert [(row.quantity, row.value) for row in read(table)] == list(expected.items())


@pytest.mark.parametrize("heading", ["PM2.5", "CO (ug/m3)", "风级"])
@pytest.mark.parametrize("cell", ["-999", "99999"])
def test_a_sentinel_is_flagged_whatever_the_unit(read, heading, cell):
    assert [row.value for row in read(f"站点,时间,{heading}\n{A_AT_ONE},{cell}\n")] == ["sentinel"]


def test_a_real_value_that_looks_like_a_sentinel_is_converted(read):
    table = f"station,time,CO (ug/m3),pressure (Pa)\n{A_AT_ONE},9999,99999\n"
    assert [row.value for row in read(table)] == [9.999, 999.99]
