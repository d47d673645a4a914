"""Says whether there are separate clusters at all, from the valleys of density between those found."""

from typing import Literal, TypeAlias

import numpy as np

from permclust.automatic import valleys
from permclust.automatic.centres import Tree
from permclust.metrics.euclidean import Points
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust_operators.protocols import Labels

Evidence: TypeAlias = Literal["clear", "weak", "none"]

# In standard errors. A search puts borders where points happen to be few, so 2 is common by chance.
_WEAK, _CLEAR = 2.6, 4.0
_WEAK_SHAPE, _CLEAR_SHAPE = 0.975, 0.995  # The chance gaps of a long-tailed cloud reach 0.97.
_FEWEST_FOR_GAPS = 100
_PIECE_SIZES = (15, 50)  # Small pieces follow a thin curve, and large ones show a shallow valley.


def verdict(significance: float) -> Evidence:
    """The word for a `significance`."""
    return "clear" if significance >= _CLEAR else "weak" if significance >= _WEAK else "none"


def significance(points: Points, labels: Labels, curved: bool = False) -> float:
    """The depth, in standard errors, of the plainest valley between neighbouring clusters.

    ``points`` are centred principal components. The centre of a ``curved`` cluster may lie outside it, so
    such clusters are also compared piece by piece.
    """
    labels = np.unique(labels, return_inverse=True)[1]
    if not labels.any():
        return 0.0
    found = valleys.between(points, labels, valleys.neighbouring(points, labels))
    if curved:
        found += _between_pieces(points[:, :FEW_DIMENSIONS], labels)  # In more, small pieces all look apart.
    return max(valley.significance for valley in found)


def from_shape(score: float, n: int) -> float:
    """The significance that a silhouette of ``n`` points in the shape metric stands for.

    A score this close to 1 means that hardly a neighbour is in another cluster: a gap, however narrow.
    """
    if n < _FEWEST_FOR_GAPS:
        return 0.0
    return _CLEAR if score >= _CLEAR_SHAPE else _WEAK if score >= _WEAK_SHAPE else 0.0


def _between_pieces(points: Points, labels: Labels) -> list[valleys.Valley]:
    tree, found = Tree(points), []
    for size in _PIECE_SIZES:
        cells = tree.cut(1 + len(points) // size)
        names, pieces = np.unique(np.column_stack([labels, cells]), axis=0, return_inverse=True)
        border = valleys.between(points, pieces, valleys.facing(points, pieces, names[:, 0]))
        found += [*border, valleys.pooled(border)]
    return found
