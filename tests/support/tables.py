"""Made-up tables for the tests of importing, and ways to write more."""

import io
import zipfile
from datetime import timedelta

from tests.support.data import BEIJING, at

BEIJING_TABLE = """No,year,month,day,hour,PM2.5,PM10,SO2,NO2,CO,O3,TEMP,PRES,DEWP,RAIN,wd,WSPM,station
1,2020,1,13,0,12.5,20,3,17,1200,89,-0.5,1024.5,-21.4,0,NNW,5.7,Roof
2,2020,1,13,1,NA,21,3,16,300,88,-0.7,1025.1,-22.1,0,E,3.9,Roof
"""
OPENAIR_TABLE = """site,code,date,no2,pm2.5,co
Town Hall,TH1,2020-01-13 00:00:00,14.5,9,0.3
Town Hall,TH1,2020-01-13 01:00:00,17.25,-1.5,NA
"""
CHINESE_TABLE = """2020年1月空气质量小时数据
站点,时间,细颗粒物(μg/m³),二氧化氮,一氧化碳(mg/m³),温度,风级,风向
东四,2020/1/13 1:00,35,20,1.2,-3.5,3级,东北风
东四,2020/1/13 2:00,—,0.0(RM),0.9,-4,1-2,静风
"""
# What CHINESE_TABLE gives with CHINA_HOUR_ENDING, by hour and quantity.
CHINESE_TABLE_HOURS = {
    ("00", "pm25"): "35.0",
    ("00", "no2"): "20.0",
    ("00", "co"): "1.2",
    ("00", "temperature"): "-3.5",
    ("00", "wind_speed"): "4.3",
    ("00", "wind_direction"): "45.0",
    ("01", "no2"): "source",
    ("01", "co"): "0.9",
    ("01", "temperature"): "-4.0",
    ("01", "wind_speed"): "1.5",
}
LONG_TABLE = """site,start,parameter,value,unit,valid
roof,2020-01-13T00:00+08:00,CO,1200,ug/m3,true
roof,2020-01-13T00:00+08:00,NO2,5.3,ppb,true
roof,2020-01-13T01:00+08:00,PM2.5,0.0,ug/m3,false
roof,2020-01-13T00:00+08:00,PM2.5,-0.25,ug/m3,true
roof,2020-01-13T00:00+08:00,radon,1,Bq/m3,true
"""

# The header that goes with `pm25_rows`: station, time and PM2.5.
HEADER = "站点,时间,PM2.5\n"
# The first two cells of a row.
A_AT_ONE = "A,2024-01-01 01:00"
A_AT_TWO = "A,2024-01-01 02:00"

CHINA_HOUR_BEGINNING = ("--timezone", "Asia/Shanghai", "--stamp", "start")
CHINA_HOUR_ENDING = ("--timezone", "Asia/Shanghai", "--stamp", "end")


def timestamp(**after_new_year):
    """Write the time that is so many hours, minutes or seconds into 2024, in Beijing."""
    moment = at("2024-01-01") + timedelta(**after_new_year)
    return f"{moment.astimezone(BEIJING):%Y-%m-%d %H:%M:%S}"


def pm25_rows(seconds_into_year, value=20, station="A"):
    """Write a row with the same value for each of the times."""
    return "".join(f"{station},{timestamp(seconds=seconds)},{value}\n" for seconds in seconds_into_year)


def zipped(content_by_name):
    """Return the bytes of a zip archive with these members."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in content_by_name.items():
            archive.writestr(name, content)
    return buffer.getvalue()
