import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hazecast.errors import HazecastError
from tests.support.radio import arrival, stamp, waiting


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_outbox_of_each_format_opens_whole(reopened, tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as old:
        old.executescript((Path(__file__).parents[2] / "formats" / f"outbox-{version}.sql").read_text())
    with reopened() as outbox:
        outbox.put([arrival(2), arrival(3)], stamp())
        assert [report["sequence"] for report in waiting(outbox)] == [3, 2, 1]
        outbox.remove([report["id"] for report in waiting(outbox)])
        assert outbox.waiting == 0


def test_a_newer_format_is_refused(reopened, tmp_path):
    with closing(sqlite3.connect(tmp_path / "outbox.db")) as newer:
        newer.execute("PRAGMA user_version = 99")
    with pytest.raises(HazecastError, match="Upgrade"):
        reopened()
