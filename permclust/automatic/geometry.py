"""A fitted geometry: plain arrays that take any rows to the space in which they are clustered."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from permclust import threads
from permclust._support.arrays import blocks
from permclust.automatic.completion import Completion
from permclust.automatic.components import Components
from permclust.automatic.mixtures import WIDTH
from permclust.automatic.projection import Projection
from permclust.automatic.scaling import Scaling
from permclust.metrics.euclidean import Points

_WORKING_WIDTH = 16  # Memberships take about so many columns, however few the data has.
_STRAIGHT_SHARE = 0.02  # A trace of straight distance orders the points whose cluster is certain.
_WORDS = {
    "euclidean": "straight lines",
    "scaled": "straight lines",
    "shape": "along the shape of the data",
    "centres": "learned from the centres of round clusters",
    "covariance": "learned from the covariance within clusters",
    "graph": "learned from the communities of the neighbour graph",
}


class Memberships(Protocol):
    """A model of the clusters."""

    def memberships(self, points: Points, /) -> Points:
        """A row for each point: the probability that it belongs to each cluster."""


@dataclass(frozen=True, eq=False)
class Geometry:
    """How rows are scaled, and what distance is then taken between them.

    Attributes
    ----------
    name
        "euclidean", "scaled", "shape", "centres", "covariance" or "graph": the result's ``metric``.
    scaling
        None leaves the columns as they are.
    components, model
        For a learned distance. Points are as far apart as their memberships of the ``model``'s clusters.
    preparation
        The step before all these, for gaps, categories and sparse rows.
    view
        What the ``scaling`` and the ``components`` do besides, in words.
    """

    name: str
    scaling: Scaling | None = None
    components: Components | None = None
    model: Memberships | None = None
    #: The standard deviation of the first component.
    spread: float = 1.0
    preparation: Completion | Projection | None = None
    view: str = ""

    @property
    def metric(self) -> str:
        """The metric of `Problem` that applies after `transform`."""
        return "shape" if self.name == "shape" else "euclidean"

    @property
    def is_bounded(self) -> bool:
        """Whether no row can lie far from the rest: memberships are probabilities."""
        return self.model is not None

    def prepared(self, rows: Any) -> Points:
        """``rows``, fitted or new, as complete rows of numbers."""
        return rows if self.preparation is None else self.preparation.transform(rows)

    def scaled(self, rows: Any) -> Points:
        """``rows`` with nothing done to them that was learned from the clusters."""
        return replace(self, model=None).transform(rows)

    def transform(self, rows: Any) -> Points:
        """The coordinates of ``rows``, fitted or new, which may have gaps or be sparse."""
        points = self.prepared(rows)
        if self.scaling is None:
            return points
        parts = blocks(len(points), max(points.shape[1], _WORKING_WIDTH))
        if len(parts) <= 1:
            return self._placed(points)
        coordinates = np.empty((len(points), self._placed(points[:1]).shape[1]))

        def work(part: slice) -> None:
            coordinates[part] = self._placed(points[part])

        with threads.one_blas_thread():
            threads.for_each(work, parts)
        return coordinates

    def _placed(self, points: Points) -> Points:
        assert self.scaling is not None
        points = np.ascontiguousarray(self.scaling.transform(points))
        if self.components is None or self.model is None:
            return points
        points = self.components.transform(points)
        trace = _STRAIGHT_SHARE / self.spread * points[:, :WIDTH]
        return np.hstack([self.model.memberships(points), trace])

    def memberships(self, coordinates: Points) -> Points:
        """For a learned distance, those that are among the rows of `transform`."""
        assert self.components is not None
        return coordinates[:, : -min(WIDTH, self.components.axes.shape[1])]

    def __str__(self) -> str:
        words, scaling = _WORDS.get(self.name, f"learned from {self.name}"), self.scaling
        if isinstance(self.preparation, Projection) and self.preparation.by_direction:
            return f"{words}, on {self.preparation.axes.shape[1]} components of the sparse rows' directions"
        if scaling is None:
            return words
        if scaling.rescaled:
            words += ", with the columns on one scale"
        if logged := np.count_nonzero(scaling.knees):
            words += f" (logarithmic for {logged} with a long tail)"
        if self.view:
            words += f", {self.view}"
        return words
