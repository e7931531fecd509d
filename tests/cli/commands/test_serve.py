"""The commands that run services."""

import pytest

from hazecast_cli.runtime.embedded_broker import free_port


@pytest.mark.parametrize("command", ["gateway", "up"])
def test_a_wrong_serial_port(services, tmp_path, command):
    more = ["--port", free_port()] if command == "up" else []
    assert services.start(command, "--serial", tmp_path / "ttyUSB9", *more).wait(60) == 1
    [line] = services.log(command).splitlines()
    assert line.startswith(f"Error: Cannot open the serial port {tmp_path}/ttyUSB9: no such file")
