import threading
from datetime import timedelta

import pytest

from hazecast.errors import HazecastError
from hazecast.protocol.radio_commands import Finding, RadioCommand, Scan
from hazecast.runtime.mqtt_inbox import IncomingMessage
from hazecast_gateway.uplink.remote_commands import MAX_RUNNING, RemoteCommandRunner
from tests.support.radio import START


def succeed(request):
    yield Finding(kind="note", text="Done.")


def connected_runner(perform=succeed):
    runner = RemoteCommandRunner(perform)
    runner.reconnected()
    return runner


def send(runner, number, *, remaining_s=10, retained=False, connection=None):
    command = RadioCommand(
        id=f"{number:016x}",
        connection=connection or runner.connection,
        expires_at=START + timedelta(seconds=remaining_s),
        request=Scan(kind="scan"),
    )
    runner.accept(IncomingMessage("", command.to_json().encode(), START, retained), START)


def remaining_replies(runner):
    for thread in threading.enumerate():
        if thread.name == "command":
            thread.join(timeout=30)
    return [runner.replies.get() for _ in range(runner.replies.qsize())]


def test_a_command_runs_once_and_a_retained_one_never():
    runner = connected_runner()
    send(runner, 1, retained=True)
    send(runner, 2)
    send(runner, 2)
    first, last = remaining_replies(runner)
    assert int(first.id, 16) == 2
    assert first.finding.text == "Done."
    assert last.index == 1
    assert last.outcome == "done"


def test_a_command_is_refused_when_it_is_late_or_meant_for_an_earlier_connection():
    runner = connected_runner()
    earlier_connection = runner.connection
    runner.reconnected()
    send(runner, 1, connection=earlier_connection)
    send(runner, 2, remaining_s=-1)
    for_earlier, late = remaining_replies(runner)
    assert "has reconnected" in for_earlier.error
    assert "had expired" in late.error


def test_only_so_many_commands_run_at_once():
    may_end = threading.Event()

    def wait(request):
        may_end.wait(timeout=30)
        yield from ()

    runner = connected_runner(wait)
    for number in range(MAX_RUNNING + 1):
        send(runner, number)
    may_end.set()
    assert [reply.outcome for reply in remaining_replies(runner)] == ["failed"] + ["done"] * MAX_RUNNING


@pytest.mark.parametrize(
    ("error", "expected"), [(HazecastError("No radio."), "No radio."), (KeyError("bug"), "log has the cause")]
)
def test_a_command_that_raises_ends_with_a_failure(error, expected):
    def fail(request):
        raise error

    runner = connected_runner(fail)
    send(runner, 1)
    [reply] = remaining_replies(runner)
    assert reply.outcome == "failed"
    assert expected in reply.error
