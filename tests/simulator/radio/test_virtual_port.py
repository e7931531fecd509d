import os

import pytest

from hazecast.errors import HazecastError
from hazecast_simulator.radio.virtual_port import VirtualPort


def test_the_link_to_a_real_device_is_not_replaced(tmp_path):
    (link := tmp_path / "radio").symlink_to(os.devnull)
    with pytest.raises(HazecastError, match="exists"):
        VirtualPort(link)
