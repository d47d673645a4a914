"""Distances for kernels: read from the matrix where a problem has one, and otherwise computed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import lean_inner_kernel, lean_kernel


class Geometry(NamedTuple):
    """Either a read-only ``matrix`` of distances, or Euclidean coordinates. The other arrays are empty.

    ``points`` has a row for each point, and ``columns`` is its transpose, along which loops vectorise.
    A point counts ``weights`` times in an objective, at least once, and ``counts`` times in a cluster's size.
    If all of both are 1, it ``is_even``.
    """

    matrix: NDArray[np.float32]
    points: NDArray[np.float64]
    columns: NDArray[np.float64]
    weights: NDArray[np.float64]
    counts: NDArray[np.int64]
    is_even: bool

    @classmethod
    def of(cls, cells: NDArray[Any], weights: NDArray[np.float64], counts: NDArray[np.int64]) -> "Geometry":
        """From a float32 matrix, or from float64 coordinates."""
        is_even = bool(weights.max() == counts.max() == 1)
        if cells.dtype == np.float32:
            return cls(cells, np.empty((0, 0)), np.empty((0, 0)), weights, counts, is_even)
        no_matrix = np.empty((0, 0), dtype=np.float32)
        no_matrix.flags.writeable = False
        return cls(no_matrix, cells, np.array(cells.T, order="C"), weights, counts, is_even)


@lean_inner_kernel
def squared_distance(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    """The squared Euclidean distance between two vectors."""
    total = 0.0
    for axis in range(len(a)):
        total += (a[axis] - b[axis]) ** 2
    return total


@lean_kernel
def squared_distances(
    columns: NDArray[np.float64], centre: NDArray[np.float64], out: NDArray[np.float64]
) -> None:
    """Set ``out[j]`` to the squared distance from ``centre`` to the point ``columns[:, j]``."""
    width = len(centre)
    single = width % 2
    first, x = columns[0], centre[0]
    for j in range(len(out)):
        out[j] = (first[j] - x) ** 2 if single else 0.0
    for axis in range(single, width, 2):  # Two axes at a time halve the passes over `out`.
        first, x = columns[axis], centre[axis]
        second, y = columns[axis + 1], centre[axis + 1]
        for j in range(len(out)):
            out[j] += (first[j] - x) ** 2 + (second[j] - y) ** 2


@lean_kernel
def squares_from(geometry: Geometry, point: int, out: NDArray[np.float64]) -> None:
    """Fill ``out`` with the squared distance from ``point`` to every point."""
    if len(geometry.matrix):
        row = geometry.matrix[point]
        for j in range(len(out)):
            out[j] = np.float64(row[j]) ** 2
    else:
        squared_distances(geometry.columns, geometry.points[point], out)
