import os
import socket

import pytest

from hazecast.runtime.systemd import Watchdog


@pytest.mark.parametrize("is_abstract", [False, True])
def test_systemd_is_told_once_however_often_the_loop_turns(monkeypatch, tmp_path, is_abstract):
    name = f"hazecast-test-{os.getpid()}"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}" if is_abstract else name)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}" if is_abstract else name)
        systemd.setblocking(False)
        watchdog = Watchdog()
        watchdog.all_is_well()
        watchdog.all_is_well()
        assert systemd.recv(100) == b"READY=1\nWATCHDOG=1"
        with pytest.raises(BlockingIOError):
            systemd.recv(100)
