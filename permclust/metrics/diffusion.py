"""Places points by where a random walk from each has spread to (Coifman and Lafon, 2006)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from permclust.metrics.euclidean import Points

_MOST_DENSE = 200
_SHIFT = 1e-9
_SLOWEST = 1e-13  # Rates below this are rounding error.


class Modes(NamedTuple):
    """The slowest modes of a walk: their ``rates`` of decay, ascending, and a column of ``vectors`` each."""

    rates: NDArray[np.float64]
    vectors: Points

    def times(self) -> Iterator[float]:
        """Doubling times, from when the fastest mode has faded until only the stationary one is left."""
        time, last = 2 / self.rates[-1], np.inf
        while time * self.rates[1] <= 3:
            weights = np.exp(-time * self.rates)
            if np.abs(weights - last).max() > 0.05:  # Otherwise the points have hardly moved.
                yield time
                last = weights
            time *= 2

    def embedding(self, time: float) -> Points:
        """Unit vectors, equal for walks that have mixed and at right angles for walks that have not met."""
        weights = np.exp(-time * self.rates)
        places = (self.vectors * weights)[:, weights > 1e-3]
        return places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-300)


def slowest_modes(graph: sparse.csr_array, count: int) -> Modes:
    """The lowest ``count`` eigenpairs of the normalised Laplacian of a symmetric ``graph``."""
    n = graph.shape[0]
    scale = graph.sum(axis=1) ** -0.5
    shifted = sparse.eye_array(n) * (1 + _SHIFT) - graph * scale * scale[:, None]
    if n <= _MOST_DENSE:
        rates, vectors = linalg.eigh(shifted.toarray(), subset_by_index=(0, count - 1))
    else:
        # The matrix is positive definite, so it needs no pivoting, and a symmetric order fills in least.
        factors = splu(shifted.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        inverse = LinearOperator((n, n), factors.solve, dtype=np.float64)
        rates, vectors = eigsh(shifted, count, sigma=0, OPinv=inverse, tol=1e-4, rng=np.random.default_rng(0))
    order = np.argsort(rates)
    return Modes(np.maximum(rates[order] - _SHIFT, _SLOWEST), vectors[:, order])
