"""The command-line options that several scripts have."""

import argparse
from pathlib import Path

from hazecast.settings.definitions import Settings


def new_parser(description):
    """Make a parser whose help keeps the paragraphs of a script's docstring."""
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)


def add_beijing(parser):
    """Add the argument that names the Beijing data set."""
    parser.add_argument("beijing", type=Path, help="the folder of the Beijing data set")


def add_server(parser):
    """Add the argument that names a database server."""
    parser.add_argument("server_url", help="a TimescaleDB server, on which a scratch database is made")


def add_number(parser, option, default, meaning):
    """Add an option that takes a whole number. Its default is the one that gave the published figures."""
    parser.add_argument(option, type=int, default=default, metavar="N", help=f"{meaning} (default {default})")


def add_steps(parser):
    """Add the option that shortens the training of the networks."""
    add_number(parser, "--steps", Settings().training_steps, "training steps of a network, at least 10")
