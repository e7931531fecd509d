"""The Compose file's commands, environment and Mosquitto configuration, as plain processes on loopback."""

import json
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import httpx
import pytest

from hazecast.runtime.mqtt_client import MqttClient
from hazecast.settings.broker_address import BrokerAddress
from hazecast_cli.runtime.embedded_broker import free_port, is_listening
from tests.support.data import listed
from tests.support.processes import eventually, get_json
from tests.support.radio import address_of

ROOT = Path(__file__).parents[2]
PATH = f"{os.environ['PATH']}:/usr/sbin"


@pytest.fixture
def deployment(hazecast, tmp_path):
    """A copy of the files that Compose needs, with its secrets made."""
    folder = tmp_path / "clone"
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    hazecast("secrets", "init", "--folder", folder)
    return folder


@pytest.fixture
def secure_broker(deployment, services, monkeypatch):
    if shutil.which("mosquitto", path=PATH) is None:
        pytest.skip("Mosquitto is not installed")
    monkeypatch.setenv("PATH", PATH)
    port, files = free_port(), deployment / "deploy" / "mosquitto"
    (files / "mosquitto.conf").write_text(
        (files / "mosquitto.conf").read_text().replace("listener 8883", f"listener {port} 127.0.0.1")
    )
    with tempfile.TemporaryDirectory() as run:
        process = services.start_program(
            "broker", "sh", files / "start-mosquitto.sh", files, deployment / "secrets" / "broker", run
        )
        try:
            eventually(lambda: is_listening(port))
            yield port
        finally:
            process.terminate()
            process.wait(30)


def test_the_compose_services_run_together(
    deployment, secure_broker, services, hazecast, database_url_for, tmp_path, monkeypatch
):
    if shutil.which("docker-compose") is None:
        pytest.skip("docker-compose is not installed")
    command = ["docker-compose", "--profile", "*", "config", "--format", "json"]
    declared = json.loads(subprocess.run(command, cwd=deployment, capture_output=True, check=True).stdout)[
        "services"
    ]
    assert all(
        each["healthcheck"] and each["restart"] and re.search(r":\d", each["image"])
        for each in declared.values()
    )
    assert [name for name, each in declared.items() if not each.get("user")] == ["broker"]
    assert {
        name: [port["host_ip"] for port in each["ports"]]
        for name, each in declared.items()
        if "ports" in each
    } == {"api": ["127.0.0.1"], "broker": ["127.0.0.1"]}
    api_port, database_url, running = free_port(), database_url_for("timescaledb", tmp_path), {}
    for name in ("simulator", "forecaster", "ingest", "api"):
        offset, metrics_port = {"forecaster": 1, "simulator": 2}.get(name, 0), free_port()

        def here(text, metrics_port=metrics_port, offset=offset):
            for pattern, local in {
                r"postgresql://.*": database_url,
                r"broker:8883": f"localhost:{secure_broker}",
                r"0.0.0.0:9464": f"127.0.0.1:{metrics_port - offset}",
                r"0\.0\.0\.0": "127.0.0.1",
                r":946\d/": f":{metrics_port}/",
                r"\b8000\b": str(api_port),
                r"^/etc/hazecast": str(deployment / "secrets"),
            }.items():
                text = re.sub(pattern, local, text)
            return text

        for variable in [each for each in os.environ if each.startswith("HAZECAST_")]:
            monkeypatch.delenv(variable)
        for variable, value in (
            declared[name]["environment"]
            | {"HAZECAST_HOME": str(tmp_path / name), "HAZECAST_MODELS": "persistence"}
        ).items():
            monkeypatch.setenv(variable, here(value))
        running[name] = (
            services.start(*map(here, declared[name]["command"])),
            [sys.executable, *map(here, declared[name]["healthcheck"]["test"][2:])],
        )
    hazecast("station", "add", "roof")
    hazecast("node", "place", address_of(0), "roof", "--since", "2020-01-01")
    assert eventually(lambda: get_json(api_port, "/v1/stations/roof/forecast"), 200)["simulated"]
    metrics = ""
    for _, check in running.values():
        eventually(lambda check=check: subprocess.run(check, capture_output=True).returncode == 0)
        metrics += httpx.get(check[-1].replace("readyz", "metrics"), trust_env=False).text
    in_rules = set(re.findall(r"hazecast_\w+", (ROOT / "deploy" / "prometheus-rules.yml").read_text()))
    assert {name for name in in_rules if f" {name} " not in metrics} == set()
    eventually(lambda: listed(hazecast, "gateways"))
    doctor = hazecast("doctor").out
    assert re.search(r"ok +broker .*round trip", doctor), doctor
    for process, _ in running.values():
        process.send_signal(signal.SIGTERM)
    assert [process.wait(60) for process, _ in running.values()] == [0] * 4
    logs = [services.log(name) for name in ("ingest", "forecaster", "api")]
    assert all(json.loads(line)["service"] for log in logs for line in log.splitlines())
    passwords = re.findall(r"=(\w+)", (deployment / ".env").read_text())
    assert [
        each for each in passwords if each in "".join([*logs, services.log("simulate"), doctor, metrics])
    ] == []


