"""One numbering and one name for each partition, however its clusters were labelled."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

Ints = NDArray[np.int64]


def numbered(labels: Labels) -> tuple[Labels, int, int]:
    """Labels from 0 to n-1, renumbered in order of first appearance; then k, and a 64-bit hash.

    k is -1 if a label is out of that range.
    """
    out = labels.astype(np.int64)
    return out, *_renumber(out, np.empty(len(out), dtype=np.int64))


def number_each(partitions: Ints) -> tuple[list[int], list[int]]:
    """`numbered` for every row, in place. Returns each row's k and hash."""
    found = np.empty((2, len(partitions)), dtype=np.int64)
    _renumber_each(partitions, np.empty(partitions.shape[1], dtype=np.int64), found)
    counts, hashes = found.tolist()
    return counts, hashes


def merged(labels: Labels, merges: Ints) -> tuple[Labels, int, int]:
    """`numbered` of ``labels`` after joining the clusters of each pair of points in ``merges``."""
    out = labels.copy()
    _merge(out, merges, np.arange(len(out)))
    return numbered(out)


@kernel
def _renumber(labels: Labels, number: Ints) -> tuple[int, int]:
    n, k, name = len(labels), 0, np.uint64(0)
    for j in range(n):
        number[j] = -1
    for j in range(n):
        old = np.uint64(labels[j])
        if old >= np.uint64(n):
            return -1, 0
        if number[old] < 0:
            number[old] = k
            k += 1
        labels[j] = number[old]
    for j in range(n):  # A sum of SplitMix64 values, which vectorises.
        x = (np.uint64(labels[j] * n + j) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        name += x ^ (x >> np.uint64(31))
    return k, np.int64(name)  # type: ignore[return-value]


@kernel
def _renumber_each(partitions: Ints, number: Ints, found: Ints) -> None:
    for i in range(len(partitions)):
        found[0, i], found[1, i] = _renumber(partitions[i], number)


@kernel
def _merge(labels: Labels, merges: Ints, into: Ints) -> None:
    clusters = 0
    for j in range(len(labels)):
        clusters = max(clusters, labels[j] + 1)
    for i in range(len(merges)):
        a, b = into[labels[merges[i, 0]]], into[labels[merges[i, 1]]]
        for c in range(clusters):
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
