import pytest
from digi.xbee.devices import ZigBeeDevice

from tests.support.processes import eventually
from tests.support.radio import address_of, reporting_nodes, running_coordinator


@pytest.mark.parametrize("mode", [1, 2])
def test_digis_own_library_opens_the_simulator_and_discovers_its_nodes(mode):
    with running_coordinator(reporting_nodes(4, 600), mode) as radio:
        device = ZigBeeDevice(radio.port, 9600)
        device.open()
        try:
            network = device.get_network()
            network.start_discovery_process()
            eventually(lambda: not network.is_discovery_running())
            discovered = {str(node.get_64bit_addr()): node for node in network.get_devices()}
            assert {address: node.get_node_id() for address, node in discovered.items()} == {
                address_of(n): f"pole-{n}" for n in range(4)
            }
            assert int.from_bytes(discovered[address_of(0)].get_parameter("%V")) == 3300
        finally:
            device.close()
