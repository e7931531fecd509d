"""Which peers are believed when their X-Forwarded headers give a client's address and scheme."""

import sys
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path

from hazecast.settings.definitions import Settings

_LOOPBACK = ("127.0.0.1", "::1")
_ROUTE_TABLE = Path("/proc/net/route")


def trusted_proxies(settings: Settings, route_table: Path = _ROUTE_TABLE) -> list[str]:
    """Return the addresses and networks of the proxies: this machine, and those that the settings name.

    In a container, the host's proxy does not come from loopback but from the container's own network. That
    network is believed only if the port is published on the host's loopback. Otherwise Docker may pass on
    anybody's connection under the same address.
    """
    proxies = [*_LOOPBACK, *map(str, settings.trusted_proxies)]
    if settings.api_published_on is not None and settings.api_published_on.is_loopback:
        proxies += map(str, _attached_networks(route_table))
    return proxies


def _attached_networks(route_table: Path) -> list[IPv4Network]:
    """Return the private networks that Linux reaches without a router."""
    if not route_table.exists():
        return []
    heading, *lines = route_table.read_text().splitlines()
    networks = []
    for line in lines:
        route = dict(zip(heading.split(), line.split(), strict=False))
        network = IPv4Network(f"{_address(route['Destination'])}/{_address(route['Mask'])}")
        is_default_route = network.prefixlen == 0
        if _address(route["Gateway"]).is_unspecified and network.is_private and not is_default_route:
            networks.append(network)
    return networks


def _address(hex_digits: str) -> IPv4Address:
    """Read an address of the route table, which prints its four bytes as one number of this machine."""
    return IPv4Address(int(hex_digits, 16).to_bytes(4, sys.byteorder))
