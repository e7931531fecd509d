import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from hazecast.health.gateway_fault import GatewayFault
from hazecast_cli.output import print_rows
from hazecast_cli.terminal import guard_streams

# This would retitle a terminal's window, clear its screen, and overwrite the line.
HOSTILE = "a\x1b]0;title\x07\x9b2J\rb"
ESCAPED = r"a\u001b]0;title\u0007\u009b2J\u000db"


def on_a_terminal(*arguments, folder):
    """Run the command with a pseudo-terminal as its output, and return all that it was sent."""
    screen, device = pty.openpty()
    command = [sys.executable, "-m", "hazecast_cli", *arguments]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen(command, stdout=device, stderr=device, cwd=folder, env=environment):
        os.close(device)
        shown = b""
        # Linux signals the end with an error.
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


@pytest.mark.parametrize("command", ["import", "audit"], ids=["beside progress bars", "in an error of usage"])
def test_a_file_name_stays_text_while_the_displays_still_work(command, tmp_path):
    (tmp_path / f"{HOSTILE}.csv").write_text("nothing,useful\n")
    shown = on_a_terminal(command, f"{HOSTILE}.csv", folder=tmp_path)
    assert "]0;title" in shown
    assert [control for control in ("\x1b]", "\x07", "\x9b", "\rb") if control in shown] == []
    assert "\x1b[" in shown
    assert r"\u001b[" not in shown


def test_tables_and_plain_prints_are_escaped_and_json_keeps_its_meaning(capsys):
    guard_streams()
    print(HOSTILE, "东四\tend")
    assert capsys.readouterr().out == f"{ESCAPED} 东四\tend\n"
    print_rows([{"fault": HOSTILE}], as_json=False, if_empty="")
    assert ESCAPED in capsys.readouterr().out
    print_rows([{"fault": HOSTILE}], as_json=True, if_empty="")
    printed = capsys.readouterr().out
    assert "\x9b" not in printed
    assert json.loads(printed) == [{"fault": HOSTILE}]


def test_a_gateways_account_of_a_fault_is_one_line():
    assert GatewayFault(kind="radio", detail=f"{HOSTILE}\nok").describe() == rf"{ESCAPED}\u000aok"


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_log_record_is_one_line_without_control_characters(log_format):
    program = (
        "import logging, sys; from hazecast.runtime.logging import configure_logging;"
        "configure_logging('api', sys.argv[1]); logging.error('%s', sys.argv[2])"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, log_format, f"{HOSTILE}\nforged"], capture_output=True
    )
    line = done.stderr.decode().removesuffix("\n")
    assert line.isprintable()
    assert "forged" in line
