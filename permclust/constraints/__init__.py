"""The rules that a partition must meet to be feasible."""

from permclust.constraints.protocol import Constraint, Partition
from permclust.constraints.sizes import Limits

__all__ = ["Constraint", "Limits", "Partition"]
