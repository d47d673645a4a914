"""The sum of squares in many columns, where matrix products in float32 measure distances soonest.

They only make starts, and rule out moves. Each move that is made, and each value, is worked out in float64.
"""

import warnings

import numpy as np

from permclust._support import imports
from permclust._support.arrays import Floats, Ints, Matrix, blocks
from permclust.objectives.sum_of_squares.hartigan import Means, factor, note
from permclust_operators.geometry import Geometry
from permclust_operators.jit import lean_kernel
from permclust_operators.protocols import Labels

_FEWEST_COLUMNS, _FEWEST_STEPS = 64, 2**23  # With fewer, in one round, a plain loop is done as soon.
_AXES = 48  # A start is sought along so many leading axes,
_ROWS_FOR_AXES = 2000  # which are found from so many rows,
_ROWS_A_CLUSTER, _EARLY_ROUNDS = 64, 10  # by Lloyd's rounds on a sample.
_ERROR = 1e-5  # Of a squared distance from a float32 product, as a share of the two squared lengths.
_BLOCK_WIDTH = 128  # Blocks are sized as if they were so wide: shorter ones would slow the products.


def is_wide(geometry: Geometry, k: int) -> bool:
    """Whether products pay."""
    return geometry.points.shape[1] >= _FEWEST_COLUMNS and geometry.points.size * k >= _FEWEST_STEPS


def start(points: Matrix, weights: Floats, k: int, rng: np.random.Generator) -> Labels:
    """k-means on the leading axes of a sample. Each point then joins the nearest mean in all the columns."""
    sample = rng.permutation(len(points))[: max(_ROWS_A_CLUSTER * k, _ROWS_FOR_AXES)]
    some, seed = points[sample], int(rng.integers(2**32))
    centred = some[:_ROWS_FOR_AXES] - some[:_ROWS_FOR_AXES].mean(axis=0)
    randomized_svd = imports.quietly("sklearn.utils.extmath").randomized_svd
    axes = randomized_svd(centred, _AXES, n_iter=1, random_state=seed)[2]
    model = imports.quietly("sklearn.cluster").KMeans(k, n_init=1, max_iter=_EARLY_ROUNDS, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # Of too few clusters, which local search makes up.
        labels = model.fit_predict(some @ axes.T, sample_weight=weights[sample])
    centres = _means(some, weights[sample], labels)
    return np.unique(_nearest(points, centres), return_inverse=True)[1]


def _means(points: Matrix, weights: Floats, labels: Labels) -> Matrix:
    from scipy import sparse

    _, labels = np.unique(labels, return_inverse=True)
    shares = (weights / np.bincount(labels, weights)[labels]).astype(np.float32)
    return sparse.csr_array((shares, (labels, np.arange(len(labels))))) @ points


def _nearest(points: Matrix, centres: Matrix) -> Ints:
    halves = np.square(centres).sum(axis=1) / 2
    parts = blocks(len(points), _BLOCK_WIDTH)
    return np.concatenate([(halves - points[part] @ centres.T).argmin(axis=1) for part in parts])


def remeasure(points: Matrix, weights: Floats, means: Means) -> None:
    """As Hartigan's own, but a saving may be a little high and a bound a little low, which hides no move."""
    changed = np.flatnonzero(means.changed)
    centres = np.ascontiguousarray(means.centres[:, changed].T, dtype=np.float32)
    centre_squares = np.square(centres, dtype=np.float64).sum(axis=1)
    for part in blocks(len(points), _BLOCK_WIDTH):
        block = points[part]
        squares = np.einsum("ij,ij->i", block, block)
        _note_products(centres @ block.T, changed, centre_squares, squares, weights[part], part.start, means)
    means.changed[:] = 0


@lean_kernel
def _note_products(
    products: Matrix,
    clusters: Ints,
    centre_squares: Floats,
    squares: Matrix,
    weights: Floats,
    first: int,
    means: Means,
) -> None:
    last = first + len(squares)
    labels, saving, bound = means.labels[first:last], means.saving[first:last], means.bound[first:last]
    for place in range(len(clusters)):
        c, row = clusters[place], products[place]
        mass, centre_square = means.masses[c], centre_squares[place]
        for j in range(len(labels)):
            side = -1.0 if labels[j] == c else 1.0
            square = (squares[j] + centre_square) * (1 - side * _ERROR) - 2 * row[j]
            note(saving, bound, j, labels[j] == c, factor(mass, side * weights[j]) * square)
