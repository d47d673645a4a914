"""The default rules that keep an objective from rewarding useless clusters."""

from permclust.constraints.safeguards.constraint import Safeguards
from permclust.constraints.safeguards.rules import NO_SAFEGUARDS, Guarded, safeguard_violation

__all__ = ["NO_SAFEGUARDS", "Guarded", "Safeguards", "safeguard_violation"]
