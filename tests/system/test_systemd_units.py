"""The systemd units in deploy/, as systemd's own checker sees them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

UNITS = Path(__file__).parents[2] / "deploy" / "systemd"


def test_the_units_are_sound(tmp_path):
    if shutil.which("systemd-analyze") is None:
        pytest.skip("systemd-analyze is not installed")
    # The checker needs an instance of the template unit, and programs that exist.
    programs = str(Path(sys.executable).parent)
    for unit in UNITS.iterdir():
        instance = tmp_path / unit.name.replace("@", "@api")
        instance.write_text(unit.read_text().replace("/opt/hazecast/bin", programs))

    command = ["systemd-analyze", "verify", *tmp_path.glob("*.service")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "hazecast" not in result.stderr
