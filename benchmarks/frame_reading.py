"""Measure how fast frames are read, and how many of them faults on the serial line cost.

The baseline is the `xbee` library. Speed is counted in frames for each second of the reading thread's CPU
time, from a pseudo-terminal and from memory. Faults are seeded into every fifth frame, in API mode 2.
The targets are 50 times the baseline's speed from a port, no intact frame lost and no false one accepted.
The script fails if one is missed.
"""

import os
import random
import sys
import threading
import time
import tty
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import serial
from xbee import ZigBee

from common.options import add_number, new_parser
from common.tables import print_header, print_row
from hazecast_gateway.xbee.api_mode import ApiModeRadio
from hazecast_gateway.xbee.frame_layouts import RECEIVE_PACKET
from hazecast_gateway.xbee.frame_parser import parse_frame
from hazecast_gateway.xbee.framing import Frame, FrameReader, encode_frame
from hazecast_gateway.xbee.serial_port import SerialPort

TARGET_SPEED_RATIO = 50
ESCAPED_MODE, UNESCAPED_MODE = 2, 1
BAUD = 115_200
PAYLOAD_BYTES = 41
# The baseline is so slow that it gets only the first frames.
BASELINE_FRAMES = 1_000
# The best turn counts, since other work on the machine can only slow a reader down.
TURNS = 3
FRAMES_PER_FAULT = 5


class Errors(NamedTuple):
    """How many intact frames a reader lost, and how many it gave that were never sent."""

    lost: int
    false: int


class MemoryLine:
    """Bytes in memory, with the two methods of a serial port that `xbee` calls."""

    def __init__(self, data):
        self._data = data
        self._position = 0

    def inWaiting(self):
        """Count the unread bytes. At the end it raises EOFError, or `xbee` would wait for ever."""
        if self._position >= len(self._data):
            raise EOFError
        return len(self._data) - self._position

    def read(self, size=1):
        """Return the next bytes, or raise EOFError."""
        self.inWaiting()
        self._position += size
        return self._data[self._position - size : self._position]


def random_bodies(generator, count):
    """Make the bodies of Receive Packet frames with random senders and payloads."""
    bodies = []
    for _ in range(count):
        sender = bytes.fromhex("0013A200") + generator.randbytes(4)
        bodies.append(RECEIVE_PACKET.pack(0x90, sender, 0x7D84, 1) + generator.randbytes(PAYLOAD_BYTES))
    return bodies


@contextmanager
def fed_terminal(data):
    """Give the path of a pseudo-terminal, and a function that starts a thread which writes `data` to it."""
    radio_end, host_end = os.openpty()
    tty.setraw(host_end)
    with os.fdopen(radio_end, "wb") as line, os.fdopen(host_end, "rb"):

        def write_all():
            line.write(data)
            line.flush()

        writer = threading.Thread(target=write_all)
        yield os.ttyname(host_end), writer.start
        writer.join()


def frames_per_cpu_second(read_frames, count):
    """Call `read_frames`, which returns a list, until it has given `count` frames."""
    start_s = time.thread_time()
    read_count = 0
    while read_count < count:
        read_count += len(read_frames())
    return read_count / (time.thread_time() - start_s)


def our_speed_from_port(frames, _mode):
    """Time Hazecast on a pseudo-terminal. It finds the API mode by itself."""
    with fed_terminal(b"".join(frames)) as (path, start_writing), closing(SerialPort(path, BAUD)) as port:
        radio = ApiModeRadio(port)
        start_writing()
        return frames_per_cpu_second(radio.read_events, len(frames))


def baseline_speed_from_port(frames, mode):
    """Time `xbee` on a pseudo-terminal."""
    with fed_terminal(b"".join(frames)) as (path, start_writing), serial.Serial(path, BAUD) as port:
        radio = ZigBee(port, escaped=mode == ESCAPED_MODE)
        start_writing()
        return frames_per_cpu_second(lambda: [radio.wait_read_frame()], len(frames))


def our_speed_from_memory(frames, _mode):
    """Time Hazecast's framing and parsing alone."""
    reader = FrameReader()
    line = MemoryLine(b"".join(frames))

    def read_frames():
        return [parse_frame(frame.body) for frame in reader.feed(line.read(4096))]

    return frames_per_cpu_second(read_frames, len(frames))


def baseline_speed_from_memory(frames, mode):
    """Time the framing and parsing of `xbee` alone."""
    radio = ZigBee(MemoryLine(b"".join(frames)), escaped=mode == ESCAPED_MODE)
    return frames_per_cpu_second(lambda: [radio.wait_read_frame()], len(frames))


