from collections import Counter

from hazecast.protocol.mqtt_messages import MAX_MESSAGE_BYTES
from hazecast.runtime.mqtt_inbox import IncomingMessage, MqttInbox
from hazecast.times import utc_now

LARGEST_PAYLOAD = bytes(MAX_MESSAGE_BYTES)


def kept_by_topic(inbox, topics):
    for topic in topics:
        inbox.offer(IncomingMessage(topic, LARGEST_PAYLOAD, utc_now()))
    return Counter(message.topic for message in inbox.take_all(timeout_s=0))


def test_a_flood_on_one_topic_leaves_room_for_the_others():
    assert kept_by_topic(MqttInbox(), ["flood"] * 200 + ["quiet"]) == {"flood": 4, "quiet": 1}


def test_the_inbox_is_bounded_and_has_room_again_once_it_is_emptied():
    inbox = MqttInbox()
    topics = [f"gateway-{number}" for number in range(200)]
    assert kept_by_topic(inbox, topics).total() == 100
    assert inbox.take_all(timeout_s=0) == []
    assert kept_by_topic(inbox, topics).total() == 100