def test_secrets_are_private_and_kept(deployment, hazecast):
    before = (deployment / ".env").read_text(), (deployment / "secrets" / "ca.crt").read_text()
    assert "air.example" in hazecast("secrets", "init", "--folder", deployment, "--host", "air.example").out
    issued = Path(hazecast("secrets", "issue", "roof", "--folder", deployment).out.strip())
    assert ((deployment / ".env").read_text(), (issued / "ca.crt").read_text()) == before
    assert "@air.example:8883" in (issued / "hazecast.toml").read_text()
    files = [
        deployment / ".env",
        *(each for each in (deployment / "secrets").rglob("*") if each.is_file() and each.stat().st_size),
    ]
    assert [each.name for each in files if stat.S_IMODE(each.stat().st_mode) != 0o600] == ["ca.crt"]


def test_an_authority_whose_key_is_kept_elsewhere_stays(deployment, hazecast):
    before = (deployment / "secrets" / "ca.crt").read_text()
    (deployment / "secrets" / "ca.key").unlink()
    hazecast("secrets", "init", "--folder", deployment)
    assert (
        "ca.key" in hazecast("secrets", "init", "--folder", deployment, "--host", "new.example", code=1).err
    )
    assert (deployment / "secrets" / "ca.crt").read_text() == before


def test_a_gateway_has_only_its_own_topics_until_it_is_revoked(
    deployment, hazecast, secure_broker, monkeypatch
):
    def broker_of(url):
        return replace(
            BrokerAddress.from_url(url), port=secure_broker, ca_file=deployment / "secrets" / "ca.crt"
        )

    def issue(name):
        folder = Path(hazecast("secrets", "issue", name, "--folder", deployment).out.strip())
        return broker_of(tomllib.loads((folder / "hazecast.toml").read_text())["mqtt_url"])

    password = re.search(r"MQTT_PASSWORD=(\w+)", (deployment / ".env").read_text())[1]
    brokers = {"server": broker_of(f"mqtts://_server:{password}@localhost"), "a": issue("a"), "b": issue("b")}
    topics = [
        f"hazecast/v1/{gateway}/{channel}"
        for gateway in "ab"
        for channel in ("reports", "status", "replies", "receipts", "commands")
    ]
    with ExitStack() as stack:
        links = {name: stack.enter_context(MqttClient(broker, ["#"])) for name, broker in brokers.items()}
        eventually(lambda: all(link.ready for link in links.values()))
        for name, link in links.items():
            for topic in topics:
                link.publish(topic, name)
        time.sleep(2)
        heard = {
            name: {(each.topic[12:], each.payload.decode()) for each in link.receive(0.1)}
            for name, link in links.items()
        }
        assert heard["server"] == {
            (f"{name}/{channel}", name) for name in "ab" for channel in ("reports", "status", "replies")
        }
        assert [heard[name] for name in "ab"] == [
            {(f"{name}/receipts", "server"), (f"{name}/commands", "server")} for name in "ab"
        ]
        hazecast("secrets", "revoke", "a", "--folder", deployment)
        eventually(lambda: "refused the connection" in links["a"].complaint)
        assert links["b"].ready

    def doctor(broker, gateway_id, code, **more):
        url = f"mqtts://{broker.username}:{broker.password}@localhost:{secure_broker}"
        for name, value in {"MQTT_URL": url, "GATEWAY_ID": gateway_id, **more}.items():
            monkeypatch.setenv(f"HAZECAST_{name}", str(value))
        said = hazecast("doctor", code=code).out
        assert broker.password not in said
        return said

    assert "certificate" in doctor(brokers["b"], "b", 1)  # the system's authorities do not vouch for it
    assert "round trip" in doctor(brokers["b"], "b", 0, MQTT_CA_FILE=brokers["b"].ca_file)
    assert "did not deliver" in doctor(brokers["b"], "a", 1)


def test_the_systemd_units_are_sound(tmp_path):
    if shutil.which("systemd-analyze") is None:
        pytest.skip("systemd-analyze is not installed")
    for unit in (ROOT / "deploy" / "systemd").iterdir():
        (tmp_path / unit.name.replace("@", "@api")).write_text(
            unit.read_text().replace("/opt/hazecast/bin", str(Path(sys.executable).parent))
        )
    done = subprocess.run(
        ["systemd-analyze", "verify", *tmp_path.glob("*.service")], capture_output=True, text=True
    )
    assert (done.returncode, "hazecast" in done.stderr) == (0, False), done.stderr


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("DATABASE_URL", "postgresql://me:to@4711@127.0.0.1/air"),
        ("MQTT_URL", "mqtt://localhost:4711/x@127.0.0.1"),
    ],
)
def test_a_password_that_breaks_its_url_is_not_shown(name, url, hazecast, monkeypatch):
    monkeypatch.setenv(f"HAZECAST_{name}", url)
    said = hazecast("station", "list", code=1).err
    assert ("4711" in said, "In a password" in said or "in a password" in said) == (False, True)
