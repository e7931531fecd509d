"""Lets `python -m hazecast_cli` run the `hazecast` command."""

from hazecast_cli.main import run

if __name__ == "__main__":
    run()
