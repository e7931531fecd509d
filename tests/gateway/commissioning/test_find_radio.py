import json

import pytest

from hazecast_gateway.commissioning import find_radio
from tests.support.radio import reporting_nodes, running_coordinator


@pytest.mark.parametrize(("mode", "baud"), [(1, 9600), (2, 115_200), (0, 9600)])
def test_probe_finds_the_port_the_speed_and_the_mode(hazecast, monkeypatch, mode, baud):
    with running_coordinator(reporting_nodes(1), mode, baud=baud) as radio:
        monkeypatch.setattr(find_radio, "usb_ports", lambda: [radio.port])
        result = hazecast("radio", "probe", "--json")
    [radio_finding, *advice] = map(json.loads, result.out.splitlines())
    assert [radio_finding["data"][name] for name in ("port", "baud", "api_mode")] == [radio.port, baud, mode]
    assert any("radio setup" in finding["text"] for finding in advice) == (mode != 2)
    assert ("baud = 115200" in result.err) == (baud != 9600)


def test_probe_without_a_radio_says_what_to_check(hazecast, monkeypatch):
    monkeypatch.setattr(find_radio, "usb_ports", list)
    assert "Plug the radio in" in hazecast("radio", "probe", code=1).err
    monkeypatch.setattr(find_radio, "BAUD_RATES", ())
    with running_coordinator([], baud=1200) as radio:
        assert "No radio answers" in hazecast("radio", "probe", "--serial", radio.port, code=1).err
