"""MicroPython for a Digi XBee 3 (Zigbee) with a Plantower PMS5003 or PMS7003 on its UART.

It sends the mean of each minute as a `hazecast` payload, and keeps a day of them until the gateway has
each on disk. docs/field-guide.md says how to wire and load it. It has not run on a real radio.

Written for MicroPython 1.12: no f-strings or annotations, and integers that stay within 31 bits.
"""

# The radio has about 30 kB of heap, and every name, constant and function takes some of it. Comments take
# none, so this file explains its numbers in comments where other code would name them.

import struct
import sys
import time

INTERVAL_S = 60
# A kept sample has eight bytes. When the ring is full the oldest goes, and the gateway counts it as lost.
KEPT_SAMPLES = 1440
# The wait before a sample is sent again doubles each time, up to the maximum.
RESEND_AFTER_S = 5
MAX_RESEND_AFTER_S = 60
# The fan needs this long for a steady flow.
WARM_UP_S = 30

# The first four of the 32 bytes of a Plantower frame.
_PLANTOWER = b"\x42\x4d\x00\x1c"
# The payload's flag that asks for an acknowledgement.
_WANTS_ACK = 0x01
# The payload's mask. Bits 0 and 1 stand for PM2.5 and PM10, and bit 13 for the battery.
_PM25_PM10_BATTERY = 0x2003


