"""Rough partitions of a sample, in several geometries and at many levels, for the choice to pick from."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import squareform

from permclust._support.partitions import numbered
from permclust.automatic import centres, components, scaling
from permclust.automatic.communities import Communities, Graph
from permclust.automatic.geometry import Geometry
from permclust.automatic.mixtures import WIDTH, Fit, Fitter, Mixture
from permclust.metrics.base import Block
from permclust.metrics.euclidean import Euclidean, Points
from permclust_operators.protocols import Labels

#: Rows on which the choice is made and the evidence weighed. Both cost its square.
SAMPLE = 2000
_LEVELS = (*range(2, 13), 14, 16, 20, 25)  # Beyond 12, neighbouring levels differ little.
_POINTS_PER_CLUSTER = 5  # Fewer points do not show a cluster's form.
_MOST_LEARNED = 120  # More clusters than this are found only where they are plain.
_PATIENCE = 4  # Levels in a row with no better BIC, after which finer mixtures are not fitted.
_RESOLUTIONS = (0.05, 0.1, 0.2, 0.35, 0.6, 1.0, 1.6)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A partition of the sample, and the geometry in which the search would find it.

    Attributes
    ----------
    family
        "round", "unscaled", "shared covariance", "own covariance", "graph" or "shape".
    merit
        The family's own criterion: the silhouette, BIC or modularity. More is better.
    certainty
        How much better than chance linear discriminants recover the labels, up to 1.
    """

    family: str
    labels: Labels
    geometry: Geometry
    merit: float
    certainty: float

    @property
    def n_clusters(self) -> int:
        """The number of clusters, k."""
        return int(self.labels.max()) + 1


class Survey:
    """A sample of ``rows``, of which some differ, with its ``columns`` scaled, ready to partition."""

    def __init__(self, rows: Points, columns: scaling.Scaling) -> None:
        self.rows, self.scaling = rows, columns
        scaled = self.scaling.transform(rows)
        self.components = components.principal(scaled)
        self.points = self.components.transform(scaled)
        blurred = self.scaling.transform(self.scaling.unrounded(rows, np.random.default_rng(0)))
        #: The same points, with the gaps that rounding left between values closed.
        self.unrounded = self.components.transform(blurred)
        errors = self.unrounded - self.points
        self._fitter = Fitter(self.points, errors.T @ errors / len(rows))

    def candidates(self, fewest: int, most: int) -> list[Candidate]:
        """The candidates with ``fewest`` to ``most`` clusters. ``most`` is less than the sample's size."""
        most = min(most, len(np.unique(self.scaling.transform(self.rows), axis=0)))
        if most < fewest:
            return []
        distances = _distances(self.points)
        tree = centres.Tree(self.points, squareform(distances, checks=False))
        usual = min(most, max(fewest, len(self.rows) // _POINTS_PER_CLUSTER))
        levels = {fewest, tree.sharpest_level(fewest, usual), *(k for k in _LEVELS if fewest <= k <= usual)}
        found = [self._round(tree.cut(k), distances) for k in sorted(levels)]
        starts = [one.labels for one in found if one.n_clusters <= _MOST_LEARNED]
        # Groups that differ along a minor axis show only once the points are whitened, or left unscaled.
        leading = self.points[:, :WIDTH]
        trees = [centres.Tree(leading / leading.std(axis=0))]
        if self.scaling.rescaled:
            unscaled = Survey(self.rows, scaling.unchanged(self.rows)).points
            trees.append(centres.Tree(unscaled))
            found.append(self._unscaled(unscaled, trees[-1].cut(trees[-1].sharpest_level(fewest, usual))))
        found += self._mixtures(starts, trees)
        found += self._communities(Graph(distances), fewest, most)
        return [one for one in found if fewest <= one.n_clusters <= usual]

    def candidate(self, family: str, labels: Labels, geometry: Geometry, merit: float) -> Candidate:
        """A candidate, with its certainty measured."""
        chance = _chance(labels)
        certainty = (self._fitter.recovered(labels) - chance) / (1 - chance) if labels.any() else 0.0
        return Candidate(family, labels, geometry, merit, max(0.0, certainty))

    def straight(self) -> Geometry:
        """Straight lines between the scaled rows."""
        return Geometry("euclidean") if self.scaling.keeps_distances else Geometry("scaled", self.scaling)

    def _learned(self, name: str, model: centres.Centres | Mixture | Communities) -> Geometry:
        return Geometry(name, self.scaling, self.components, model, float(self.points[:, 0].std()))

    def _round(self, labels: Labels, distances: Block) -> Candidate:
        geometry = self._learned("centres", centres.centres_of(self.points, labels))
        return self.candidate("round", labels, geometry, _silhouette(distances, labels))

    def _unscaled(self, points: Points, labels: Labels) -> Candidate:
        return self.candidate(
            "unscaled", labels, Geometry("euclidean"), _silhouette(_distances(points), labels)
        )

    def _mixtures(self, starts: list[Labels], trees: list[centres.Tree]) -> list[Candidate]:
        found, best_bic, stale = [], -np.inf, 0
        for start in starts:
            if stale == _PATIENCE:
                break
            others = [tree.cut(start.max() + 1) for tree in trees]
            shared = self._best_fit([start, *others], shared=True)
            own = self._best_fit([start, shared.labels], shared=False)
            for family, fit in (("shared covariance", shared), ("own covariance", own)):
                geometry = self._learned("covariance", fit.mixture)
                found.append(self.candidate(family, fit.labels, geometry, fit.bic))
            bic = max(shared.bic, own.bic)
            stale = 0 if bic > best_bic else stale + 1
            best_bic = max(best_bic, bic)
        return found

    def _best_fit(self, starts: list[Labels], shared: bool) -> Fit:
        distinct = {numbered(start)[2]: start for start in starts}.values()
        return max((self._fitter.fit(start, shared) for start in distinct), key=lambda fit: fit.bic)

    def _communities(self, graph: Graph, fewest: int, most: int) -> list[Candidate]:
        found = []
        for resolution in _RESOLUTIONS:
            labels = graph.merged(graph.communities(resolution), most)
            geometry = self._learned("graph", Communities(self.points, labels))
            one = self.candidate("graph", labels, geometry, graph.within(labels) - _chance(labels))
            # Modularity alone would cut one cloud into many pieces, whose borders are uncertain.
            found.append(replace(one, merit=one.merit * one.certainty**3))
        return found


def _chance(labels: Labels) -> float:
    """The probability that two random points share a cluster."""
    return float(((np.bincount(labels) / len(labels)) ** 2).sum())


def _distances(points: Points) -> Block:
    return Euclidean(points).matrix(np.arange(len(points)))


def _silhouette(distances: Block, labels: Labels) -> float:
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    if len(sizes) == 1:
        return 0.0
    sums = distances @ np.eye(len(sizes), dtype=np.float32)[labels]
    inside = sums[own] / np.maximum(sizes[labels] - 1, 1)
    sums[own] = np.inf
    outside = (sums / sizes).min(axis=1)
    return float(np.mean((sizes[labels] > 1) * (outside - inside) / np.maximum(inside, outside).clip(1e-30)))
