"""Fixtures that several tests of the whole system use."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from hazecast_cli.runtime.embedded_broker import free_port, is_listening
from hazecast_store.tables import readings
from tests.support.processes import eventually

ROOT = Path(__file__).parents[2]


@pytest.fixture
def count_stored(database):
    """Give a function that counts the readings which have come through a gateway."""

    def count():
        with database.read() as connection:
            return readings.count_live(connection)

    return count


@pytest.fixture
def deployment(hazecast, tmp_path):
    """Give a folder with a copy of the files that Compose needs, and with its secrets made."""
    folder = tmp_path / "clone"
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    hazecast("secrets", "init", "--folder", folder)
    return folder


@pytest.fixture
def secure_broker_port(deployment, services, monkeypatch):
    """Run Mosquitto with the deployment's script, configuration and secrets, and give its port."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    if shutil.which("mosquitto") is None:
        pytest.skip("Mosquitto is not installed")
    port = free_port()
    files = deployment / "deploy" / "mosquitto"
    configuration = files / "mosquitto.conf"
    configuration.write_text(configuration.read_text().replace("listener 8883", f"listener {port} 127.0.0.1"))
    with tempfile.TemporaryDirectory() as run_folder:
        process = services.start_program(
            "broker", "sh", files / "start-mosquitto.sh", files, deployment / "secrets" / "broker", run_folder
        )
        try:
            eventually(lambda: is_listening(port))
            yield port
        finally:
            process.terminate()
            process.wait(30)
