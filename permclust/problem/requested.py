"""The limits as a user gives them, and the defaults for those left out."""

import math
from dataclasses import dataclass
from itertools import pairwise

from permclust._support import checks
from permclust.constraints.sizes import Limits

_LEAST_DEFAULT_CAP = 10  # On k, for data so small that its square root would be less.
_HEADROOM = 1.5  # Not every cluster is plain enough to have been counted.
HANDFUL = 5  # Fewer points than this are too few to be called a cluster.


@dataclass(frozen=True)
class RequestedLimits:
    """None leaves a limit to its default."""

    n_clusters: int | None
    min_clusters: int | None
    max_clusters: int | None
    min_cluster_size: int | None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            checks.whole(name, value, 1, optional=True)
        given = [name for name in ("min_clusters", "n_clusters", "max_clusters") if getattr(self, name)]
        for low, high in pairwise(given):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low}={getattr(self, low)} is more than {high}={getattr(self, high)}")

    @property
    def cap_is_default(self) -> bool:
        """Whether nothing that the user gave bounds k from above."""
        return not (self.n_clusters or self.max_clusters)

    def most(self, n: int, plain_groups: int = 0, shown: float = math.inf) -> int:
        """The largest k to consider for ``n`` points, before sizes and duplicates are taken into account.

        The points that are searched can tell at most ``shown`` clusters apart, unless those are plain.
        """
        usual = int(min(round(math.sqrt(n)), shown))
        room_for_groups = int(_HEADROOM * plain_groups)
        default = max(_LEAST_DEFAULT_CAP, usual, room_for_groups, 2 * (self.min_clusters or 0))
        return int(min(n, self.n_clusters or self.max_clusters or default))

    def resolve(self, n: int, most: int, distinct: int, default_floor: int, set_aside: int) -> Limits:
        """The limits for ``n`` points, of which ``distinct`` differ. Refuses those that cannot be met."""
        floor = int(self.min_cluster_size or default_floor)
        name = "n_clusters" if self.n_clusters else "min_clusters"
        needed = int(self.n_clusters or self.min_clusters or 1)

        hint = f" once {set_aside} far-off points are set aside" if set_aside else ""
        if set_aside or (not self.min_cluster_size and floor > 1 and needed <= distinct):
            hint += "; min_cluster_size=1 keeps every point, and lets it stand alone"
        if needed > n:
            raise ValueError(f"{name}={needed} is more than the {n} points{hint}")
        if needed > distinct:
            words = {1: "is only one distinct point", 2: "are only two distinct points"}
            count = words.get(distinct, f"are only {distinct} distinct points")
            raise ValueError(f"{name}={needed}, but there {count}{hint}")
        if self.min_cluster_size and not (self.n_clusters or self.min_clusters) and floor > 1:
            needed = min(2, most)
        if needed * floor > n:
            raise ValueError(f"{name}={needed} times min_cluster_size={floor} is more than {n} points{hint}")

        most = min(most, distinct, n // floor)
        fewest = int(self.n_clusters or min(most, max(2, needed)))
        return Limits(fewest, most, floor)


def default_floor(n: int, most: int) -> int:
    """A handful of points, or fewer where that would be a tenth of them all, or half the mean size."""
    return min(n, max(2, min(HANDFUL, n // 10, n // (2 * most))))
