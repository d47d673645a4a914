"""Generated instances that are hard enough to tell methods apart, with their best known values."""

from permclust.experiment.testbed.instances import BEST_KNOWN, FOR_OPERATORS, problems

__all__ = ["BEST_KNOWN", "FOR_OPERATORS", "problems"]
