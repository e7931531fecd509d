"""A sensor's file never becomes reference data without a word."""

import pytest

from hazecast.errors import HazecastError
from tests.support.data import exported
from tests.support.tables import A_AT_ONE, A_AT_TWO, CHINA_HOUR_BEGINNING, HEADER


@pytest.mark.parametrize(
    "table",
    [
        f"station,time,pm25,RSSI (dBm)\n{A_AT_ONE},3,-70\n",
        f"station,time,pm25,model\n{A_AT_ONE},3,PMS5003\n",
        f"station,time,pm25,isMonitor\n{A_AT_ONE},3,False\n",
        f"微型站小时数据\n{HEADER}{A_AT_ONE},3\n",
    ],
)
def test_the_marks_of_a_sensor_stop_an_assumed_grade(read, table):
    with pytest.raises(HazecastError, match="--grade sensor"):
        read(table)
    assert [row.value for row in read(table, grade="reference")] == [3]


def test_reference_data_at_a_sensors_station_is_pointed_out(hazecast, write):
    hazecast("import", write(f"{HEADER}{A_AT_ONE},3\n"), *CHINA_HOUR_BEGINNING, "--grade", "sensor")
    printed = hazecast("import", write(f"{HEADER}{A_AT_TWO},3\n"), *CHINA_HOUR_BEGINNING).out
    assert "A had only a sensor's data" in printed


def test_a_table_of_which_only_the_weather_is_understood_is_refused(read):
    with pytest.raises(HazecastError, match="only the weather would be read, because 'pm25_left'"):
        read(f"station,time,pm25_left,temp\n{A_AT_ONE},3,20\n")


def test_the_two_channels_of_a_purpleair_are_one_sensor(hazecast, write, tmp_path):
    path = write(
        "time_stamp,pm2.5_alt_a,pm2.5_atm_a,pm2.5_atm_b,temperature_a\n"
        "2024-01-01T00:00Z,1,20,24,41\n2024-01-01T01:00Z,1,,30,\n2024-01-01T02:00Z,1,20,400,\n"
    )
    assert "of sensor data" in hazecast("import", path, "--station", "yard").out
    assert [
        (row["quantity"], row["value"], row["flags"]) for row in exported(hazecast, tmp_path, "--raw")
    ] == [
        ("pm25", "22.0", ""),
        ("temperature", "5.0", ""),
        ("pm25", "30.0", ""),
        ("pm25", "210.0", "source"),
    ]
