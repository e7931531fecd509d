"""Hazecast as it is installed outside the checkout, from a wheel and from a git URL."""

import json
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from hazecast_cli.runtime.embedded_broker import free_port
from tests.support.processes import eventually, get_json
from tests.support.radio import reporting_nodes, running_coordinator

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None, code=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_base_install_runs_the_radio_side_and_the_full_one_the_demo(
    source, broker, services, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/hazecast"
    pip = sys.executable, "-m", "pip", "--python", python
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", ".", ROOT)
    wanted = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", wanted)
    installed = {
        package["name"].lower()
        for package in json.JSONDecoder().raw_decode(run(*pip, "list", "--format", "json"))[0]
    }
    assert installed.isdisjoint(
        {"numpy", "pandas", "sqlalchemy", "fastapi", "tensorflow-cpu", "cryptography"}
    )
    with running_coordinator(reporting_nodes(1)) as radio:
        assert "pole-0" in run(command, "radio", "scan", "--serial", radio.port)
        gateway = services.start_program("gateway", command, "gateway", "--serial", radio.port)
        eventually(lambda: "Heard node" in services.log("gateway") and "Connected" in services.log("gateway"))
        gateway.terminate()
        assert gateway.wait(30) == 0
    assert "round trip" in run(command, "doctor")
    assert "[forecaster]" in run(command, "demo", code=1)

    # The extras' packages are borrowed from the test's environment, since TensorFlow takes minutes to
    # install.
    # A .pth file adds that folder without running those inside it, so the checkout stays out of reach.
    (next(tmp_path.glob("env/lib/*/site-packages")) / "extras.pth").write_text(sysconfig.get_path("purelib"))
    assert str(tmp_path) in run(python, "-c", "import hazecast_api; print(hazecast_api.__file__)")
    monkeypatch.setenv("HAZECAST_MODELS", "persistence")
    port = free_port()
    demo = services.start_program("demo", command, "demo", "--port", port)
    eventually(lambda: get_json(port, "/v1/forecast"), 240)
    for path in (
        "/",
        "/static/dashboard/main.js",
        "/static/dashboard/components/charts/chart.js",
        "/static/dashboard/locales/zh.json",
        "/static/vendor/preact/hooks.js",
        "/static/vendor/preact/LICENSE",
        "/static/vendor/htm/htm.js",
        "/static/vendor/echarts/echarts.min.js",
        "/v1/report?format=html",
    ):
        httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False, timeout=60).raise_for_status()
    (tmp_path / "a.csv").write_text("code,date,no2\nA,2020-01-13 01:00,5\n")
    assert "openair" in run(command, "import", "a.csv")
    demo.send_signal(signal.SIGINT)
    assert demo.wait(60) == 0
