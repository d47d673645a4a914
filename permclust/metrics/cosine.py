"""The cosine and correlation distances, at the speed of the Euclidean one."""

import math
from typing import Any

import numpy as np

from permclust._support.arrays import blocks
from permclust._support.sparse import is_sparse
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.euclidean import Euclidean, Points
from permclust.metrics.sparse_euclidean import SparseEuclidean
from permclust_operators.jit import vector_kernel

_ROUNDING = 1e-15  # Rows that are nearer than this point the same way.


def _check_directions(points: Any, names: Rows, centred: bool) -> None:
    """Refuse a row that points nowhere."""
    if is_sparse(points):
        undefined = np.diff(points.indptr) == 0
    else:
        undefined = (points == (points[:, :1] if centred else 0)).all(axis=1)
    if undefined.any():
        name, fault = ("correlation", "has one value throughout") if centred else ("cosine", "is all zeros")
        count = np.count_nonzero(undefined)
        others = f", one of {count:,} such rows" if count > 1 else ""
        raise ValueError(
            f"row {names[undefined.argmax()]} {fault}{others}, so it has no {name} distance to any other; "
            "leave such rows out, or use another metric"
        )


class Cosine(Metric):
    """1 - cos(u, v), as half the squared distance between unit vectors, which is accurate at small angles.

    With each row ``centred`` on its own mean, it is the correlation distance. ``names`` are the rows'
    numbers, for messages.
    """

    def __init__(self, points: Any, names: Rows, centred: bool = False) -> None:
        self.n_rows = points.shape[0]
        unit_rows = directions(points, names, centred)
        self._chords = SparseEuclidean(unit_rows) if is_sparse(points) else Euclidean(unit_rows)
        self.threaded = self._chords.threaded
        self._factor = math.ldexp(0.5, -2 * self._chords.exponent)

    def against(self, columns: Rows) -> Filler:
        fill_chords = self._chords.against(columns)

        def fill(rows: Rows, out: Block) -> None:
            fill_chords(rows, out)
            _square(out, self._factor)

        return fill

    def paired(self, rows: Rows, partners: Rows) -> Points:
        return self._chords.paired(rows, partners) ** 2 / 2

    def block_rows(self, n_columns: int) -> int:
        return self._chords.block_rows(n_columns)

    def matrix(self, rows: Rows) -> Block:
        if self.threaded:
            return super().matrix(rows)
        out = self._chords.matrix(rows)
        _square(out, self._factor)
        return out


def directions(points: Any, names: Rows, centred: bool) -> Any:
    """``points`` as unit vectors, dense or sparse. A row that has no direction is refused."""
    _check_directions(points, names, centred)
    if is_sparse(points):
        return _sparse_unit_rows(points)
    unit_rows = np.empty(points.shape)
    for part in blocks(*points.shape):
        unit_rows[part] = _unit_rows(points[part], centred)
    return unit_rows


def _unit_rows(points: Points, centred: bool) -> Points:
    # A power of two takes each row near 1 without rounding, so that its squares cannot overflow or vanish.
    _, exponents = np.frexp(np.abs(points).max(axis=1, keepdims=True))
    rows = np.ldexp(points, -exponents)
    if centred:
        rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows


def _sparse_unit_rows(points: Any) -> Any:
    rows = points.copy()
    starts, counts = rows.indptr[:-1], np.diff(rows.indptr)
    rows.data /= np.repeat(np.maximum.reduceat(np.abs(rows.data), starts), counts)
    rows.data /= np.repeat(np.sqrt(np.add.reduceat(rows.data**2, starts)), counts)
    return rows


@vector_kernel
def _square(chords: Block, factor: float) -> None:
    for i in range(len(chords)):
        row = chords[i]
        for j in range(len(row)):
            distance = factor * np.float64(row[j]) ** 2
            row[j] = distance if distance >= _ROUNDING else 0.0
