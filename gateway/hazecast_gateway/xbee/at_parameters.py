"""What a radio's parameters mean, and which changes make it a safe member of a network. No I/O."""

from collections.abc import Mapping
from typing import NamedTuple

from hazecast.errors import HazecastError
from hazecast.protocol.field_types import RadioRole
from hazecast.protocol.radio_commands import Setup

# Parameters that a radio lacks are left out.
Parameters = Mapping[str, int]

READ = (
    "SH",
    "SL",
    "VR",
    "AP",
    "AO",
    "AI",
    "CE",
    "SM",
    "ID",
    "EE",
    "EO",
    "NJ",
    "JN",
    "AR",
    "DH",
    "DL",
    "CH",
    "%V",
)
# Setting one of these can take a radio off its network, or away from its host.
CUTS_OFF = ("ID", "EE", "EO", "CE", "SC", "ZS", "SM", "AP", "BD", "NB", "SB", "CB")
# The same, without a value.
RESETS = ("NR", "RE", "DA")
_JOIN_STATES = {
    0x00: "on a network",
    0x21: "no network was found; set up the coordinator first",
    0x22: "no network with its id was found; check that both radios were set up from one network file",
    0x23: "joining is closed; run `hazecast radio join` at the coordinator",
    0x2A: "it could not start a network",
    0xAD: "it received no key; run `hazecast radio setup` on it",
    0xAF: "its key is wrong; run `hazecast radio setup --rewrite-key` on it",
    0xFF: "searching for a network",
}
MODES = {0: "transparent mode", 1: "API mode 1", 2: "API mode 2", 4: "MicroPython mode"}
_REFORMS = ("ID", "EE", "EO", "KY", "CE")
_CYCLIC_SLEEP = 4


class Change(NamedTuple):
    command: str
    # None for a key, which cannot be read.
    before: int | None
    after: int
    purpose: str

    @property
    def value(self) -> bytes:
        return self.after.to_bytes(16 if self.command == "KY" else max((self.after.bit_length() + 7) // 8, 1))

    def __repr__(self) -> str:
        values = "written, and never shown" if self.before is None else f"{self.before:X} -> {self.after:X}"
        return f"{self.command}: {values} ({self.purpose})"


def join_state(code: int) -> str:
    """What a value of AI means."""
    return _JOIN_STATES.get(code, f"join state {code:02X}")


def role_of(now: Parameters) -> RadioRole:
    # Series 2 has no CE. There the second digit of the firmware's number gives the role.
    if now["CE"] if "CE" in now else now.get("VR", 0) >> 8 in (0x20, 0x21):
        return "coordinator"
    return "end-device" if now.get("SM") else "router"


def planned_changes(now: Parameters, wanted: Setup) -> list[Change]:
    """Digi's secure set-up: an own id, a central trust centre, a secret link key, and joining closed."""
    is_coordinator, sleeps = wanted.role == "coordinator", wanted.role == "end-device"
    if "CE" not in now and role_of(now) != wanted.role:
        raise HazecastError(
            f"This radio's firmware fixes its role as {role_of(now)}. Load the {wanted.role} firmware first."
        )
    if is_coordinator and wanted.api_mode in (0, 4):
        raise HazecastError("A gateway needs its coordinator in API mode 1 or 2. Leave out --api-mode.")
    targets = [
        ("ID", int(wanted.pan_id, 16), "this network's own id"),
        ("EE", 1, "encryption on"),
        ("EO", 2, "the network key never travels in clear"),
        ("NJ", 0, "joining closed"),
        # A sleeping radio cannot be a coordinator, so SM goes to 0 before CE goes to 1, and the other way
        # round.
        *([] if sleeps else [("SM", 0, "always awake")]),
        ("CE", int(is_coordinator), "forms the network" if is_coordinator else "joins a network"),
        *([("SM", now.get("SM") or _CYCLIC_SLEEP, "sleeps, and routes nothing")] if sleeps else []),
    ]
    if is_coordinator:
        targets += [("AR", 6, "nodes report their routes"), ("AP", wanted.api_mode or 2, "API frames")]
    else:
        targets += [
            ("JN", 1, "says so when it joins"),
            *((name, 0, "sends to the coordinator") for name in ("DH", "DL")),
        ]
        targets += [] if wanted.api_mode is None else [("AP", wanted.api_mode, MODES[wanted.api_mode])]
    changes = [
        Change(name, now[name], value, why) for name, value, why in targets if now.get(name, value) != value
    ]
    # A key cannot be read back. It is made together with the id, so a radio with our id is taken to have it.
    if wanted.rewrite_key or any(change.command in ("ID", "EE") for change in changes):
        changes.append(Change("KY", None, int(wanted.key or "0", 16), "the link key"))
    return changes


def stranding(now: Parameters, changes: list[Change]) -> str | None:
    """What the changes would cost a working network."""
    reforming = ", ".join(change.command for change in changes if change.command in _REFORMS)
    if now.get("AI") != 0:
        return None
    if not reforming:
        if role_of(now) == "router" and any(change.command == "SM" for change in changes):
            return "An end device routes nothing. Nodes that have no other router in range are stranded."
        return None
    if role_of(now) == "coordinator":
        return (
            f"Changing {reforming} ends the network that this coordinator runs. Every node on it is stranded "
            "until it is set up by hand and joins again."
        )
    return f"Changing {reforming} takes this radio off its network, and with it any node that it routes for."
