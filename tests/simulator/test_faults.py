import pytest

from hazecast_simulator.faults import ActiveFaults, faults_at


@pytest.mark.parametrize(("elapsed_s", "is_outage"), [(0, False), (45, True), (75, False), (135, True)])
def test_the_router_and_the_cable_fail_for_a_part_of_each_cycle(elapsed_s, is_outage):
    faults = faults_at(["router", "cable"], elapsed_s)
    assert faults == ActiveFaults(router_down=is_outage, cable_pulled=is_outage)


def test_the_battery_is_dead_after_five_minutes():
    assert faults_at(["battery"], 300) == ActiveFaults(battery_v=2.1)
