"""Finding a radio: its port, its speed and its mode."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from serial.tools.list_ports import comports

from hazecast.errors import HazecastError
from hazecast_gateway.xbee.api_mode import AtError, Radio
from hazecast_gateway.xbee.command_mode import CommandMode
from hazecast_gateway.xbee.serial_port import Port

# BD 0 to 8, the commonest first.
BAUD_RATES = (9600, 115_200, 57_600, 38_400, 19_200, 230_400, 4800, 2400, 1200)
_ANSWER_WITHIN_S = 0.6
_READ_TIMEOUT_S = 0.1


def usb_ports() -> list[str]:
    """Other ports may be a console or a modem, so they are tried only when named."""
    return sorted(port.device for port in comports() if port.vid is not None)


@contextmanager
def found_radio(
    path: str | None, usual_baud: int, progress: Callable[[str], None]
) -> Iterator[Radio | CommandMode]:
    """The radio on this port, or the first that answers on a USB port."""
    paths = [path] if path else usb_ports()
    if not paths:
        raise HazecastError(
            "No USB serial port was found. Plug the radio in, or name its port with --serial, "
            "or name a running gateway with --gateway."
        )
    rates = list(dict.fromkeys((usual_baud, *BAUD_RATES)))
    # The quick test goes before the slow one, but a new radio at the usual speed is the next best guess.
    attempts = [(rates[0], True), (rates[0], False)]
    attempts += [(rate, is_api) for is_api in (True, False) for rate in rates[1:]]
    for baud, is_api in attempts:
        for each in list(paths):
            progress(f"Trying {each} at {baud} baud in {'API' if is_api else 'transparent'} mode")
            with ExitStack() as stack:
                try:
                    port = stack.enter_context(closing(Port(each, baud, _READ_TIMEOUT_S)))
                except HazecastError:
                    if len(paths) == 1:
                        raise
                    paths.remove(each)
                    continue
                if radio := _answering(port, stack, is_api=is_api):
                    yield radio
                    return
    raise HazecastError(
        f"No radio answers on {', '.join(paths)} from 1200 to 230400 baud. Check that it is powered and the "
        "right way round in its adapter. One that sleeps wakes at a press of its commissioning button."
    )


def _answering(port: Port, stack: ExitStack, *, is_api: bool) -> Radio | CommandMode | None:
    if is_api:
        radio = stack.enter_context(Radio(port).pumped())
        with suppress(AtError):
            radio.learn_mode(_ANSWER_WITHIN_S)
            return radio
        return None
    text = CommandMode(port)
    stack.callback(text.leave)
    return text if text.enter() else None
