"""The CAP messages of public warnings, reached through their feed."""

from datetime import timedelta
from xml.etree import ElementTree

import pytest

from hazecast.alerts.records import PeriodEvidence, Subject
from hazecast.times import DAY, HOUR
from tests.support.alerts import MIDNIGHT, decide, episode, record_warning
from tests.support.api import HOSTILE_NAME, Clock, client_for

CAP = {"": "urn:oasis:names:tc:emergency:cap:1.2"}


def newest_message(database, now=MIDNIGHT):
    client = client_for(database, Clock(now))
    link = ElementTree.fromstring(client.get("/v1/warnings/feed").content).find("{*}entry/{*}link")
    if link is None:
        return None
    return ElementTree.fromstring(client.get(link.get("href")).content)


def texts(message, path):
    return [element.text for element in message.findall(path, CAP)]


def test_a_message_has_its_elements_in_order_and_a_block_for_each_language(database):
    record_warning(database, episode())
    decide(database, "confirm", MIDNIGHT + timedelta(microseconds=7))
    message = newest_message(database)
    tags = [child.tag.partition("}")[2] for child in message]
    assert tags[:7] == ["identifier", "sender", "sent", "status", "msgType", "scope", "info"]
    assert texts(message, "sent") == ["2026-01-10T00:00:00+08:00"]
    assert texts(message, "status") == ["Actual"]
    assert texts(message, "msgType") == ["Alert"]
    english = message.find("info[language='en-US']", CAP)
    assert texts(english, "headline") == ["Orange air pollution warning"]
    assert texts(english, "urgency") == ["Future"]
    assert texts(english, "expires") == ["2026-01-13T00:00:00+08:00"]
    chinese = message.find("info[language='zh-CN']", CAP)
    assert texts(chinese, "headline") == ["空气污染橙色预警"]
    assert texts(chinese, "area/areaDesc") == ["全市"]


def test_an_update_and_a_cancellation_refer_to_the_earlier_messages(database):
    record_warning(database, episode("orange"))
    decide(database, "confirm")
    record_warning(database, episode("red"))
    decide(database, "confirm", MIDNIGHT + HOUR)
    first = "hazecast,hazecast-20260110-2,2026-01-10T00:00:00+08:00"
    update = newest_message(database)
    assert (texts(update, "msgType"), texts(update, "references")) == (["Update"], [first])

    decide(database, "withdraw", MIDNIGHT + 2 * HOUR)
    second = "hazecast,hazecast-20260110-4,2026-01-10T01:00:00+08:00"
    cancellation = newest_message(database)
    assert texts(cancellation, "msgType") == ["Cancel"]
    assert texts(cancellation, "references") == [f"{first} {second}"]

    decide(database, "confirm", MIDNIGHT + 3 * HOUR)
    afresh = newest_message(database)
    assert (texts(afresh, "msgType"), texts(afresh, "references")) == (["Alert"], [])


def test_the_feed_drops_a_warning_at_its_end(database):
    record_warning(database, episode())
    decide(database, "confirm")
    assert newest_message(database, MIDNIGHT + 3 * DAY) is None


@pytest.mark.parametrize(
    ("forecast", "probability", "certainty"),
    [(False, 1, "Observed"), (True, 0.6, "Likely"), (True, 0.5, "Possible"), (True, None, "Unknown")],
)
def test_certainty_follows_the_evidence(database, forecast, probability, certainty):
    day = PeriodEvidence(
        start=MIDNIGHT,
        end=MIDNIGHT + DAY,
        aqi=250,
        forecast=forecast,
        aqi_without_worst=250,
        probability=probability,
    )
    record_warning(database, episode(evidence=[day], probability=probability))
    decide(database, "confirm")
    assert set(texts(newest_message(database), "info/certainty")) == {certainty}


def test_simulated_data_is_an_exercise_and_a_name_stays_text(database):
    record_warning(database, episode(simulated=True), subject=Subject("haze", HOSTILE_NAME))
    decide(database, "confirm")
    message = newest_message(database)
    assert texts(message, "status") == ["Exercise"]
    assert texts(message, "info/headline")[0] == "Simulated: Orange air pollution warning"
    assert set(texts(message, "info/area/areaDesc")) == {HOSTILE_NAME}