def crc16(data):
    # Return the CRC-16/CCITT-FALSE of some bytes.
    crc = 0xFFFF
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ (0x1021 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


def with_crc(content):
    # Append the CRC with which a payload and an acknowledgement end.
    return content + struct.pack(">H", crc16(content))


class Node:
    """All decisions, without hardware. Times are seconds since power-up."""

    def __init__(self):
        # The boot number is made from the sensor's first frames, so it differs at each power-up.
        self._boot = 0
        # The bytes from the sensor that do not make a whole frame yet.
        self._bytes = b""
        # The number of frames in the present minute, and the sums of their values.
        self._frames = self._pm25 = self._pm10 = 0
        self._period_ends_s = WARM_UP_S + INTERVAL_S
        # A ring of samples. Each is its time in four bytes, then PM2.5 and PM10 in tenths in two bytes each.
        self._kept = bytearray(8 * KEPT_SAMPLES)
        # The ring holds the sequence numbers from `_oldest` up to, but not including, `_next`.
        self._oldest = self._next = 0
        # The sequence number for which the supply voltage was last measured, and that voltage.
        self._supply_of = None
        self._supply_mv = 0
        self._send_at_s = 0
        self._resend_after_s = RESEND_AFTER_S

    def read_sensor(self, data, now_s):
        # Take bytes from the sensor, and add each intact frame in them to the present minute.
        self._bytes += data
        while True:
            start = self._bytes.find(_PLANTOWER)
            # Without a header, only the last three bytes are kept, since they may be the start of one.
            self._bytes = self._bytes[start if start >= 0 else -3 :]
            if start < 0 or len(self._bytes) < 32:
                return
            frame = self._bytes[:32]
            # A frame ends with the sum of its other bytes.
            is_sound = sum(frame[:30]) == struct.unpack(">H", frame[30:])[0]
            # A damaged frame costs only its first byte, because a real one may begin inside it.
            self._bytes = self._bytes[32 if is_sound else 1 :]
            if is_sound and self._next == 0:
                self._boot = crc16(struct.pack(">H", self._boot) + frame)
            if is_sound and now_s >= WARM_UP_S:
                # These are the "atmospheric" values, which the maker means for outdoor air.
                pm25, pm10 = struct.unpack(">HH", frame[12:16])
                self._frames += 1
                self._pm25 += pm25
                self._pm10 += pm10

    def hear(self, payload):
        # Release the oldest sample if this is its acknowledgement: "HZ", 81, boot and sequence number.
        acknowledgement = with_crc(struct.pack(">2sBHI", b"HZ", 0x81, self._boot, self._oldest))
        if self._oldest < self._next and payload == acknowledgement:
            self._oldest += 1
            self._send_at_s = 0
            self._resend_after_s = RESEND_AFTER_S

    def payload_due(self, now_s, supply_mv):
        """The oldest kept sample, if it is time to send it. `supply_mv` is called only then."""
        self._close_period(now_s)
        if self._oldest == self._next or now_s < self._send_at_s:
            return None
        self._send_at_s = now_s + self._resend_after_s
        self._resend_after_s = min(2 * self._resend_after_s, MAX_RESEND_AFTER_S)
        taken_s, pm25, pm10 = struct.unpack_from(">IHH", self._kept, self._oldest % KEPT_SAMPLES * 8)
        # The voltage is not kept in the ring. It is measured at a sample's first sending and repeated after
        # that, because the gateway recognizes a copy by its equal values.
        if self._supply_of != self._oldest:
            self._supply_of = self._oldest
            self._supply_mv = supply_mv()
        # The payload counts PM in hundredths. If the sensor was silent, PM and its bits are left out.
        is_silent = pm25 == 0xFFFF
        counts = ([] if is_silent else [pm25 * 10, pm10 * 10]) + [self._supply_mv]
        mask = _PM25_PM10_BATTERY & ~3 if is_silent else _PM25_PM10_BATTERY
        # The header has the magic, version, flags, boot and sequence number, interval, age and mask.
        fields = (b"HZ", 1, _WANTS_ACK, self._boot, self._oldest, INTERVAL_S, now_s - taken_s, mask)
        # Each value takes three bytes, so the first of four is dropped.
        values = b"".join([struct.pack(">I", count)[1:] for count in counts])
        return with_crc(struct.pack(">2sBBHIHIH", *fields) + values)

    def _close_period(self, now_s):
        # If the minute is over, put its means into the ring and begin the next one.
        if now_s < self._period_ends_s:
            return
        # The means are in tenths. FFFF stands for a sensor that sent nothing.
        means = [
            min(10 * total // self._frames, 0xFFFE) if self._frames else 0xFFFF
            for total in (self._pm25, self._pm10)
        ]
        middle_s = self._period_ends_s - INTERVAL_S // 2
        struct.pack_into(">IHH", self._kept, self._next % KEPT_SAMPLES * 8, middle_s, means[0], means[1])
        self._next += 1
        self._oldest = max(self._oldest, self._next - KEPT_SAMPLES)
        self._frames = self._pm25 = self._pm10 = 0
        # Whole minutes that were missed are skipped.
        self._period_ends_s += ((now_s - self._period_ends_s) // INTERVAL_S + 1) * INTERVAL_S


def main():
    # Connect the node to the hardware. These modules exist only on the radio, and tests run the rest.
    import micropython
    import xbee

    # Without this, a byte 03 from the sensor would count as Ctrl-C and stop the program.
    micropython.kbd_intr(-1)
    node = Node()
    now_s = 0
    tick_ms = time.ticks_ms()
    while True:
        # The millisecond counter wraps within days, so whole seconds are moved out of it.
        elapsed_s = time.ticks_diff(time.ticks_ms(), tick_ms) // 1000
        now_s += elapsed_s
        tick_ms = time.ticks_add(tick_ms, 1000 * elapsed_s)
        # On an XBee, this read does not wait for bytes.
        node.read_sensor(sys.stdin.buffer.read() or b"", now_s)
        packet = xbee.receive()
        if packet:
            node.hear(packet["payload"])
        payload = node.payload_due(now_s, lambda: xbee.atcmd("%V"))
        if payload:
            try:  # noqa: SIM105 (MicroPython has no contextlib)
                xbee.transmit(xbee.ADDR_COORDINATOR, payload)
            except OSError:  # The radio has not joined or has no route. The sample stays in the ring.
                pass
        time.sleep_ms(50)


if __name__ == "__main__":
    main()
