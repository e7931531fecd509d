import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast_gateway.reports.decode import SampleNumbering
from hazecast_gateway.reports.loss_counters import NodeAccount


@given(st.sets(st.integers(1, 600), min_size=1), st.sampled_from([256, 2**32]))
def test_gaps_are_counted_as_lost(steps, modulus):
    arrived = sorted({*steps, *range(0, 601, 10)})
    account = NodeAccount()
    for number in arrived:
        account = account.after_sequence_number(
            SampleNumbering((modulus - 50 + number) % modulus, modulus, None, "")
        )
    assert account.lost == 601 - len(arrived)


@pytest.mark.parametrize(
    ("times_s", "least_s", "most_s"),
    [
        ([*range(60, 600, 60), 90_000], 55, 60),
        ([300 * n + f for n in range(1, 4) for f in range(5)], 200, 300),
    ],
)
def test_the_usual_gap_is_the_pause_between_bursts_and_not_one_outage(times_s, least_s, most_s):
    account = NodeAccount()
    for at_s in times_s:
        account = account.after_arrival(at_s, is_copy=False)
    assert least_s <= account.gap_s <= most_s