def compare_speed(source, our_speed, baseline_speed, bodies):
    """Print a row for each API mode, and return the lower ratio of our speed to the baseline's."""
    ratios = []
    for mode in (ESCAPED_MODE, UNESCAPED_MODE):
        frames = [encode_frame(body, mode) for body in bodies]
        ours = baseline = 0
        for _ in range(TURNS):
            ours = max(ours, our_speed(frames, mode))
            baseline = max(baseline, baseline_speed(frames[:BASELINE_FRAMES], mode))
        print_row([source, mode, f"{ours:,.0f}", f"{baseline:,.0f}", f"{ours / baseline:.0f}"])
        ratios.append(ours / baseline)
    return min(ratios)


def damage(generator, frame, kind):
    """Return what arrives in place of a frame that a fault has hit."""
    position = generator.randrange(len(frame))
    match kind:
        case "bit flip":
            flipped = frame[position] ^ (1 << generator.randrange(8))
            return frame[:position] + bytes([flipped]) + frame[position + 1 :]
        case "dropped byte":
            return frame[:position] + frame[position + 1 :]
        case "cut frame":
            return frame[: max(position, 1)]
        case "inserted byte":
            position = min(max(position, 1), len(frame) - 2)
            return frame[:position] + generator.randbytes(1) + frame[position:]
        case "noise between frames":
            return generator.randbytes(generator.randint(1, 40))
    raise ValueError(kind)


def bodies_read_by_us(data):
    """Return the bodies that Hazecast finds in bytes that arrive 64 at a time."""
    reader = FrameReader()
    events = []
    for first in range(0, len(data), 64):
        events += reader.feed(data[first : first + 64])
    events += reader.silence()
    return {event.body for event in events if isinstance(event, Frame)}


def bodies_read_by_baseline(data):
    """Return the bodies that `xbee` finds."""
    radio = ZigBee(MemoryLine(data), escaped=True)
    bodies = set()
    with suppress(EOFError):
        while True:
            bodies.add(radio._wait_for_frame().data)
    return bodies


def compare_errors(generator, kind, fault_count):
    """Print what one kind of fault costs each reader, and return Hazecast's errors."""
    sent = random_bodies(generator, fault_count * FRAMES_PER_FAULT)
    hit = set(sent[FRAMES_PER_FAULT // 2 :: FRAMES_PER_FAULT])
    intact = set(sent) - hit
    pieces = []
    for body in sent:
        frame = encode_frame(body, ESCAPED_MODE)
        pieces.append(damage(generator, frame, kind) if body in hit else frame)
    data = b"".join(pieces)

    def errors_in(bodies):
        return Errors(lost=len(intact - bodies), false=len(bodies - intact - hit))

    ours = errors_in(bodies_read_by_us(data))
    baseline = errors_in(bodies_read_by_baseline(data))
    print_row([kind, *(f"{number:,}" for number in (fault_count, len(intact), *ours, *baseline))])
    return ours


def print_errors_header():
    """Begin a table for the rows of `compare_errors`."""
    print_header("Fault", "Faults", "Intact frames", "Ours: lost", "Ours: false", "xbee: lost", "xbee: false")


def main():
    """Compare the speeds, and then the errors."""
    parser = new_parser(__doc__)
    add_number(parser, "--frames", 30_000, "frames in each turn of the speed test")
    add_number(parser, "--faults", 5_000, "faults of each kind")
    add_number(parser, "--seed", 0, "seed of the frames and the faults")
    options = parser.parse_args()
    generator = random.Random(options.seed)

    bodies = random_bodies(generator, options.frames)
    print_header("Source", "API mode", "Ours, frames per CPU-second", "xbee", "Ratio")
    port_ratio = compare_speed("serial port", our_speed_from_port, baseline_speed_from_port, bodies)
    compare_speed("memory", our_speed_from_memory, baseline_speed_from_memory, bodies)
    is_fast = port_ratio >= TARGET_SPEED_RATIO

    print_errors_header()
    kinds = ("bit flip", "dropped byte", "cut frame", "noise between frames")
    errors_by_kind = [compare_errors(generator, kind, options.faults) for kind in kinds]
    is_sound = all(errors == Errors(lost=0, false=0) for errors in errors_by_kind)

    print("\nOutside the target: an inserted byte passes an 8-bit checksum about one time in 256.")
    print_errors_header()
    compare_errors(generator, "inserted byte", options.faults)

    print(f"\nAt least {TARGET_SPEED_RATIO} times as fast from a port: {is_fast}.")
    print(f"None lost, none false: {is_sound}.")
    sys.exit(0 if is_fast and is_sound else 1)


if __name__ == "__main__":
    main()
