"""Radio commands that arrive over MQTT: which may run, and running them beside the gateway's own work."""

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
    """Runs each command at most once, on a thread of its own, and queues the replies for the uplink."""

    def __init__(self, perform: Callable[[RadioRequest], Iterator[Finding]]) -> None:
        self._perform = perform
        self._free_slots = threading.Semaphore(MAX_RUNNING)
        # The commands that were started and have not expired, so that a repeated message starts nothing.
        self._expiry_by_id: dict[str, datetime] = {}
        self.replies: queue.SimpleQueue[RadioReply] = queue.SimpleQueue()
        # The id of the present MQTT connection, which a command must name.
        self.connection = ""

    def reconnected(self) -> None:
        """Give the connection a new id, so that commands that were meant for the old one are refused."""
        self.connection = secrets.token_hex(8)

    def accept(self, message: IncomingMessage, now: datetime) -> None:
        """Start the command in a message, or reply why it is refused. This does not wait for the command."""
        command = _parse_command(message)
        if command is None:
            return
        self._forget_expired(now)
        if command.id in self._expiry_by_id:
            return
        refusal = self._why_refused(command, now)
        if refusal is None and not self._free_slots.acquire(blocking=False):
            refusal = f"The gateway is running {MAX_RUNNING} commands. Wait for one to end."
        if refusal is not None:
            self.replies.put(RadioReply(id=command.id, index=0, outcome="failed", error=refusal))
            return
        self._expiry_by_id[command.id] = command.expires_at
        log.info("Running the command %s", command.request.kind)
        threading.Thread(target=self._run, args=[command], name="command", daemon=True).start()

    def _forget_expired(self, now: datetime) -> None:
        self._expiry_by_id = {
            command_id: expires_at
            for command_id, expires_at in self._expiry_by_id.items()
            if expires_at >= now
        }

    def _why_refused(self, command: RadioCommand, now: datetime) -> str | None:
        if command.connection != self.connection:
            return "The gateway has reconnected since, so the command was not run. Send it again."
        remaining_s = (command.expires_at - now).total_seconds()
        if not 0 <= remaining_s <= COMMAND_VALID_FOR.total_seconds() + MAX_CLOCK_SKEW_S:
            return "The command had expired by the gateway's clock. Check that clock, and send it again."
        if isinstance(command.request, Setup) and command.request.role != "coordinator":
            return (
                "A gateway's radio must stay the coordinator. Set a node up on a serial port, with --serial."
            )
        return None

    def _run(self, command: RadioCommand) -> None:
        index = 0
        error = None
        try:
            for finding in self._perform(command.request):
                self.replies.put(RadioReply(id=command.id, index=index, finding=finding))
                index += 1
        except HazecastError as failure:
            error = printable(str(failure))
        except Exception:  # A bug in a command must not stop the readings.
            log.exception("The command %s failed", command.request.kind)
            error = "The command failed. The gateway's log has the cause."
        finally:
            self._free_slots.release()
        self.replies.put(
            RadioReply(id=command.id, index=index, outcome="failed" if error else "done", error=error)
        )


def _parse_command(message: IncomingMessage) -> RadioCommand | None:
    # A retained command is an old one, and an empty message only clears a retained one.
    if message.retained or not message.payload:
        return None
    try:
        return RadioCommand.model_validate_json(message.payload)
    except ValidationError as error:
        log.warning("Ignored a message that is no command: %s", printable(describe_invalid(error)))
        return None
