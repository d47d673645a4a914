"""The settings of local search."""

from dataclasses import dataclass

from permclust._support import checks


@dataclass(frozen=True)
class LocalSearch:
    """Climbs from a partition to a local optimum, scoring each move exactly in O(n).

    The worst-fitting points cross a border first, in groups that double while that helps.

    Splitting a cluster, and dissolving one to found another, need a climb of their own to pay off. They are
    therefore the searches' mutations: `split_or_dissolve` and `refound_cluster`.

    Parameters
    ----------
    tries
        Leave a border after this many of its worst-fitting points in a row have failed to cross it.
    merge
        With k free, merge neighbouring clusters.
    hope
        Abandon a climb when this many more sweeps like its last would not reach the leader.
    """

    tries: int = 2
    merge: bool = True
    hope: float = 2.0

    def __post_init__(self) -> None:
        checks.whole("tries", self.tries, 1)
        checks.number("hope", self.hope, 0)
