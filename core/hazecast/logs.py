"""One log format for every process."""

import logging


def configure_logging(service: str) -> None:
    """Libraries speak only of their errors, and Hazecast of its progress too."""
    logging.basicConfig(
        level=logging.ERROR,
        format=f"%(asctime)s {service:<10} %(levelname)-7s %(message)s",
        datefmt="%Y-%m-%d %H:%M:%S",
    )
    for part in ("", "_gateway", "_ingest", "_forecaster", "_api", "_simulator", "_cli"):
        logging.getLogger(f"hazecast{part}").setLevel(logging.INFO)
