"""Which points are near each other, and which are the same."""

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix, blocks
from permclust.metrics.neighbours import Index, nearest_in
from permclust_operators.geometry import Geometry, squares_from
from permclust_operators.jit import kernel

_NEIGHBOURS = 10
_HILBERT_LEVELS = 15  # The curve runs through a grid of 2**15 by 2**15 cells.


def neighbours(distances: Matrix) -> Ints:
    """Each point's nearest other points, nearest first."""
    n = len(distances)
    found = np.empty((n, min(_NEIGHBOURS, n - 1)), dtype=np.int64)
    for part in blocks(n, n) if n > 1 else []:
        to_others = distances[part].copy()
        np.fill_diagonal(to_others[:, part], np.inf)
        found[part] = nearest_in(to_others, found.shape[1])
    return found


def neighbours_by_index(points: Floats) -> Ints:
    """`neighbours`, from coordinates and with no matrix."""
    n = len(points)
    found = Index(points).neighbours(points, min(_NEIGHBOURS + 1, n))
    is_itself = found == np.arange(n)[:, None]
    is_itself[~is_itself.any(axis=1), -1] = True  # Its copies have crowded it out.
    return found[~is_itself].reshape(n, -1)


def hilbert_path(columns: Floats) -> Ints:
    """The points in the order of a space-filling curve through the two widest columns, in O(n log n)."""
    lows = columns.min(axis=1)
    spans = columns.max(axis=1) - lows
    widest_first = np.argsort(-spans, kind="stable")
    first, second = widest_first[0], widest_first[min(1, len(spans) - 1)]
    scale = (2**_HILBERT_LEVELS - 1) / (spans[first] or 1.0)
    cells = ((columns[[first, second]] - lows[[first, second], None]) * scale).astype(np.int64)
    keys = np.zeros(columns.shape[1], dtype=np.int64)
    _hilbert_keys(cells[0], cells[1], keys)
    return np.sort(keys << 32 | np.arange(len(keys))) & 0xFFFFFFFF


@kernel
def _hilbert_keys(xs: Ints, ys: Ints, keys: Ints) -> None:
    for level in range(_HILBERT_LEVELS - 1, -1, -1):
        for j in range(len(keys)):
            x, y = xs[j], ys[j]
            right, upper = (x >> level) & 1, (y >> level) & 1
            keys[j] = 4 * keys[j] + ((3 * right) ^ upper)
            # In the two lower quadrants the curve is transposed, and in the right one also reversed.
            xs[j] = x if upper else ~y if right else y
            ys[j] = y if upper else ~x if right else x


def count_distinct(geometry: Geometry, n: int, enough: int) -> tuple[int, int]:
    """How many of the points differ, counted up to ``enough``, and the fewest rows at any of those."""
    return _count_distinct(geometry, enough, np.zeros(n, dtype=np.bool_), np.empty(n))


@kernel
def _count_distinct(geometry: Geometry, enough: int, seen: np.ndarray, squares: Floats) -> tuple[int, int]:
    count, fewest = 0, 2**62
    for point in range(len(seen)):
        if seen[point] or count == enough:
            continue
        squares_from(geometry, point, squares)
        copies = 0
        for j in range(len(seen)):
            seen[j] |= squares[j] == 0
            copies += geometry.counts[j] * (squares[j] == 0)
        count += 1
        fewest = min(fewest, copies)
    return count, fewest
