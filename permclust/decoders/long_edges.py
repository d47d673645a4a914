"""Decoders that read a permutation as a path, and cut it at long edges.

The paper says only that long edges mark the borders of clusters, so both rules are reconstructions.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from permclust._support import checks
from permclust._support.arrays import Ints, Matrix
from permclust.decoders.chaining import chain
from permclust.decoders.protocol import BatchDecoder, Candidates
from permclust.view import ProblemView
from permclust_operators.jit import inner_kernel, kernel
from permclust_operators.protocols import Labels, Permutation

_UNCUTTABLE = -1


class _PathDecoder(BatchDecoder):
    def encode(self, labels: Labels, problem: ProblemView) -> Permutation:
        """Short paths through the clusters, joined by long edges. Not every partition can be written so."""
        return chain(labels, problem)


@dataclass(frozen=True)
class LongEdges(_PathDecoder, trusted=True):
    """Cuts the longest edges first, skipping a cut that breaks the size limit or makes k unreachable.

    With k given it stops at k pieces. Otherwise it keeps the best count up to ``max_clusters``.
    Of equal edges the earlier is cut first, and of equal scores the fewer clusters win.
    """

    def candidates(self, permutations: Ints, problem: ProblemView) -> Candidates:
        """The finest cut of each permutation, and the way back to the coarsest."""
        fewest, most = problem.limits.fewest, problem.limits.most
        cuts = _cut(permutations, problem, fewest)
        if fewest == most:
            return Candidates(cuts.labels)
        optional = [edges[fewest - 1 : count] for edges, count in zip(cuts.edges, cuts.counts, strict=True)]
        return Candidates(cuts.labels, [edges[::-1].copy() for edges in optional])


@dataclass(frozen=True)
class Threshold(_PathDecoder, trusted=True):
    """Cuts each edge longer than the mean plus ``z`` standard deviations, longest first, within the limits.

    It finds k itself, which may be 1.
    """

    z: float = 2.0

    def __post_init__(self) -> None:
        checks.number("z", self.z)

    def check(self, problem: ProblemView) -> None:
        """Refuse a problem that fixes the least number of clusters."""
        for name in ("n_clusters", "min_clusters"):
            if getattr(problem.specification, name) is not None:
                raise ValueError(f"Threshold finds k itself, so it cannot honour {name}; use LongEdges")

    def candidates(self, permutations: Ints, problem: ProblemView) -> Candidates:
        """The one cut of each permutation."""
        return Candidates(_cut(permutations, problem, 1, float(self.z)).labels)


class _Cuts(NamedTuple):
    """For each path: its labels, the two points of each edge in the order of cutting, and their number."""

    labels: Ints
    edges: Ints
    counts: Ints


def _cut(paths: Ints, problem: ProblemView, needed: int, z: float | None = None) -> _Cuts:
    count, n = paths.shape
    cuts = _Cuts(
        labels=np.empty((count, n), dtype=np.int64),
        edges=np.empty((count, problem.limits.most - 1, 2), dtype=np.int64),
        counts=np.empty(count, dtype=np.int64),
    )
    lengths = np.zeros(n, dtype=np.float32)
    floor = min(problem.limits.floor, n // needed)  # Only merged points, for `complete`, can be so few.
    rule = needed, floor, z is not None, z or 0.0
    _cut_paths(problem.distances, paths, *rule, lengths, lengths.view(np.int32), cuts)
    return cuts


@kernel
def _cut_paths(
    distances: Matrix,
    paths: Ints,
    needed: int,
    floor: int,
    has_threshold: bool,
    z: float,
    lengths: Matrix,
    length_bits: np.ndarray,
    cuts: _Cuts,
) -> None:
    """Cut each path into at least ``needed`` pieces of at least ``floor``. Edge i ends at position i."""
    n, most_cuts = paths.shape[1], cuts.edges.shape[1]
    keys = np.empty(n, np.int64)
    bounds = np.empty(most_cuts + 2, np.int64)
    for row in range(len(paths)):
        path = paths[row]
        for i in range(n - 1):
            lengths[i + 1] = distances[np.uint64(path[i]), np.uint64(path[i + 1])]
        for i in range(n):  # Length, then earliness: the greatest key is the next edge to cut.
            key = np.int64(length_bits[i] & 0x7FFFFFFF) << 32 | (n - i)
            keys[i] = key if floor <= i <= n - floor else _UNCUTTABLE
        threshold = _mean_plus_deviations(lengths[1:], z) if has_threshold else -1.0

        bounds[0], bounds[1] = 0, n
        count = 0
        slack = n // floor - needed  # How many more pieces would fit than are needed.
        while count < most_cuts:
            greatest = _UNCUTTABLE
            for i in range(n):
                greatest = max(greatest, keys[i])
            at = n - (greatest & 0xFFFFFFFF)
            if greatest == _UNCUTTABLE or lengths[at] <= threshold:
                break
            keys[at] = _UNCUTTABLE
            piece = 0
            while bounds[piece + 1] < at:
                piece += 1
            remainders = (at - bounds[piece]) % floor + (bounds[piece + 1] - at) % floor
            if remainders >= floor:  # The two parts hold one piece fewer than the whole did.
                if slack == 0:
                    continue
                slack -= 1
            for i in range(count + 1, piece, -1):
                bounds[i + 1] = bounds[i]
            bounds[piece + 1] = at
            for i in range(at - floor + 1, at + floor):
                keys[i] = _UNCUTTABLE
            cuts.edges[row, count, 0] = path[at - 1]
            cuts.edges[row, count, 1] = path[at]
            count += 1

        cuts.counts[row] = count
        labels = cuts.labels[row]
        for piece in range(count + 1):
            members = path[bounds[piece] : bounds[piece + 1]]
            for i in range(len(members)):
                labels[np.uint64(members[i])] = piece


@inner_kernel
def _mean_plus_deviations(values: Matrix, z: float) -> float:
    count = max(1, len(values))
    total, scatter = 0.0, 0.0
    for i in range(len(values)):
        total += values[i]
    for i in range(len(values)):
        scatter += (values[i] - total / count) ** 2
    return total / count + z * np.sqrt(scatter / count)
