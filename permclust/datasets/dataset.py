"""Points with reference labels, and how well other labels agree with them."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust._support.labels import as_labels


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Points, and one or more reference labelings of them.

    Attributes
    ----------
    name
        Such as ``"moons"`` or ``"sipu/flame"``.
    X
        One row a point.
    labelings
        Each has a label for each row: 0 to k-1, or -1 for noise.
    """

    name: str
    X: NDArray[np.float64]
    labelings: tuple[NDArray[np.int64], ...]

    @property
    def labels(self) -> NDArray[np.int64]:
        """The first labeling."""
        return self.labelings[0]

    @property
    def n_clusters(self) -> int:
        """The number of clusters in the first labeling."""
        return int(self.labels.max()) + 1

    @property
    def sha256(self) -> str:
        """A hash of the points and the labelings, which does not depend on how a file writes them."""
        digest = hashlib.sha256(str(self.X.shape).encode())
        digest.update(self.X.astype("<f8").tobytes())
        for labels in self.labelings:
            digest.update(labels.astype("<i8").tobytes())
        return digest.hexdigest()

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, shape={self.X.shape}, n_clusters={self.n_clusters})"


def agreement(labels: ArrayLike, labelings: Any) -> tuple[float, bool]:
    """Compare ``labels`` with reference labelings.

    Parameters
    ----------
    labels
        A label for each row. Outliers (-1) are no cluster, but count in the index as one more group, so
        setting points aside cannot hide a mistake.
    labelings
        One reference labeling, or several. Rows that a labeling calls noise (-1) are left out of its index.

    Returns
    -------
    ari
        The best adjusted Rand index (Hubert and Arabie, 1985) over the labelings.
    right_k
        Whether the number of clusters equals that of any labeling.
    """
    from sklearn.metrics import adjusted_rand_score

    labelings = list(labelings)
    if not labelings:
        raise ValueError("there is no reference labeling to compare with")
    if np.ndim(labelings[0]) == 0:  # These are the labels of a single labeling.
        labelings = [labelings]
    found, k = as_labels(labels, np.size(labels), allow_none=True)
    indices, counts = [], []
    for labeling in labelings:
        known, count = as_labels(labeling, len(found))
        clustered = known >= 0
        indices.append(adjusted_rand_score(known[clustered], found[clustered]))
        counts.append(count)
    return float(max(indices)), k in counts
