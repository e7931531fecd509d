"""Units that a title states."""

import pytest

from hazecast_ingest.files.columns.title_units import UNCLEAR, title_units


@pytest.mark.parametrize(
    ("title", "pm25", "co"),
    [
        ("单位：μg/m³", "μg/m3", None),
        ("单位：μg/m³（CO为mg/m³）", "μg/m3", "mg/m3"),
        ("Units: CO in ppm, others in ug/m3", "ug/m3", "ppm"),
        ("mg/m3 for CO; ug/m3 for the rest", UNCLEAR, UNCLEAR),
        ("CO浓度以mg/m3计", None, "mg/m3"),
        ("CO is given in mg/m3", None, "mg/m3"),
        ("SO2小时报表 单位：mg/m³", "mg/m3", "mg/m3"),
        ("Hourly PM2.5 report, ug/m3", "ug/m3", None),
        ("mg/m3 for CO", UNCLEAR, UNCLEAR),
        ("Note: the CO limit is 4 mg/m3", UNCLEAR, UNCLEAR),
        ("Company report on PM2.5", None, None),
    ],
)
def test_units_in_a_title(title, pm25, co):
    units = title_units([title])
    assert (units.get("pm25"), units.get("co")) == (pm25, co)
