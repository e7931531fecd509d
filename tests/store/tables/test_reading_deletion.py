"""Deletes have the form that TimescaleDB's compressed chunks need. The Apache edition cannot compress."""

from contextlib import closing

from sqlalchemy import event

from hazecast.times import EARLIEST, HOUR, Period
from hazecast_store.db.engine import Database
from hazecast_store.tables import reading_deletion, readings
from tests.support.data import deliver
from tests.support.reports import START, quarters

SHOW_LIMIT = "SHOW timescaledb.max_tuples_decompressed_per_dml_transaction"


def test_each_delete_is_bounded_and_lifts_the_limit_for_its_transaction(
    database_url_for, tmp_path, monkeypatch
):
    monkeypatch.setattr(reading_deletion, "ROWS_PER_STEP", 3)
    with closing(Database(database_url_for("timescaledb", tmp_path))) as database:
        deliver(database, quarters(START, *range(10)))
        statements = []
        counts = []
        with database.connect() as connection:
            event.listen(
                connection, "before_cursor_execute", lambda _, __, text, *___: statements.append(text)
            )
            for count in readings.delete_live(connection, 1, Period(EARLIEST, START + 2 * HOUR)):
                counts.append(count)
                assert connection.exec_driver_sql(SHOW_LIMIT).scalar() == "0"
                connection.commit()
                assert connection.exec_driver_sql(SHOW_LIMIT).scalar() == "100000"
            assert readings.count_live(connection) == 2
    assert counts == [3, 3, 2]
    deletes = [text for text in statements if text.startswith("DELETE")]
    assert len(deletes) == 3
    for bound in ("node_key = ", "observed_at >= ", "observed_at < "):
        assert all(bound in text for text in deletes)
