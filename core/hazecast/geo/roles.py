"""The roles of stations, and which stations an area's figures rest on."""

from collections.abc import Collection
from typing import Literal, TypeAlias, get_args

from hazecast.errors import HazecastError

Role: TypeAlias = Literal["assessment", "background", "traffic", "source", "supplementary", "outside"]
ROLES: tuple[Role, ...] = get_args(Role)

# What stands in, in this order, for the assessment stations of an area that has none. Background, traffic
# and source sites come last, because they were chosen for air that is not typical of the area.
_STAND_IN_ROLES: tuple[tuple[Role, ...], ...] = (("supplementary",), ("background", "traffic", "source"))


def checked_role(text: str) -> Role:
    """Return the role that a text names in any letter case, or raise an error that lists the roles."""
    for role in ROLES:
        if text.strip().casefold() == role:
            return role
    raise HazecastError(f"{text[:80]!r} is not a role. Give one of {', '.join(ROLES)}.")


def automatic_role(*, has_reference: bool) -> Role:
    """Return the role of a station for which none was set."""
    return "assessment" if has_reference else "supplementary"


def counting_roles(present: Collection[Role]) -> tuple[Role, ...]:
    """Return the roles that count for an area whose stations have the roles `present`."""
    if "assessment" not in present:
        for roles in _STAND_IN_ROLES:
            if any(role in present for role in roles):
                return roles
    return ("assessment",)
