"""The settings of local search."""

from dataclasses import dataclass

from permclust import checks


@dataclass(frozen=True)
class LocalSearch:
    """Climbs from a partition to a local optimum, scoring each move exactly in O(n).

    Splitting a cluster, and dissolving one to found another, need a climb of their own to pay off. They are
    therefore the searches' mutations: `split_cluster`, `dissolve_cluster` and `refound_cluster`.

    Parameters
    ----------
    reassign
        First send all points of negative silhouette to their nearest cluster, for as long as that helps.
    tries
        Leave a border after this many of its worst-fitting points in a row have failed to cross it.
    group
        Then try up to this many of them at once. 1 switches that off.
    merge
        With k free, merge neighbouring clusters.
    """

    reassign: bool = True
    tries: int = 2
    group: int = 16
    merge: bool = True

    def __post_init__(self) -> None:
        checks.whole("tries", self.tries, 1)
        checks.whole("group", self.group, 1)
