"""Quick ways to partition a view, at many levels. Each partition is a candidate for the consensus."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from permclust import threads
from permclust._support.partitions import numbered
from permclust.automatic.communities import Graph
from permclust.automatic.views import View
from permclust_operators.protocols import Labels

_LEVELS = (*range(2, 11), 12, 14, 17, 20, 25, 32, 40)  # Beyond ten, neighbouring levels differ little.
_MOST_GAUSSIANS = 20  # Any cloud can be paved with more, unless so many are asked for.
#: For graphs of so many neighbours, the resolutions. A sparser graph follows thinner clusters.
_RESOLUTIONS = {15: np.geomspace(0.03, 4, 15), 6: np.geomspace(0.02, 2, 7)}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A partition of the sample, numbered from 0, with the name of its ``family`` and its ``view``.

    ``crispness`` is its silhouette in the shape metric, if that is where it was found.
    """

    labels: Labels
    family: str
    view: View
    crispness: float | None = None

    @property
    def n_clusters(self) -> int:
        """The number of clusters, k."""
        return int(self.labels.max()) + 1


class Family(Protocol):
    """A function that partitions any view."""

    def __call__(self, view: View, wanted: range, /) -> Iterator[Labels]:
        """Labels below n for the view's n points. Those whose k is not ``wanted`` are dropped."""


def round_clusters(view: View, wanted: range) -> Iterator[Labels]:
    """Ward's tree at the usual levels and at its sharpest, which may be in the hundreds."""
    sharpest = view.tree.sharpest_level(wanted[0], wanted[-1])
    for k in sorted({wanted[0], sharpest, *(k for k in _LEVELS if k in wanted)}):
        yield view.tree.cut(k)


def mixtures(view: View, wanted: range) -> Iterator[Labels]:
    """From the round clusters, Gaussians with one covariance, and with one each."""
    if not view.suits_mixtures:
        return
    for start in round_clusters(view, wanted):
        if start.max() < max(_MOST_GAUSSIANS, wanted[0]):
            yield view.fitter.fit(start, shared=True)
            yield view.fitter.fit(start, shared=False)


def communities(view: View, wanted: range) -> Iterator[Labels]:
    """The communities of the graphs of neighbours, merged if they are too many."""
    rng = np.random.default_rng(0)
    for n_neighbours, resolutions in _RESOLUTIONS.items():
        graph = Graph(view.neighbours[:, :n_neighbours])
        for resolution in resolutions:
            yield graph.merged(graph.communities(resolution, rng), wanted[-1])


#: By the name that `Result.metric` gives an answer which rests mostly on them. Add yours here.
FAMILIES: dict[str, Family] = {"centres": round_clusters, "covariance": mixtures, "graph": communities}


def candidates_in(views: list[View], wanted: range) -> list[Candidate]:
    """Every family's partitions of every view."""

    def in_one(view: View) -> list[Candidate]:
        return [
            Candidate(numbered(np.asarray(labels))[0], name, view)
            for name, family in FAMILIES.items()
            for labels in family(view, wanted)
        ]

    return [one for found in threads.in_order(in_one, views) for one in found if one.n_clusters in wanted]
