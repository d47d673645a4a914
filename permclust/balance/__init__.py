"""Groups that are alike: of equal size, with the same mix of each category, and the same means."""

from permclust.balance.groups import balanced_groups

__all__ = ["balanced_groups"]
