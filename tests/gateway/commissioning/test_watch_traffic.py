from hazecast.payloads.spec import PayloadSpec
from hazecast.payloads.xbee_io import PIN_CLUSTER
from hazecast_gateway.commissioning.watch_traffic import payload_findings
from hazecast_gateway.reports.reassembly import WholePayload
from hazecast_gateway.xbee.events import Packet
from tests.support.data import NODE
from tests.support.radio import stamp


def shown(data, cluster=None, spec=None):
    payload = WholePayload(Packet(NODE, 1, data, cluster), stamp())
    return [finding.text for finding in payload_findings(payload, spec)]


def test_each_sample_of_a_payload_is_shown_with_its_format_and_units():
    assert shown(b"pm25=4\npm25=5\n", spec=PayloadSpec(format="text")) == [
        f"{NODE} text: pm25 4 µg/m³",
        f"{NODE} text: pm25 5 µg/m³",
    ]


def test_an_undecoded_payload_is_shown_as_its_bytes_or_its_pin_levels():
    [text] = shown(b"412\x1b")
    assert text.startswith(f"{NODE} undecoded '412\\x1b': its format is not set")
    [pins] = shown(bytes.fromhex("01 0000 02 0225"), PIN_CLUSTER)
    assert "{'AD1': 549}" in pins
