"""The parameters of one simulated XBee 3, and how it answers AT commands. No I/O."""

from collections.abc import Mapping

OK, UNKNOWN_COMMAND, BAD_VALUE = 0, 2, 3

# Each with its size in bytes, its factory value and its highest value (Digi user guide 90001539).
_SETTABLE = {
    "AP": (1, 0, 4),
    "AO": (1, 0, 0x0F),
    "AR": (1, 0xFF, 0xFF),
    "BD": (4, 3, 0x0A),
    "CE": (1, 0, 1),
    "DH": (4, 0, 2**32 - 1),
    "DL": (4, 0, 2**32 - 1),
    "EE": (1, 0, 1),
    "EO": (1, 2, 0xFF),
    "ID": (8, 0, 2**64 - 1),
    "JN": (1, 0, 1),
    "KY": (16, 0, 2**128 - 1),
    "NJ": (1, 0xFE, 0xFF),
    "NO": (1, 0, 7),
    "NT": (2, 0x3C, 0xFF),
    "PS": (1, 0, 1),
    "SC": (2, 0x7FFF, 0xFFFF),
    "SM": (1, 0, 6),
    "SN": (2, 1, 0xFFFF),
    "SP": (2, 0x20, 0xAF0),
}
_MAX_NAME_BYTES = 20


class Device:
    def __init__(self, address: str, network_address: int, name: str = " ", **values: int) -> None:
        self.address, self.network_address = bytes.fromhex(address), network_address
        self.name = name.encode()[:_MAX_NAME_BYTES]
        self.values = {command: factory for command, (_, factory, _) in _SETTABLE.items()} | values
        self.saved = dict(self.values)
        self._queued: dict[str, int] = {}

    @property
    def role(self) -> int:
        """As in a discovery record."""
        return 0 if self.values["CE"] else 2 if self.values["SM"] else 1

    @property
    def network(self) -> tuple[int, ...]:
        """What two radios must share to be on one network."""
        return self.values["ID"], self.values["EE"], self.values["KY"]

    def command(
        self, command: str, value: bytes, live: Mapping[str, bytes], *, apply: bool
    ) -> tuple[int, bytes]:
        """The status and the value. `live` has what the radio measures, such as DB."""
        fixed = {"SH": self.address[:4], "SL": self.address[4:], "MY": self.network_address.to_bytes(2)}
        readable = {"HV": b"\x42\x4b", "VR": b"\x10\x14", "CH": b"\x0f", "NP": b"\x00\xff", **fixed, **live}
        answer = b""
        if command in _SETTABLE:
            size, _, highest = _SETTABLE[command]
            if int.from_bytes(value) > highest:
                return BAD_VALUE, b""
            if value:
                self._queued[command] = int.from_bytes(value)
            elif command != "KY":
                answer = (self.values | self._queued)[command].to_bytes(size)
        elif command == "NI":
            if len(value) > _MAX_NAME_BYTES:
                return BAD_VALUE, b""
            self.name, answer = value or self.name, b"" if value else self.name
        elif command == "WR":
            self.saved = self.values | self._queued
        elif command in readable and not value:
            answer = readable[command]
        elif command not in ("AC", "CN", "CB"):
            return BAD_VALUE if command in readable else UNKNOWN_COMMAND, b""
        if apply or command in ("AC", "CN"):
            self.values, self._queued = self.values | self._queued, {}
        return OK, answer
