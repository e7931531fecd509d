"""The usual names of columns and of winds, in English and Chinese, as heading keys: "PM2.5" is "pm25"."""

import re

from hazecast.measurements.quantities import Quantity

_NAMES: dict[Quantity, str] = {
    "pm25": "pm25 pm251h 细颗粒物 细颗粒物pm25 pm25细颗粒物 細懸浮微粒",
    "pm10": "pm10 pm101h 可吸入颗粒物 可吸入颗粒物pm10 颗粒物pm10 懸浮微粒",
    "so2": "so2 so21h sulphurdioxide sulfurdioxide 二氧化硫",
    "no2": "no2 no21h nitrogendioxide 二氧化氮",
    "co": "co co1h carbonmonoxide 一氧化碳",
    "o3": "o3 o31h ozone 臭氧 臭氧1小时",
    "temperature": "temperature temp airtemp airtemperature 温度 气温 溫度",
    "dew_point": "dewpoint dewp 露点 露点温度",
    "humidity": "humidity rh humi relativehumidity 湿度 相对湿度 相對濕度",
    "pressure": "pressure pres airpressure 气压 大气压",
    "wind_speed": "windspeed ws wspm 风速 風速 风级 风力 风力等级 windlevel windforce",
    "wind_direction": "winddirection winddir wd 风向 風向",
    "precipitation": "precipitation rain rainfall 降水量 降雨量 雨量 降水",
}
QUANTITY_BY_KEY: dict[str, Quantity] = {key: name for name, keys in _NAMES.items() for key in keys.split()}
BEAUFORT_KEYS = ("风级", "风力", "风力等级", "windlevel", "windforce")

_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_CHINESE_POINTS = "北 北东北 东北 东东北 东 东东南 东南 南东南 南 南西南 西南 西西南 西 西西北 西北 北西北"
# None is calm or variable.
COMPASS_DEGREES: dict[str, float | None] = {
    point + suffix: index * 22.5
    for points, suffix in ((_POINTS, ""), (_CHINESE_POINTS, ""), (_CHINESE_POINTS, "风"))
    for index, point in enumerate(points.split())
} | dict.fromkeys(("cv", "c", "calm", "vrb", "静风", "无风", "无持续风向", "旋转风"))

STATION_CODE_KEYS = (
    *("stationid", "stationcode", "siteid", "sitecode"),
    *("站点编码", "站点编号", "站点代码", "监测点编码", "监测点编号", "点位编码", "点位编号", "站号"),
)
STATION_ID_KEYS = (
    *STATION_CODE_KEYS,
    *("station", "code", "site", "location", "stationname", "sitename"),
    *(
        "站点",
        "站点名称",
        "监测点",
        "监测点名称",
        "监测站",
        "监测站点",
        "监测点位",
        "点位",
        "点位名称",
        "站名",
    ),
)
STATION_NAME_KEYS = (
    "name",
    "stationname",
    "sitename",
    "station",
    "site",
    "站点名称",
    "监测点名称",
    "点位名称",
    "名称",
)
LATITUDE_KEYS = ("latitude", "lat", "纬度")
LONGITUDE_KEYS = ("longitude", "lon", "lng", "long", "经度")

START_KEYS = ("start", "starttime", "from", "fromdate", "开始时间")
END_KEYS = ("end", "endtime", "to", "todate", "结束时间")
# The columns that give a time together, the most telling first.
TIME_KEYS: tuple[tuple[str, ...], ...] = (
    *((key,) for key in (*START_KEYS, *END_KEYS)),
    *(
        (date, time)
        for date in ("date", "日期")
        for time in ("time", "hour", "时间", "小时", "时", "时刻", "时次", "时段")
    ),
    *((key,) for key in ("datetime", "timestamp", "utc", "datetimeutc", "timeutc", "timepoint")),
    ("year", "month", "day", "hour"),
    ("年", "月", "日", "时"),
    *((key,) for key in ("time", "date", "时间", "监测时间", "数据时间", "日期时间", "发布时间", "日期")),
)
PARAMETER_KEYS = (
    "parameter",
    "quantity",
    "pollutant",
    "variable",
    "species",
    "污染物",
    "监测项目",
    "因子",
    "项目",
)
VALUE_KEYS = ("value", "concentration", "浓度", "数值", "监测值", "值")
UNIT_KEYS = ("unit", "units", "单位")

# What may follow a quantity's name and change nothing. A daily or an 8 h mean is no reading.
_SUFFIXES = re.compile(
    r"(1小时|小时|hourly)?(实时|监测|质量|平均|均)?(浓度|concentration|conc)?(均值|值|value)?$"
)
# The first word of a row that sums up the table or remarks on it.
SUMMARY = re.compile(
    r"([日月年]?(平均|均值)|最[大小高低]|[合总小]计|备注|注\b|说明|数据来源|制表|审核|有效(率|数|小时)|标准差"
    r"|(average|avg|mean|median|max|maximum|min|minimum|total|sum|count|notes?|source|remarks?)\b)",
    re.IGNORECASE,
)


def quantity_named(key: str) -> Quantity | None:
    return QUANTITY_BY_KEY.get(key) or QUANTITY_BY_KEY.get(_SUFFIXES.sub("", key))
