from datetime import timedelta

import pytest

from hazecast.protocol.mqtt_messages import ClockCheck
from hazecast_gateway.clock.timestamps import GatewayTime, Timekeeper
from tests.support.radio import START


class FastMachine:
    """A machine whose clock is half an hour ahead of START."""

    def __init__(self):
        self.time = START + timedelta(minutes=30)
        self.uptime_s = 0.0
        self.timekeeper = Timekeeper(lambda: self.time, lambda: self.uptime_s)

    def check_clock(self, answer_takes_s=0):
        sent_at = self.timekeeper.start_check()
        self.time += timedelta(seconds=answer_takes_s)
        self.uptime_s += answer_takes_s
        self.timekeeper.finish_check(ClockCheck(sent_at=sent_at, received_at=START))


@pytest.fixture
def machine():
    return FastMachine()


def test_a_prompt_answer_gives_the_servers_time(machine):
    machine.check_clock()
    assert machine.timekeeper.source == "server"
    assert machine.timekeeper.now() == GatewayTime(START, uptime_s=0, confirmed=True)


def test_slow_answers_and_answers_to_other_checks_are_ignored(machine):
    machine.timekeeper.finish_check(ClockCheck(sent_at=START, received_at=START))
    machine.check_clock(answer_takes_s=60)
    assert machine.timekeeper.source == "own"
    assert not machine.timekeeper.now().confirmed


def test_setting_the_clock_ends_the_correction(machine):
    machine.check_clock()
    machine.time = START
    assert machine.timekeeper.source == "own"
    assert machine.timekeeper.now() == GatewayTime(START, uptime_s=0, confirmed=False)


def test_a_jump_of_the_servers_clock_is_followed_only_after_an_hour(machine):
    def time_after(seconds, server_ahead):
        machine.time += timedelta(seconds=seconds)
        machine.uptime_s += seconds
        sent_at = machine.timekeeper.start_check()
        machine.timekeeper.finish_check(ClockCheck(sent_at=sent_at, received_at=sent_at + server_ahead))
        return machine.timekeeper.now()

    year = timedelta(days=365)
    time_after(0, server_ahead=timedelta(0))
    assert time_after(10, server_ahead=year) == GatewayTime(machine.time, uptime_s=10, confirmed=True)
    assert time_after(3600, server_ahead=year).at == machine.time + year
    assert time_after(10, server_ahead=timedelta(0)).at == machine.time
