"""MicroPython for a Digi XBee 3 (Zigbee) with a Plantower PMS5003 or PMS7003 on its UART.

It sends the mean of each minute as a `hazecast` payload, and keeps a day of them until the gateway has
each on disk. docs/field-guide.md says how to wire and load it. It has not run on a real radio.

Written for MicroPython 1.12: no f-strings or annotations, and integers that stay within 31 bits.
"""

import struct
import sys
import time

INTERVAL_S = 60
# Eight bytes each, of about 30 kB of heap. When they are full the oldest goes, and the gateway counts it.
KEPT_SAMPLES = 1440
RESEND_AFTER_S = 5
# With the mesh down, it tries no less often than this.
MAX_RESEND_AFTER_S = 60
# The fan needs this long for a steady flow.
WARM_UP_S = 30

_PLANTOWER = b"\x42\x4d\x00\x1c"
_WANTS_ACK = 0x01
_PM25_PM10_BATTERY = 0x2003


def crc16(data):
    crc = 0xFFFF
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ (0x1021 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


def with_crc(content):
    return content + struct.pack(">H", crc16(content))


class Node:
    """All decisions, without hardware. Times are seconds since power-up."""

    def __init__(self):
        # Taken from the sensor's particle counts while it warms up, so it differs at each power-up.
        self._boot = 0
        self._bytes = b""
        self._frames = self._pm25 = self._pm10 = 0
        self._period_ends_s = WARM_UP_S + INTERVAL_S
        self._kept = bytearray(8 * KEPT_SAMPLES)
        # The sequence numbers from the first up to the second are kept.
        self._oldest = self._next = 0
        self._supply_of, self._supply_mv = None, 0
        self._send_at_s = 0
        self._resend_after_s = RESEND_AFTER_S

    def read_sensor(self, data, now_s):
        self._bytes += data
        while True:
            start = self._bytes.find(_PLANTOWER)
            self._bytes = self._bytes[start if start >= 0 else -3 :]
            if start < 0 or len(self._bytes) < 32:
                return
            frame = self._bytes[:32]
            is_sound = sum(frame[:30]) == struct.unpack(">H", frame[30:])[0]
            self._bytes = self._bytes[32 if is_sound else 1 :]
            if is_sound and self._next == 0:
                self._boot = crc16(struct.pack(">H", self._boot) + frame)
            if is_sound and now_s >= WARM_UP_S:
                pm25, pm10 = struct.unpack(">HH", frame[12:16])  # the "atmospheric" values
                self._frames += 1
                self._pm25 += pm25
                self._pm10 += pm10

    def hear(self, payload):
        acknowledgement = with_crc(struct.pack(">2sBHI", b"HZ", 0x81, self._boot, self._oldest))
        if self._oldest < self._next and payload == acknowledgement:
            self._oldest += 1
            self._send_at_s, self._resend_after_s = 0, RESEND_AFTER_S

    def payload_due(self, now_s, supply_mv):
        """The oldest kept sample, if it is time to send it. `supply_mv` is called only then."""
        self._close_period(now_s)
        if self._oldest == self._next or now_s < self._send_at_s:
            return None
        self._send_at_s = now_s + self._resend_after_s
        self._resend_after_s = min(2 * self._resend_after_s, MAX_RESEND_AFTER_S)
        taken_s, pm25, pm10 = struct.unpack_from(">IHH", self._kept, self._oldest % KEPT_SAMPLES * 8)
        # The supply is kept with no sample, so a copy carries the first sending's, or it would not be a copy.
        if self._supply_of != self._oldest:
            self._supply_of, self._supply_mv = self._oldest, supply_mv()
        is_silent = pm25 == 0xFFFF
        counts = ([] if is_silent else [pm25 * 10, pm10 * 10]) + [self._supply_mv]
        mask = _PM25_PM10_BATTERY & ~3 if is_silent else _PM25_PM10_BATTERY
        fields = (b"HZ", 1, _WANTS_ACK, self._boot, self._oldest, INTERVAL_S, now_s - taken_s, mask)
        values = b"".join([struct.pack(">I", count)[1:] for count in counts])
        return with_crc(struct.pack(">2sBBHIHIH", *fields) + values)

    def _close_period(self, now_s):
        if now_s < self._period_ends_s:
            return
        # In tenths. FFFF stands for a sensor that sent nothing: the sample then has only the supply voltage.
        means = [
            min(10 * total // self._frames, 0xFFFE) if self._frames else 0xFFFF
            for total in (self._pm25, self._pm10)
        ]
        middle_s = self._period_ends_s - INTERVAL_S // 2
        struct.pack_into(">IHH", self._kept, self._next % KEPT_SAMPLES * 8, middle_s, means[0], means[1])
        self._next += 1
        self._oldest = max(self._oldest, self._next - KEPT_SAMPLES)
        self._frames = self._pm25 = self._pm10 = 0
        self._period_ends_s += ((now_s - self._period_ends_s) // INTERVAL_S + 1) * INTERVAL_S


def main():
    import micropython
    import xbee

    micropython.kbd_intr(-1)  # or a byte 03 from the sensor would stop the program
    node, now_s, tick_ms = Node(), 0, time.ticks_ms()
    while True:
        # The millisecond counter wraps within days, so whole seconds are moved out of it.
        elapsed_s = time.ticks_diff(time.ticks_ms(), tick_ms) // 1000
        now_s, tick_ms = now_s + elapsed_s, time.ticks_add(tick_ms, 1000 * elapsed_s)
        node.read_sensor(sys.stdin.buffer.read() or b"", now_s)  # on an XBee this does not wait
        packet = xbee.receive()
        if packet:
            node.hear(packet["payload"])
        payload = node.payload_due(now_s, lambda: xbee.atcmd("%V"))
        if payload:
            try:  # noqa: SIM105 (MicroPython has no contextlib)
                xbee.transmit(xbee.ADDR_COORDINATOR, payload)
            except OSError:  # not joined, or no route: the sample is kept
                pass
        time.sleep_ms(50)


if __name__ == "__main__":
    main()
