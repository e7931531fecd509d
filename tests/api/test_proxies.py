import sys
from ipaddress import IPv4Address

import httpx
import pytest

from hazecast.settings.definitions import Settings
from hazecast_api.proxies import trusted_proxies
from hazecast_cli.runtime.embedded_broker import free_port
from tests.support.processes import eventually, get_json

LOOPBACK = ["127.0.0.1", "::1"]


def route(destination, gateway, mask):
    destination, gateway, mask = (
        f"{int.from_bytes(IPv4Address(address).packed, sys.byteorder):08X}"
        for address in (destination, gateway, mask)
    )
    return f"eth0\t{destination}\t{gateway}\t0001\t0\t0\t0\t{mask}\t0\t0\t0\n"


@pytest.mark.parametrize(
    ("published_on", "expected"),
    [
        ("127.0.0.1", [*LOOPBACK, "172.18.0.0/16"]),
        ("[::1]", [*LOOPBACK, "172.18.0.0/16"]),
        ("0.0.0.0", LOOPBACK),
        ("192.168.1.5", LOOPBACK),
        (None, LOOPBACK),
    ],
)
def test_a_containers_network_is_believed_only_if_no_outsider_can_come_by_it(
    published_on, expected, tmp_path
):
    table = tmp_path / "route"
    table.write_text(
        "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n"
        + route("0.0.0.0", "172.18.0.1", "0.0.0.0")
        + route("10.0.0.0", "172.18.0.1", "255.0.0.0")
        + route("172.18.0.0", "0.0.0.0", "255.255.0.0")
    )
    assert trusted_proxies(Settings(api_published_on=published_on), table) == expected


def test_only_a_trusted_proxy_can_say_who_the_client_is(services, monkeypatch):
    proxy, stranger = "127.0.0.9", "127.0.0.20"
    monkeypatch.setenv("HAZECAST_TRUSTED_PROXIES", "127.0.0.8/30")
    monkeypatch.setenv("HAZECAST_REQUESTS_PER_MINUTE", "1")
    port = free_port()
    services.start("api", "--port", port)
    eventually(lambda: get_json(port, "/readyz"))

    def feed(peer, forwarded_for):
        headers = {"X-Forwarded-For": forwarded_for, "X-Forwarded-Proto": "https", "Host": "air.example"}
        with httpx.Client(transport=httpx.HTTPTransport(local_address=peer), trust_env=False) as client:
            return client.get(f"http://127.0.0.1:{port}/v1/warnings/feed", headers=headers, timeout=30)

    assert 'href="https://air.example/v1/warnings/feed"' in feed(proxy, "192.0.2.1").text
    assert feed(proxy, "192.0.2.2").status_code == 200
    # The proxy adds the real address after whatever the client has sent.
    assert feed(proxy, "192.0.2.3, 192.0.2.1").status_code == 429

    assert 'href="http://air.example/' in feed(stranger, "192.0.2.4").text
    assert feed(stranger, "192.0.2.5").status_code == 429
