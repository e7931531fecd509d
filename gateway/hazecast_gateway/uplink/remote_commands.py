"""Commands that arrive over MQTT: which may run, and running them beside the gateway's own work."""

import logging
import queue
import secrets
import threading
from collections.abc import Callable, Iterator
from datetime import datetime

from pydantic import ValidationError

from hazecast.errors import HazecastError, describe_invalid
from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.identifiers import printable
from hazecast.protocol.radio_commands import (
    COMMAND_VALID_FOR,
    Finding,
    RadioCommand,
    RadioReply,
    RadioRequest,
    Setup,
)
from hazecast.runtime.mqtt_inbox import IncomingMessage

log = logging.getLogger(__name__)

MAX_RUNNING = 8


class RemoteCommandRunner:
    def __init__(self, perform: Callable[[RadioRequest], Iterator[Finding]]) -> None:
        self._perform = perform
        self._slots = threading.Semaphore(MAX_RUNNING)
        self._expiry_by_id: dict[str, datetime] = {}
        self.replies: queue.SimpleQueue[RadioReply] = queue.SimpleQueue()
        self.connection = ""

    def reconnected(self) -> None:
        self.connection = secrets.token_hex(8)

    def take(self, message: IncomingMessage, now: datetime) -> None:
        if message.retained or not message.payload:
            return
        try:
            command = RadioCommand.model_validate_json(message.payload)
        except ValidationError as error:
            log.warning("Ignored a message that is no command: %s", printable(describe_invalid(error)))
            return
        self._expiry_by_id = {name: end for name, end in self._expiry_by_id.items() if end >= now}
        if command.id in self._expiry_by_id:
            return
        if refusal := self._refusal(command, now):
            self.replies.put(RadioReply(id=command.id, index=0, outcome="failed", error=refusal))
            return
        self._expiry_by_id[command.id] = command.expires_at
        log.info("Running the command %s", command.request.kind)
        threading.Thread(target=self._run, args=[command], name="command", daemon=True).start()

    def _refusal(self, command: RadioCommand, now: datetime) -> str | None:
        left_s = (command.expires_at - now).total_seconds()
        if command.connection != self.connection:
            return "The gateway has reconnected since, so the command was not run. Send it again."
        if not 0 <= left_s <= COMMAND_VALID_FOR.total_seconds() + MAX_CLOCK_SKEW_S:
            return "The command had expired by the gateway's clock. Check that clock, and send it again."
        if isinstance(command.request, Setup) and command.request.role != "coordinator":
            return (
                "A gateway's radio must stay the coordinator. Set a node up on a serial port, with --serial."
            )
        if not self._slots.acquire(blocking=False):
            return f"The gateway is running {MAX_RUNNING} commands. Wait for one to end."
        return None

    def _run(self, command: RadioCommand) -> None:
        index, error = 0, None
        try:
            for finding in self._perform(command.request):
                self.replies.put(RadioReply(id=command.id, index=index, finding=finding))
                index += 1
        except HazecastError as failure:
            error = printable(str(failure))
        except Exception:  # a fault in a command must not stop the readings
            log.exception("The command %s failed", command.request.kind)
            error = "The command failed. The gateway's log has the cause."
        finally:
            self._slots.release()
        self.replies.put(
            RadioReply(id=command.id, index=index, outcome="failed" if error else "done", error=error)
        )
