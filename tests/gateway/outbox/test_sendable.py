from datetime import timedelta

from tests.support.data import at
from tests.support.radio import START, arrival, stamp, waiting


def test_readings_from_before_the_clock_was_set_get_their_true_time_even_after_a_reboot(reopened):
    early = stamp(confirmed=False, at=at("2012-01-01T00:00Z"))
    with reopened() as outbox:
        outbox.put([arrival(1, age_s=30, now=early)], early)
        outbox.note_time(stamp(600, confirmed=False))
    with reopened(boot="second") as outbox:
        assert at(waiting(outbox, stamp(5000))[0]["observed_at"]) == START - timedelta(seconds=30)


def test_a_time_that_was_sent_never_changes_and_one_that_was_never_known_is_no_reading(reopened):
    early = stamp(confirmed=False, at=at("2012-01-01T00:00Z"))
    with reopened(boot="never set") as outbox:
        outbox.put([arrival(1, now=early)], early)
    with reopened() as outbox:
        outbox.put([arrival(2, now=stamp(confirmed=False))], stamp(confirmed=False))
        sent = waiting(outbox)
        assert waiting(outbox, stamp(at=START + timedelta(hours=1))) == sent
    assert "values" not in sent[1]
    assert "time is unknown" in sent[1]["error"]
    assert sent[1]["untimed"]["values"] == {"pm25": 12}
