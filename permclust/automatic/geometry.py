"""A fitted geometry: plain arrays that take any rows to the space in which they are clustered."""

from dataclasses import dataclass

import numpy as np

from permclust.automatic.centres import Centres
from permclust.automatic.communities import Communities
from permclust.automatic.components import Components
from permclust.automatic.mixtures import WIDTH, Mixture
from permclust.automatic.scaling import Scaling
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels

_STRAIGHT_SHARE = 0.02  # A trace of straight distance orders the points whose cluster is certain.
_WORDS = {
    "euclidean": "straight lines",
    "scaled": "straight lines",
    "shape": "along the shape of the data",
    "centres": "learned from the centres of round clusters",
    "covariance": "learned from the covariance within clusters",
    "graph": "learned from the communities of the neighbour graph",
}


@dataclass(frozen=True, eq=False)
class Geometry:
    """How rows are scaled, and what distance is then taken between them.

    Attributes
    ----------
    name
        "euclidean", "scaled", "shape", "centres", "covariance" or "graph": the result's ``metric``.
    scaling
        The first step. None leaves the rows as they are.
    components, model
        For a learned distance. Points are as far apart as their memberships of the ``model``'s clusters.
    """

    name: str
    scaling: Scaling | None = None
    components: Components | None = None
    model: Centres | Mixture | Communities | None = None
    #: The standard deviation of the first component.
    spread: float = 1.0

    @property
    def metric(self) -> str:
        """The metric of `Problem` that applies after `transform`."""
        return "shape" if self.name == "shape" else "euclidean"

    def transform(self, rows: Points) -> Points:
        """The coordinates of ``rows``, fitted or new."""
        points = rows if self.scaling is None else self.scaling.transform(rows)
        if self.components is None or self.model is None:
            return points
        points = self.components.transform(points)
        trace = _STRAIGHT_SHARE / self.spread * points[:, :WIDTH]
        return np.hstack([self.model.memberships(points), trace])

    def likeliest(self, coordinates: Points) -> Labels:
        """For a learned distance, the model's cluster for each row of `transform`."""
        assert self.components is not None
        return coordinates[:, : -min(WIDTH, self.components.axes.shape[1])].argmax(axis=1)

    def __str__(self) -> str:
        words, scaling = _WORDS[self.name], self.scaling
        if scaling is None:
            return words
        if scaling.rescaled:
            words += ", with the columns on one scale"
        if logged := np.count_nonzero(scaling.knees):
            words += f" (logarithmic for {logged} with a long tail)"
        if unrelated := len(scaling.unrelated):
            words += f", without {unrelated} unrelated column{'s' * (unrelated > 1)} of a few whole values"
        return words
