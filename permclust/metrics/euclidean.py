"""Euclidean distances that stay right far from the origin."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust.metrics.base import CHUNK, Block, Filler, Metric, Rows
from permclust.metrics.gaps import gap_filler
from permclust.metrics.scale import rescaled
from permclust_operators.jit import vector_kernel

Points = NDArray[np.float64]

_MOST_DIRECT_COLUMNS = 32  # Beyond this, a matrix product is faster than summing squared differences.
_PRODUCT_CHUNK = 4 * CHUNK
_FEWEST_PRODUCT_ROWS, _MOST_PRODUCT_ROWS = 64, 512  # BLAS needs many rows to repay centring the columns.
_FEWEST_STRIPS = 6  # With fewer, a caller that uses symmetry would compute too many distances twice.
_MOST_BLOCK_ENTRIES = 2**25
_CENTRE_ROWS = 32  # Enough rows for their mean to lie among the rest.
# A square below this many epsilons of |x|² + |y|² has lost too many digits, and is summed directly.
_CANCELLED = 5e5
_DOUBTFUL = -1.0  # Marks such a pair until then.


class Euclidean(Metric):
    """Differences are taken in float64, and only the distance is rounded to float32."""

    def __init__(self, points: Points) -> None:
        self.n_rows, width = points.shape
        self._direct = width <= _MOST_DIRECT_COLUMNS
        self.threaded = self._direct  # BLAS brings its own threads.
        self._points, self.exponent = rescaled(points)

    def against(self, columns: Rows) -> Filler:
        if not self._direct:
            return lambda rows, out: _fill_by_product(self._points, rows, columns, out, np.float32)
        if self._points.shape[1] == 2:
            across = np.ascontiguousarray(self._points[columns].T)
            return lambda rows, out: _fill_in_plane(self._points, rows, across, out)
        return gap_filler(self._points, columns, squared=True)

    def paired(self, rows: Rows, partners: Rows) -> Points:
        gaps = self._points[rows] - self._points[partners]
        return np.ldexp(np.sqrt(np.einsum("ij,ij->i", gaps, gaps)), -self.exponent)

    def block_rows(self, n_columns: int) -> int:
        if self._direct:
            return super().block_rows(n_columns)
        most = min(_MOST_PRODUCT_ROWS, n_columns // _FEWEST_STRIPS, _MOST_BLOCK_ENTRIES // n_columns)
        return max(_FEWEST_PRODUCT_ROWS, most)

    def matrix(self, rows: Rows) -> Block:
        if self._direct:
            return super().matrix(rows)

        def fill(part: slice, out: Block) -> None:
            # These rows are in no helpful order, so the product needs float64 to tell near points apart.
            _fill_by_product(self._points, rows[part], rows[: part.stop], out, np.float64)

        return self.mirrored(len(rows), fill)


class Centred(NamedTuple):
    """Some rows less a centre, and the squared length of each."""

    rows: Rows
    offsets: NDArray[Any]
    norms: Points


def _fill_by_product(points: Points, rows: Rows, columns: Rows, out: Block, dtype: Any) -> None:
    """|x|² + |y|² - 2xy, about the mean of ``rows``. Pairs for which that cancels are summed directly."""
    centre = points[rows[:: 1 + len(rows) // _CENTRE_ROWS]].mean(axis=0)
    tolerance = _CANCELLED * float(np.finfo(dtype).eps)
    left = _centred(points, rows, centre, dtype)
    for low in range(0, len(columns), _PRODUCT_CHUNK):
        right = _centred(points, columns[low : low + _PRODUCT_CHUNK], centre, dtype)
        products = left.offsets @ right.offsets.T
        _finish(points, left, right, products, tolerance, out, low)


def _centred(points: Points, rows: Rows, centre: Points, dtype: Any) -> Centred:
    offsets = np.empty((len(rows), len(centre)), dtype=dtype)
    norms = np.empty(len(rows))
    _subtract(points, rows, centre, offsets, norms)
    return Centred(rows, offsets, norms)


@vector_kernel
def _subtract(points: Points, rows: Rows, centre: Points, offsets: NDArray[Any], norms: Points) -> None:
    for i in range(len(rows)):
        point = points[rows[i]]
        offset = offsets[i]
        norm = 0.0
        for d in range(len(centre)):
            value = point[d] - centre[d]
            offset[d] = value
            norm += value * value
        norms[i] = norm


@vector_kernel
def _finish(
    points: Points,
    left: Centred,
    right: Centred,
    products: NDArray[Any],
    tolerance: float,
    out: Block,
    low: int,
) -> None:
    """Turn ``products`` into the distances in the columns of ``out`` from ``low`` on."""
    right_norms = right.norms
    n = len(right_norms)
    for i in range(len(left.rows)):
        norm = left.norms[i]
        product = products[i]
        target = out[i, low : low + n]
        n_doubtful = 0
        for j in range(n):
            both_norms = norm + right_norms[j]
            square = both_norms - 2.0 * product[j]
            is_doubtful = square < tolerance * both_norms
            target[j] = np.float32(_DOUBTFUL) if is_doubtful else np.sqrt(np.float32(square))
            n_doubtful += is_doubtful
        if n_doubtful == 0:
            continue
        x = points[left.rows[i]]
        for j in range(n):
            if target[j] == _DOUBTFUL:
                y = points[right.rows[j]]
                square = 0.0
                for d in range(len(x)):
                    square += (x[d] - y[d]) ** 2
                target[j] = np.sqrt(square)


@vector_kernel
def _fill_in_plane(points: Points, rows: Rows, across: Points, out: Block) -> None:
    xs, ys = across[0], across[1]
    for i in range(len(rows)):
        x, y = points[rows[i], 0], points[rows[i], 1]
        target = out[i]
        for j in range(len(target)):
            square = (xs[j] - x) ** 2 + (ys[j] - y) ** 2
            target[j] = np.sqrt(np.float32(square))
