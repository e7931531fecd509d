"""Asking the radios how they are. It only reads, and the gateway works on if they never answer."""

import logging
import threading
import time
from contextlib import suppress

from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS
from hazecast_gateway.outbox.queue import Outbox
from hazecast_gateway.xbee.api_mode import AtError, Radio
from hazecast_gateway.xbee.at_parameters import join_state

log = logging.getLogger(__name__)

# After this long without a frame, the radio is asked whether it is there.
QUIET_S = 20.0
# One question at a time, so that they take little of the air.
ASK_EVERY_S = 2.0
SIGNAL_EVERY_S = 1800.0


class RadioMonitor:
    def __init__(self, radio: Radio, outbox: Outbox) -> None:
        self._radio, self._outbox = radio, outbox
        self._received: dict[str, int] = {node: each.received for node, each in outbox.accounts.items()}
        self._signal_due_s: dict[str, float] = {}
        self.radio_answers: bool | None = None
        self.radio_fault: str | None = None

    def run(self, stop: threading.Event) -> None:
        asked_s = -QUIET_S
        while not stop.wait(ASK_EVERY_S):
            now_s = time.monotonic()
            if now_s - asked_s >= QUIET_S and (
                not self.radio_answers or self.radio_fault or now_s - self._radio.last_frame_s >= QUIET_S
            ):
                asked_s = now_s
                self._ask_radio(stop)
            elif self.radio_answers:
                self._ask_signal(now_s)

    def _ask_radio(self, stop: threading.Event) -> None:
        try:
            self._note_join_state(int.from_bytes(self._radio.at("AI")))
        except AtError as error:
            if error.status is None:
                if self.radio_answers is not False and self._radio.port.is_open and not stop.is_set():
                    log.error("%s", error)
                self.radio_answers, self.radio_fault = False, None
                return
        if self.radio_answers is False:
            log.info("The radio answers again")
        if not self.radio_answers:
            with suppress(AtError):
                self._radio.send_at("ND")  # for names and roles, which reports do not carry
        self.radio_answers = True

    def _note_join_state(self, state: int) -> None:
        fault = (
            f"The radio runs no network: {join_state(state)}. Run `hazecast radio probe`." if state else None
        )
        if fault and fault != self.radio_fault:
            log.error("%s", fault)
        self.radio_fault = fault

    def _ask_signal(self, now_s: float) -> None:
        """Of a node that has just reported, as one that sleeps may still be awake.

        The mesh notes the answer.
        """
        before, self._received = (
            self._received,
            {node: each.received for node, each in self._outbox.accounts.items()},
        )
        for node, count in self._received.items():
            if (
                count != before.get(node)
                and node != UNKNOWN_ADDRESS
                and now_s >= self._signal_due_s.get(node, 0)
            ):
                self._signal_due_s[node] = now_s + SIGNAL_EVERY_S
                with suppress(AtError):
                    self._radio.send_at("DB", address=node)
                return
