"""A container's health check: `python -m hazecast_cli.healthcheck URL` fails unless the URL answers.

It imports nothing else of Hazecast, so that it starts quickly.
"""

import sys
import urllib.request

TIMEOUT_S = 8


def check(url: str) -> None:
    """Request a URL, and exit with the reason unless it answers with success."""
    # The service is in this container, so a proxy from the environment must not be used.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        opener.open(url, timeout=TIMEOUT_S).close()
    except OSError as error:
        sys.exit(f"{url} is not healthy: {error}")


if __name__ == "__main__":
    check(sys.argv[1])
