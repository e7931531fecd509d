"""Which changes make a radio a safe member of a network, and what they would cost. This does no I/O.

The settings are Digi's secure set-up: an id of the network's own, a central trust centre, a secret link key,
and joining closed.
"""

from typing import NamedTuple

from hazecast.errors import HazecastError
from hazecast.protocol.radio_commands import Setup
from hazecast_gateway.xbee import at_parameters
from hazecast_gateway.xbee.at_parameters import RadioParameters, role_of
from hazecast_gateway.xbee.framing import ESCAPED_MODE

LINK_KEY = "KY"
_LINK_KEY_BYTES = 16
# Changing one of these makes a radio leave its network, or a coordinator form a new one.
_NETWORK_DEFINING = ("ID", "EE", "EO", LINK_KEY, "CE")
# With this EO, the coordinator is the trust centre, and sends the network key encrypted with the link key.
_CENTRAL_TRUST_CENTRE = 2
# AR counts in tens of seconds.
_ROUTE_BROADCAST_EVERY_MINUTE = 6


class _Target(NamedTuple):
    parameter: str
    value: int
    purpose: str


class ParameterChange(NamedTuple):
    """A parameter that is to be set, and why."""

    parameter: str
    # This is None for the link key, which cannot be read.
    before: int | None
    after: int
    purpose: str

    def describe(self) -> str:
        """Return the change as a line for the user, which never shows a key."""
        if self.before is None:
            return f"{self.parameter}: written, and never shown ({self.purpose})"
        return f"{self.parameter}: {self.before:X} -> {self.after:X} ({self.purpose})"

    def __repr__(self) -> str:
        # The default would put the key into logs and tracebacks.
        return self.describe()


def encode_value(parameter: str, value: int) -> bytes:
    """Return a parameter's value as the bytes of an AT command."""
    if parameter == LINK_KEY:
        return value.to_bytes(_LINK_KEY_BYTES)
    return at_parameters.bytes_from_hex(f"{value:X}")


def plan_changes(current: RadioParameters, wanted: Setup) -> list[ParameterChange]:
    """Return the changes that a radio needs, in the order in which they must be written.

    The key comes last, because it alone cannot be put back if a later change is refused.
    """
    _check_possible(current, wanted)
    changes = []
    for parameter, value, purpose in _targets(current, wanted):
        if parameter in current and current[parameter] != value:
            changes.append(ParameterChange(parameter, current[parameter], value, purpose))
    # A key cannot be read back. It is made together with the id, so a radio with our id is taken to have it.
    if wanted.rewrite_key or any(change.parameter in ("ID", "EE") for change in changes):
        # A request that only lists the changes has no key.
        key = int(wanted.key, 16) if wanted.key else 0
        changes.append(ParameterChange(LINK_KEY, before=None, after=key, purpose="the link key"))
    return changes


def stranding_warning(current: RadioParameters, changes: list[ParameterChange]) -> str | None:
    """Say which nodes the changes would cut off from a working network, or return None if none."""
    if current.get("AI") != at_parameters.JOINED:
        return None
    role = role_of(current)
    changed = [change.parameter for change in changes]
    network_defining = ", ".join(parameter for parameter in changed if parameter in _NETWORK_DEFINING)
    if network_defining and role == "coordinator":
        return (
            f"Changing {network_defining} ends the network that this coordinator runs. "
            "Every node on it is stranded until it is set up by hand and joins again."
        )
    if network_defining:
        return (
            f"Changing {network_defining} takes this radio off its network, "
            "and with it any node that it routes for."
        )
    if role == "router" and "SM" in changed:
        return "An end device routes nothing. Nodes that have no other router in range are stranded."
    return None


def _check_possible(current: RadioParameters, wanted: Setup) -> None:
    role = role_of(current)
    if "CE" not in current and role != wanted.role:
        raise HazecastError(
            f"This radio's firmware fixes its role as {role}. Load the {wanted.role} firmware first."
        )
    sends_no_frames = wanted.api_mode in (at_parameters.TRANSPARENT_MODE, at_parameters.MICROPYTHON_MODE)
    if wanted.role == "coordinator" and sends_no_frames:
        raise HazecastError("A gateway needs its coordinator in API mode 1 or 2. Leave out --api-mode.")


def _targets(current: RadioParameters, wanted: Setup) -> list[_Target]:
    security = [
        _Target("ID", int(wanted.pan_id, 16), "this network's own id"),
        _Target("EE", 1, "encryption on"),
        _Target("EO", _CENTRAL_TRUST_CENTRE, "the network key never travels in clear"),
        _Target("NJ", 0, "joining closed"),
    ]
    if wanted.role == "coordinator":
        return security + _coordinator_targets(wanted)
    return security + _node_targets(current, wanted)


def _coordinator_targets(wanted: Setup) -> list[_Target]:
    # A radio that sleeps cannot be a coordinator, so SM is set before CE.
    return [
        _Target("SM", at_parameters.NO_SLEEP, "always awake"),
        _Target("CE", 1, "forms the network"),
        _Target("AR", _ROUTE_BROADCAST_EVERY_MINUTE, "nodes report their routes"),
        _Target("AP", wanted.api_mode or ESCAPED_MODE, "API frames"),
    ]


def _node_targets(current: RadioParameters, wanted: Setup) -> list[_Target]:
    joins = _Target("CE", 0, "joins a network")
    if wanted.role == "end-device":
        # A coordinator cannot sleep, so CE is set before SM. A radio that sleeps keeps its way of sleeping.
        sleep_mode = current.get("SM") or at_parameters.CYCLIC_SLEEP
        targets = [joins, _Target("SM", sleep_mode, "sleeps, and routes nothing")]
    else:
        targets = [_Target("SM", at_parameters.NO_SLEEP, "always awake"), joins]
    targets += [
        _Target("JN", 1, "says so when it joins"),
        _Target("DH", 0, "sends to the coordinator"),
        _Target("DL", 0, "sends to the coordinator"),
    ]
    if wanted.api_mode is not None:
        targets.append(_Target("AP", wanted.api_mode, at_parameters.MODE_NAMES[wanted.api_mode]))
    return targets
