"""What a token may do."""

from typing import Literal, TypeAlias

# Any token reads air quality. "network" reads nodes, gateways and alerts, and "operate" also changes them.
Scope: TypeAlias = Literal["read", "network", "operate", "warnings", "weather"]
