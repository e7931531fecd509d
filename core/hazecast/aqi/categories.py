"""Names, colours and advice. The advice is our short wording, not a quotation of any standard."""

from math import inf

from hazecast.aqi.standard import Category
from hazecast.i18n.catalog import Language

# A day is good up to the first of these indices, and heavily polluted above the second. They are the top of
# level 2 and of level 4 on the Chinese scale.
GOOD_UP_TO = 100
HEAVY_ABOVE = 200

_NO_PRECAUTION: dict[Language, str] = {"en": "No precautions are needed.", "zh": "无需防护，可照常活动。"}
_VERY_SENSITIVE: dict[Language, str] = {
    "en": "People who are unusually sensitive should spend less time outdoors.",
    "zh": "对污染特别敏感的人宜少到户外。",
}
_SENSITIVE_CUT: dict[Language, str] = {
    "en": "Children, older people and those with heart or lung disease should cut down on long or hard "
    "exercise outdoors.",
    "zh": "儿童、老人和心肺疾病患者宜少做长时间或剧烈的户外运动。",
}
_SENSITIVE_AVOID: dict[Language, str] = {
    "en": "Children, older people and those with heart or lung disease should avoid long or hard exercise "
    "outdoors. Others should cut down on it.",
    "zh": "儿童、老人和心肺疾病患者不要做长时间或剧烈的户外运动，其他人酌情减少。",
}
_SENSITIVE_INDOORS: dict[Language, str] = {
    "en": "Children, older people and those with heart or lung disease should stay indoors. Others should "
    "exercise less outdoors.",
    "zh": "儿童、老人和心肺疾病患者请待在室内，其他人少做户外运动。",
}
_ALL_INDOORS: dict[Language, str] = {
    "en": "Children, older people and anyone ill should stay indoors and rest. Others should stay in too.",
    "zh": "儿童、老人和病人请在室内休息，其他人尽量不要外出。",
}

# The English names are customary; HJ 633 has none.
CHINA = (
    Category(1, 50, "#00E400", {"en": "Excellent", "zh": "优"}, _NO_PRECAUTION),
    Category(2, 100, "#FFFF00", {"en": "Good", "zh": "良"}, _VERY_SENSITIVE),
    Category(3, 150, "#FF7E00", {"en": "Lightly polluted", "zh": "轻度污染"}, _SENSITIVE_CUT),
    Category(4, 200, "#FF0000", {"en": "Moderately polluted", "zh": "中度污染"}, _SENSITIVE_AVOID),
    Category(5, 300, "#99004C", {"en": "Heavily polluted", "zh": "重度污染"}, _SENSITIVE_INDOORS),
    Category(6, inf, "#7E0023", {"en": "Severely polluted", "zh": "严重污染"}, _ALL_INDOORS),
)

UNITED_STATES = (
    Category(1, 50, "#00E400", {"en": "Good", "zh": "良好"}, _NO_PRECAUTION),
    Category(2, 100, "#FFFF00", {"en": "Moderate", "zh": "中等"}, _VERY_SENSITIVE),
    Category(
        3, 150, "#FF7E00", {"en": "Unhealthy for Sensitive Groups", "zh": "对敏感人群不健康"}, _SENSITIVE_CUT
    ),
    Category(4, 200, "#FF0000", {"en": "Unhealthy", "zh": "不健康"}, _SENSITIVE_AVOID),
    Category(5, 300, "#8F3F97", {"en": "Very Unhealthy", "zh": "很不健康"}, _SENSITIVE_INDOORS),
    Category(6, inf, "#7E0023", {"en": "Hazardous", "zh": "危险"}, _ALL_INDOORS),
)

# These colours have not been checked against a publication of the European Environment Agency.
EUROPE = (
    Category(1, 1, "#50F0E6", {"en": "Good", "zh": "好"}, _NO_PRECAUTION),
    Category(2, 2, "#50CCAA", {"en": "Fair", "zh": "较好"}, _NO_PRECAUTION),
    Category(3, 3, "#F0E641", {"en": "Moderate", "zh": "中等"}, _VERY_SENSITIVE),
    Category(4, 4, "#FF5050", {"en": "Poor", "zh": "差"}, _SENSITIVE_CUT),
    Category(5, 5, "#960032", {"en": "Very poor", "zh": "很差"}, _SENSITIVE_AVOID),
    Category(6, inf, "#7D2181", {"en": "Extremely poor", "zh": "极差"}, _SENSITIVE_INDOORS),
)
