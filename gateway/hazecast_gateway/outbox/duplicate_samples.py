"""Recognizing a copy of a sample, which comes when a radio retries or a node missed its acknowledgement.

Each node has a ring of slots in the file, so copies are recognized across restarts of the gateway too.
"""

import sqlite3

from hazecast_gateway.reports.decode import Arrival
from hazecast_gateway.reports.loss_counters import REMEMBERED_SAMPLES


def remember_if_new(connection: sqlite3.Connection, arrival: Arrival) -> bool:
    """Remember a sample and return True, or return False if it is a copy of one that came before."""
    numbering = arrival.numbering
    if numbering is None:
        return True
    node = arrival.report.node
    slot = numbering.sequence % REMEMBERED_SAMPLES
    observed_at_s = arrival.observed.at.timestamp()
    uptime_s = arrival.observed.uptime_s

    query = "SELECT observed_at_s, uptime_s FROM samples WHERE node = ? AND slot = ? AND fingerprint = ?"
    earlier = connection.execute(query, (node, slot, numbering.fingerprint)).fetchone()
    if earlier is not None:
        earlier_at_s, earlier_uptime_s = earlier
        # The clock may have been set since, or the machine restarted, so either kind of time will do.
        if _is_near(earlier_at_s, observed_at_s, numbering.copies_within_s):
            return False
        if _is_near(earlier_uptime_s, uptime_s, numbering.copies_within_s):
            return False

    connection.execute(
        "REPLACE INTO samples VALUES (?, ?, ?, ?, ?)",
        (node, slot, numbering.fingerprint, observed_at_s, uptime_s),
    )
    return True


def _is_near(earlier_s: float | None, later_s: float, within_s: float) -> bool:
    # A sample that was stored in format 1 has no uptime.
    return earlier_s is not None and abs(later_s - earlier_s) <= within_s
