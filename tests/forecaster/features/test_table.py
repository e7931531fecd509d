import numpy as np
import pytest

from hazecast_forecaster.features.table import FeatureTable


def test_a_name_follows_its_values_through_joining_selecting_and_flattening():
    by_pollutant = FeatureTable.from_columns({"value": np.array([[1, 2]]), "change": np.array([[3, 4]])})
    lead = FeatureTable.from_columns({"lead": np.array([5])})
    table = FeatureTable.join(lead, by_pollutant.select(["change", "value"]).flattened(["pm25", "o3"]))
    assert dict(zip(table.names, table.values[0], strict=True)) == {
        "lead": 5,
        "pm25_change": 3,
        "pm25_value": 1,
        "o3_change": 4,
        "o3_value": 2,
    }


def test_a_feature_cannot_go_without_a_name():
    with pytest.raises(ValueError, match="1 names were given for 2 features"):
        FeatureTable(("value",), np.zeros((4, 2)))
