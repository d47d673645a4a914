"""How alike two partitions of the same points are."""

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

#: Adjusted Rand indices: below which partitions differ plainly, and from which they differ only at borders.
DIFFERENT, SAME = 0.8, 0.95


def agreement(first: Labels, second: Labels) -> float:
    """The adjusted Rand index (Hubert and Arabie, 1985): 1 for equal partitions, and about 0 by chance."""
    return float(agreements(first[None] + 1, second[None] + 1)[0, 0])  # Outliers count as a cluster.


def agreements(partitions: Ints, others: Ints | None = None) -> Floats:
    """The `agreement` of each row of labels from 0 with each of the ``others``, or else with each row."""
    columns = partitions if others is None else others
    levels, n = columns.max(axis=1) + 1, partitions.shape[1]
    pairs, table = (
        np.zeros((len(partitions), len(columns))),
        np.zeros((partitions.max() + 1) * levels.max(), np.int32),
    )
    _count_shared_pairs(partitions, columns, levels, others is None, table, pairs)
    in_both = (np.maximum(pairs, pairs.T) if others is None else pairs) / (n * (n - 1) / 2)
    in_rows, in_columns = (np.array(list(map(share_of_pairs, rows))) for rows in (partitions, columns))
    return adjusted(in_both, in_rows[:, None], in_columns)


def share_of_pairs(labels: Labels) -> float:
    """The share of all pairs of points that are in one cluster."""
    sizes = np.bincount(labels)
    return float(sizes @ (sizes - 1)) / (len(labels) * (len(labels) - 1))


def adjusted(in_both: Floats | float, in_first: Floats | float, in_second: Floats | float) -> Floats:
    """The adjusted Rand index, from the shares of all pairs that two partitions join."""
    by_chance = np.multiply(in_first, in_second)
    room = np.add(in_first, in_second) / 2 - by_chance
    return np.where(room > 0, (in_both - by_chance) / np.where(room > 0, room, 1), 1.0)


def best_matches(labels: Labels, others: Labels, k: int) -> Floats:
    """For each of k clusters, Jaccard's index with the most similar of the ``others`` (Hennig, 2007)."""
    width = int(others.max()) + 1
    shared = np.bincount(labels * width + others, minlength=k * width).reshape(k, width)
    return (shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared).clip(1)).max(axis=1)


@kernel
def _count_shared_pairs(
    rows: Ints, columns: Ints, levels: Ints, is_symmetric: bool, table: np.ndarray, pairs: Floats
) -> None:
    """The pairs that both of two partitions join.

    The ``table`` of their clusters is kept at 0 between uses.
    """
    for a in range(len(rows)):
        for b in range(a + 1 if is_symmetric else len(columns)):
            first, second, width, total, last = rows[a], columns[b], levels[b], 0, np.uint64(0)
            for point in range(len(first)):
                cell = np.uint64(first[point] * width + second[point])
                total += table[cell]
                table[cell] += 1
                last = max(last, cell)
            for place in range(int(last) + 1):
                table[place] = 0
            pairs[a, b] = total
