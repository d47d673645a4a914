"""Euclidean distances that stay right far from the origin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.scale import exponent_for
from permclust_operators.jit import vector_kernel

Points = NDArray[np.float64]

_MOST_DIRECT_COLUMNS = 32  # Beyond this, a matrix product is faster than summing squared differences.
_CHUNK = 256


class Euclidean(Metric):
    """Differences are taken in float64, and only the distance is rounded to float32."""

    def __init__(self, points: Points) -> None:
        self.n_rows, width = points.shape
        shifted = points * 0.5 - points[0] * 0.5  # Halved, so that no finite input overflows.
        self._direct = self.threaded = width <= _MOST_DIRECT_COLUMNS  # BLAS brings its own threads.
        padded = width if not self._direct else 2 if width <= 2 else -(-width // 4) * 4
        self._points = np.zeros((self.n_rows, padded))
        # A shift by a far-off first row would cost digits, so it is used only to find the scale.
        exponent = exponent_for(float(np.abs(shifted).max()))
        varies = shifted.any(axis=0) if exponent else True
        np.ldexp(points, exponent, out=self._points[:, :width], where=varies)

    def against(self, columns: Rows) -> Filler:
        if self._direct:
            across = np.ascontiguousarray(self._points[columns].T)
            return lambda rows, out: _fill(self._points, rows, across, out)
        return lambda rows, out: _fill_by_product(self._points, rows, columns, out, np.float32)

    def block_rows(self, n_columns: int) -> int:
        return (
            super().block_rows(n_columns)
            if self._direct
            else max(64, min(512, n_columns // 6, 2**25 // n_columns))
        )

    def matrix(self, rows: Rows) -> Block:
        if self._direct:
            return super().matrix(rows)
        # These rows are in no helpful order, so the product needs float64 to tell near points apart.
        return self.mirrored(
            len(rows),
            lambda part, out: _fill_by_product(self._points, rows[part], rows[: part.stop], out, np.float64),
        )


def _fill_by_product(points: Points, rows: Rows, columns: Rows, out: Block, dtype: Any) -> None:
    """|x|² + |y|² - 2xy, about the mean of ``rows``. Pairs for which that cancels are summed directly."""
    centre, tolerance = points[rows[:: 1 + len(rows) // 32]].mean(axis=0), 5e5 * float(np.finfo(dtype).eps)
    left, left_norms = _centred(points, rows, centre, dtype)
    for low in range(0, len(columns), 4 * _CHUNK):
        some = columns[low : low + 4 * _CHUNK]
        right, right_norms = _centred(points, some, centre, dtype)
        _finish(left @ right.T, left_norms, right_norms, tolerance, points, rows, some, out, low)


def _centred(points: Points, rows: Rows, centre: Points, dtype: Any) -> tuple[NDArray[Any], Points]:
    out, norms = np.empty((len(rows), len(centre)), dtype=dtype), np.empty(len(rows))
    _subtract(points, rows, centre, out, norms)
    return out, norms


@vector_kernel
def _subtract(points: Points, rows: Rows, centre: Points, out: NDArray[Any], norms: Points) -> None:
    for i in range(len(rows)):
        point, target, norm = points[rows[i]], out[i], 0.0
        for d in range(len(centre)):
            value = point[d] - centre[d]
            target[d] = value
            norm += value * value
        norms[i] = norm


@vector_kernel
def _finish(
    products: NDArray[Any], left: Points, right: Points, tolerance: float, points: Points,
    rows: Rows, columns: Rows, out: Block, low: int,
) -> None:  # fmt: skip
    for i in range(len(left)):
        product, target, doubtful = products[i], out[i, low : low + len(right)], 0
        for j in range(len(right)):
            square = left[i] + right[j] - 2.0 * product[j]
            unsure = square < tolerance * (left[i] + right[j])
            target[j] = np.float32(-1.0) if unsure else np.sqrt(np.float32(square))
            doubtful += unsure
        for j in range(len(right) if doubtful else 0):
            if target[j] < 0:
                x, y, square = points[rows[i]], points[columns[j]], 0.0
                for d in range(len(x)):
                    square += (x[d] - y[d]) ** 2
                target[j] = np.sqrt(square)


@vector_kernel
def _fill(points: Points, rows: Rows, across: Points, out: Block) -> None:
    width, n = across.shape
    squares = np.empty(_CHUNK)
    chunk = n if width == 2 else _CHUNK
    for low in range(0, n, chunk):
        high = min(low + chunk, n)
        for i in range(len(rows)):
            x, target = points[rows[i]], out[i, low:high]
            if width == 2:
                p, q, a, b = across[0, low:high], across[1, low:high], x[0], x[1]
                for j in range(len(target)):
                    target[j] = np.sqrt(np.float32((p[j] - a) ** 2 + (q[j] - b) ** 2))
                continue
            for j in range(len(target)):
                squares[j] = 0.0
            for d in range(0, width, 4):
                p, q, a, b = across[d, low:high], across[d + 1, low:high], x[d], x[d + 1]
                r, s, c, e = across[d + 2, low:high], across[d + 3, low:high], x[d + 2], x[d + 3]
                for j in range(len(target)):
                    squares[j] += (p[j] - a) ** 2 + (q[j] - b) ** 2 + (r[j] - c) ** 2 + (s[j] - e) ** 2
            for j in range(len(target)):
                target[j] = np.sqrt(np.float32(squares[j]))
