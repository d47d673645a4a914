"""One numbering and one hash for each partition, however its clusters were labelled."""

import numpy as np

from permclust._support.arrays import Floats, Ints, blocks
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

_FEW_LABELS = 10**5  # More are counted a block at a time, so as to make no copy of them all.


def numbered(labels: Labels) -> tuple[Labels, int, int]:
    """Labels from 0 to n-1, renumbered in order of first appearance; then k, and a 64-bit hash.

    k is -1 if a label is out of that range.
    """
    numbers = labels.astype(np.int64)
    k, hashed = _renumber(numbers, np.empty(len(numbers), dtype=np.int64))
    return numbers, k, hashed


def renumber(labels: Labels, k: int) -> None:
    """Renumber labels from 0 to k-1 in order of first appearance, in place. -1 stays -1."""
    _renumber_clustered(labels, np.full(k, -1))


def number_each(labelings: Ints) -> tuple[list[int], list[int]]:
    """`numbered` for every row, in place. Returns each row's k and hash."""
    found = np.empty((2, len(labelings)), dtype=np.int64)
    _renumber_each(labelings, np.empty(labelings.shape[1], dtype=np.int64), found)
    counts, hashes = found.tolist()
    return counts, hashes


def sizes(labels: Labels) -> Ints:
    """The size of each cluster, without the label -1."""
    if len(labels) <= _FEW_LABELS:
        return np.bincount(labels[labels >= 0])
    counts = np.zeros(int(labels.max()) + 2, dtype=np.int64)
    for part in blocks(len(labels)):
        counts += np.bincount(np.add(labels[part], 1, dtype=np.int64), minlength=len(counts))
    return counts[1:]


def sizes_in_rows(labels: Labels, counts: Ints) -> Ints:
    """The size of each cluster, where each point stands for ``counts`` rows."""
    sizes = np.zeros(int(labels[labels.argmax()]) + 1, dtype=np.int64)
    _add_counts(labels, counts, sizes)
    return sizes


def merged(labels: Labels, merges: Ints) -> tuple[Labels, int, int]:
    """`numbered` of ``labels`` after joining the clusters of each pair of points in ``merges``."""
    joined = labels.copy()
    _merge(joined, merges, np.arange(len(joined)))
    return numbered(joined)


def merges_of(linkage: Floats) -> Ints:
    """The steps of one of SciPy's linkage matrices, as pairs of points."""
    nodes = linkage[:, :2].astype(np.int64)
    point_under = list(range(len(nodes) + 1))
    for left in nodes[:, 0].tolist():
        point_under.append(point_under[left])
    return np.array(point_under)[nodes]


@kernel
def _add_counts(labels: Labels, counts: Ints, sizes: Ints) -> None:
    for j in range(len(labels)):
        sizes[labels[j]] += counts[j]


@kernel
def _renumber(labels: Labels, number_of: Ints) -> tuple[int, int]:
    n, k = len(labels), 0
    for j in range(len(number_of)):
        number_of[j] = -1
    for j in range(n):
        old = np.uint64(labels[j])
        if old >= np.uint64(len(number_of)):
            return -1, 0
        if number_of[old] < 0:
            number_of[old] = k
            k += 1
        labels[j] = number_of[old]
    hashed = np.uint64(0)
    for j in range(n):  # A sum of SplitMix64 values, which vectorises.
        x = (np.uint64(labels[j] * n + j) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        hashed += x ^ (x >> np.uint64(31))
    return k, np.int64(hashed)  # type: ignore[return-value]


@kernel
def _renumber_clustered(labels: Labels, number_of: Ints) -> None:
    k = 0
    for j in range(len(labels)):
        if labels[j] >= 0:
            if number_of[labels[j]] < 0:
                number_of[labels[j]] = k
                k += 1
            labels[j] = number_of[labels[j]]


@kernel
def _renumber_each(labelings: Ints, number_of: Ints, found: Ints) -> None:
    for i in range(len(labelings)):
        found[0, i], found[1, i] = _renumber(labelings[i], number_of)


@kernel
def _merge(labels: Labels, merges: Ints, into: Ints) -> None:
    k = 0
    for j in range(len(labels)):
        k = max(k, labels[j] + 1)
    for i in range(len(merges)):
        a, b = into[labels[merges[i, 0]]], into[labels[merges[i, 1]]]
        for c in range(k):
            into[c] = b if into[c] == a else into[c]
    for j in range(len(labels)):
        labels[j] = into[labels[j]]


@kernel
def first_repeat(genes: Ints) -> int:
    """The position of the first gene that is out of range or seen before; -1 in a permutation."""
    seen = np.zeros(len(genes), np.int64)
    for i in range(len(genes)):
        if not 0 <= genes[i] < len(genes) or seen[genes[i]]:
            return i
        seen[genes[i]] = 1
    return -1
