"""The fields that the API, the command line and webhooks give of an alert."""

from hazecast.alerts.records import Subject
from hazecast.alerts.summaries import summarise_alert, summarise_cause
from hazecast.times import HOUR
from tests.support.alerts import MIDNIGHT, alert_with, episode
from tests.support.data import BEIJING


def test_a_summary_has_the_proposed_and_the_public_level_and_local_times():
    alert = alert_with(
        episode("red"),
        subject=Subject("haze", "east"),
        public=episode("yellow"),
        easing_since=MIDNIGHT + HOUR,
    )
    fields = summarise_alert(alert, MIDNIGHT + 2 * HOUR, BEIJING).model_dump(mode="json")
    assert (fields["rule"], fields["subject"], fields["state"]) == ("haze", "east", "easing")
    assert (fields["level"], fields["public_level"]) == ("red", "yellow")
    assert fields["raised_at"] == "2026-01-10T00:00:00+08:00"
    assert fields["easing_since"] == "2026-01-10T01:00:00+08:00"


def test_text_stays_english_when_chinese_is_asked_for():
    summary = summarise_cause(episode(), "zh")
    assert summary.text == "Daily AQI above 200 for 2 days from 2026-01-11, up to 250."
    assert summary.text_zh == "自1月11日起2天日AQI高于200，最高250。"
