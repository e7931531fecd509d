"""The frame reader against the xbee library: speed, and what line faults cost in API mode 2.

Usage: python benchmarks/frames.py [--seed N]
"""

import argparse
import os
import random
import sys
import threading
import time
import tty
from collections import Counter
from contextlib import closing, contextmanager, suppress

import serial
from harness import print_header, print_row
from xbee import ZigBee

from hazecast_gateway.xbee.api_mode import Radio
from hazecast_gateway.xbee.frame_parser import RECEIVE_HEADER, parse_frame
from hazecast_gateway.xbee.framing import Frame, FrameReader, encode_frame
from hazecast_gateway.xbee.serial_port import Port

TARGET_RATIO = 50
FAULTS, INTACT_PER_FAULT = 20_000, 4
PAYLOAD_BYTES = 41


def bodies_from(generator, count):
    address = bytes.fromhex("0013A200")
    return [
        RECEIVE_HEADER.pack(0x90, address + generator.randbytes(4), 0x7D84, 1)
        + generator.randbytes(PAYLOAD_BYTES)
        for _ in range(count)
    ]


class MemoryLine:
    def __init__(self, data):
        self._data, self._position = data, 0

    def inWaiting(self):
        if self._position >= len(self._data):
            raise EOFError
        return len(self._data) - self._position

    def read(self, size=1):
        self.inWaiting()  # or xbee would wait for ever within a frame
        self._position += size
        return self._data[self._position - size : self._position]


@contextmanager
def fed_terminal(data):
    """The path of a pseudo-terminal, and a function that starts a thread writing `data` into it."""
    ours, hosts = os.openpty()
    tty.setraw(hosts)
    with os.fdopen(ours, "wb") as line, os.fdopen(hosts, "rb"):
        writer = threading.Thread(target=lambda: (line.write(data), line.flush()))
        yield os.ttyname(hosts), writer.start
        writer.join()


def per_cpu_second(read, count):
    """Only the reading thread's time counts."""
    start_s = time.thread_time()
    done = 0
    while done < count:
        done += read()
    return done / (time.thread_time() - start_s)


def ours_from_port(data, count, _mode):
    with fed_terminal(data) as (path, start), closing(Port(path, 115_200)) as port:
        radio = Radio(port)
        start()
        return per_cpu_second(lambda: len(radio.pump()), count)


def theirs_from_port(data, count, mode):
    with fed_terminal(data) as (path, start), serial.Serial(path, 115_200) as port:
        radio = ZigBee(port, escaped=mode == 2)
        start()
        return per_cpu_second(lambda: bool(radio.wait_read_frame()), count)


def ours_from_memory(data, count, _mode):
    reader, line = FrameReader(), MemoryLine(data)
    return per_cpu_second(
        lambda: len([parse_frame(each.body) for each in reader.feed(line.read(4096))]), count
    )


def theirs_from_memory(data, count, mode):
    radio = ZigBee(MemoryLine(data), escaped=mode == 2)
    return per_cpu_second(lambda: bool(radio.wait_read_frame()), count)


def speed(generator):
    """The best of three turns each, as other work on the machine only ever slows one down."""
    bodies, ratios = bodies_from(generator, 30_000), []
    print_header("Source", "API mode", "Ours, frames per CPU-second", "xbee", "Ratio")
    for source, ours, theirs in (
        ("serial port", ours_from_port, theirs_from_port),
        ("memory", ours_from_memory, theirs_from_memory),
    ):
        for mode in (2, 1):
            frames = [encode_frame(body, mode) for body in bodies]
            turns = [
                (ours(b"".join(frames), len(frames), mode), theirs(b"".join(frames[:1000]), 1000, mode))
                for _ in range(3)
            ]
            own, other = map(max, zip(*turns, strict=True))
            print_row([source, mode, f"{own:,.0f}", f"{other:,.0f}", f"{own / other:.0f}"])
            ratios += [own / other] * (source == "serial port")
    return min(ratios) >= TARGET_RATIO


def damaged(generator, frame, kind):
    place = generator.randrange(len(frame))
    match kind:
        case "bit flip":
            return frame[:place] + bytes([frame[place] ^ 1 << generator.randrange(8)]) + frame[place + 1 :]
        case "dropped byte":
            return frame[:place] + frame[place + 1 :]
        case "cut frame":
            return frame[: max(place, 1)]
        case "inserted byte":
            place = min(max(place, 1), len(frame) - 2)
            return frame[:place] + generator.randbytes(1) + frame[place:]
    return generator.randbytes(generator.randint(1, 40))


def bodies_by_us(data):
    reader = FrameReader()
    events = [each for first in range(0, len(data), 64) for each in reader.feed(data[first : first + 64])]
    return {each.body for each in events + reader.silence() if isinstance(each, Frame)}


def bodies_by_them(data):
    radio, bodies = ZigBee(MemoryLine(data), escaped=True), set()
    with suppress(EOFError):
        while True:
            bodies.add(radio._wait_for_frame().data)
    return bodies


def faults(generator, kinds, count):
    """Whether we lost no intact frame, and passed on nothing that was not sent."""
    print_header("Fault", "Faults", "Intact frames", "Ours: lost", "Ours: false", "xbee: lost", "xbee: false")
    ours = Counter()
    for kind in kinds:
        sent = bodies_from(generator, count * (INTACT_PER_FAULT + 1))
        hit = set(sent[2 :: INTACT_PER_FAULT + 1])
        frames = ((body, encode_frame(body, 2)) for body in sent)
        data = b"".join(damaged(generator, frame, kind) if body in hit else frame for body, frame in frames)
        intact, cells = set(sent) - hit, []
        for found in (bodies_by_us(data), bodies_by_them(data)):
            cells += [len(intact - found), len(found - intact - hit)]
        print_row([kind, *(f"{number:,}" for number in (count, len(intact), *cells))])
        ours.update(lost=cells[0], false=cells[1])
    return not ours.total()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seeded = random.Random(parser.parse_args().seed)
    is_fast = speed(seeded)
    is_sound = faults(seeded, ("bit flip", "dropped byte", "cut frame", "noise between frames"), FAULTS // 4)
    print("\nOutside the target: an inserted byte passes an 8-bit checksum about one time in 256.")
    faults(seeded, ["inserted byte"], FAULTS // 4)
    print(
        f"\nAt least {TARGET_RATIO} times as fast from a port: {is_fast}. None lost, none false: {is_sound}."
    )
    sys.exit(not (is_fast and is_sound))
