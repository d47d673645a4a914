"""The rules that a partition must meet to be feasible."""

from permclust.constraints.capacity import Capacity
from permclust.constraints.protocol import Constraint, Partition
from permclust.constraints.sizes import Limits

__all__ = ["Capacity", "Constraint", "Limits", "Partition"]
