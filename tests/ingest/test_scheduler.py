"""A job keeps its interval, and no fault in it stops the service."""

from hazecast.times import utc_now
from hazecast_ingest.scheduler import Job
from hazecast_store.db.engine import StoreUnavailableError


def count_runs_in_three_turns(*, every_s, error=None):
    runs = []

    def work(now):
        runs.append(now)
        if error:
            raise error

    job = Job(work, every_s=every_s)
    for _ in range(3):
        job.run_if_due(utc_now)
    return len(runs)


def test_a_job_runs_at_once_and_then_at_its_interval():
    assert count_runs_in_three_turns(every_s=3600) == 1
    assert count_runs_in_three_turns(every_s=0) == 3


def test_a_job_that_fails_is_logged_and_waits(caplog):
    assert count_runs_in_three_turns(every_s=0, error=ValueError("a bug")) == 1
    assert "tried again in 60 seconds" in caplog.text


def test_a_job_stays_due_while_the_database_is_away():
    assert count_runs_in_three_turns(every_s=3600, error=StoreUnavailableError("away")) == 3
