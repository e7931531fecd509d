"""The default warning rules, and rules that can never fire."""

from decimal import Decimal

import pytest

from hazecast.alerts.warning_rules import MAX_THRESHOLD, WarningRule, explain_unreachable_rules
from hazecast.aqi import STANDARDS
from hazecast.errors import HazecastError
from hazecast.settings.definitions import Settings
from hazecast.settings.loader import load_settings


@pytest.mark.parametrize("standard", ["cn", *STANDARDS])
def test_every_standard_has_default_rules_that_can_fire(standard):
    rules = Settings(standard=standard).warning_rules
    assert {rule.level for rule in rules} == {"yellow", "orange", "red"}
    assert explain_unreachable_rules(rules, standard) == []


@pytest.mark.parametrize("standard", STANDARDS.values(), ids=STANDARDS)
def test_the_top_of_a_scale_is_what_the_worst_air_gives(standard):
    means = {standard.main_period("pm25", daily=True): Decimal(10_000)}
    worst = standard.index({"pm25": means}, ["pm25"], daily=True).aqi
    assert min(worst, MAX_THRESHOLD) == min(standard.top_aqi, MAX_THRESHOLD)


@pytest.mark.parametrize(
    ("standard", "thresholds", "complaint"),
    [
        ("eu-2024", {"above": 200}, "it needs an index above 200, and eu-2024 ends at 6."),
        ("eu-2024", {"above": 5, "peak_above": 6}, "it needs an index above 6, and eu-2024 ends at 6."),
        ("cn", {"above": 500}, "it needs an index above 500, and cn ends at 500."),
    ],
)
def test_a_rule_beyond_the_scale_is_named(standard, thresholds, complaint):
    [sentence] = explain_unreachable_rules([WarningRule(name="haze", level="red", **thresholds)], standard)
    assert sentence.startswith(f"The red rule haze can never fire: {complaint}")


def test_the_us_scale_has_no_top():
    assert explain_unreachable_rules([WarningRule(name="smoke", level="red", above=600)], "us-2024") == []


def test_rules_in_the_settings_replace_the_defaults():
    rule = WarningRule(name="haze", level="red", above=200)
    assert Settings(standard="eu-2024", warning_rules=[rule]).warning_rules == (rule,)
    assert Settings(warning_rules=[]).warning_rules == ()


def test_a_rule_that_needs_more_days_than_it_sees_is_refused(monkeypatch):
    rules = '[{"name": "week", "level": "red", "above": 100, "consecutive": 7}]'
    monkeypatch.setenv("HAZECAST_WARNING_RULES", rules)
    with pytest.raises(HazecastError, match="consecutive can be 6 at most"):
        load_settings()
