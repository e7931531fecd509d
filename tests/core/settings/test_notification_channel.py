"""Which entries the setting `channels` takes."""

import json

import pytest

from hazecast.errors import HazecastError
from hazecast.settings.loader import load_settings

WEBHOOK = {"name": "duty", "kind": "webhook", "url": "https://hooks.example/TOKEN", "topics": ["public"]}
MAIL = WEBHOOK | {"kind": "email", "url": "smtps://mail.example", "sender": "air@city.example"}


def test_a_whole_channel_is_taken_and_is_english_by_default(monkeypatch):
    monkeypatch.setenv("HAZECAST_CHANNELS", json.dumps([MAIL | {"to": ["press@city.example"]}]))
    [channel] = load_settings().channels
    assert (channel.to, channel.language) == (("press@city.example",), "en")


@pytest.mark.parametrize(
    ("channel", "complaint"),
    [
        (WEBHOOK | {"url": "smtp://hooks.example/TOKEN"}, "must begin with https://"),
        (WEBHOOK | {"url": "https://hooks.example:TOKEN"}, "must begin with https://"),
        (WEBHOOK | {"language": "xx"}, "'en'.*'zh'"),
        (MAIL, "needs sender and to"),
    ],
)
def test_a_faulty_channel_is_refused_without_quoting_its_url(monkeypatch, channel, complaint):
    monkeypatch.setenv("HAZECAST_CHANNELS", json.dumps([channel]))
    with pytest.raises(HazecastError, match=complaint) as refusal:
        load_settings()
    assert "TOKEN" not in str(refusal.value)
