"""Reading back the `flags` column of a table that `hazecast export` wrote."""

import re
from typing import NamedTuple

from hazecast.measurements.flags import Basis, Flag
from hazecast_ingest.files.formats.cell_text import plain_text

# The words that an export adds to the quality flags.
SUPERSEDED = "superseded"
SIMULATED = "simulated"

# Only the source knew these flags. All others are derived again from the values.
_KEPT_FLAGS: tuple[Flag, ...] = ("sentinel", "source", "maintenance")
# The `node` column of a raw export has the addresses that `nodes.import_address` gives to import nodes.
_REFERENCE_NODE = re.compile("import:[^/]+")
_CALIBRATED_NODE_SUFFIX = "/calibrated"


class Provenance(NamedTuple):
    """What kind of instrument a row's values come from."""

    basis: Basis
    simulated: bool = False


def kept_flag(flags_text: str) -> Flag | None:
    """Return the flag of an exported value that has to be stored with it again, if it has one."""
    words = flags_text.split()
    return next((flag for flag in _KEPT_FLAGS if flag in words), None)


def exported_provenance(flags_cell: str, node_address: str | None, default_basis: Basis) -> Provenance:
    """Tell what an exported row rests on. Only the rows of a raw export have a node's address."""
    words = plain_text(flags_cell).split()
    basis = default_basis
    # A raw export does not give the grade of a radio node, so that counts as a sensor.
    if "raw" in words or (node_address is not None and not _REFERENCE_NODE.fullmatch(node_address)):
        basis = "raw"
    if "calibrated" in words or (node_address is not None and node_address.endswith(_CALIBRATED_NODE_SUFFIX)):
        basis = "calibrated"
    return Provenance(basis, simulated=SIMULATED in words)
