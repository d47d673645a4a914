"""Decoders that read a permutation as a path, and cut it at long edges.

The paper says only that long edges mark the borders of clusters, so both rules are reconstructions.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import checks
from permclust.decoders.chaining import chain
from permclust.decoders.protocol import Candidates, best_candidate
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels, Permutation

Ints = NDArray[np.int64]


class _PathDecoder:
    def candidates(self, permutations: Ints, problem: Any) -> Candidates:
        raise NotImplementedError

    def decode(self, permutation: Permutation, problem: Any) -> Labels:
        """A label for each point."""
        return best_candidate(
            self.candidates(checks.permutation(permutation, problem.n_points)[None], problem), problem
        )

    def encode(self, labels: Labels, problem: Any) -> Permutation:
        """Short paths through the clusters, joined by long edges. Not every partition can be written so."""
        return chain(labels, problem)


@dataclass(frozen=True)
class LongEdges(_PathDecoder):
    """Cuts the longest edges first, skipping a cut that breaks the size limit or makes k unreachable.

    With k given it stops at k pieces. Otherwise it keeps the best count up to ``max_clusters``.
    Of equal edges the earlier is cut first, and of equal scores the fewer clusters win.
    """

    def candidates(self, permutations: Ints, problem: Any) -> Candidates:
        """The finest cut of each permutation, and the way back to the coarsest."""
        fewest, most = problem.limits.fewest, problem.limits.most
        labels, cuts, counts = _cut(permutations, problem, fewest, np.nan)
        if fewest == most:
            return Candidates(labels)
        return Candidates(
            labels, [cuts[i, fewest - 1 : count][::-1].copy() for i, count in enumerate(counts)]
        )


@dataclass(frozen=True)
class Threshold(_PathDecoder):
    """Cuts each edge longer than the mean plus ``z`` standard deviations, longest first, within the limits.

    It finds k itself, which may be 1.
    """

    z: float = 2.0

    def __post_init__(self) -> None:
        checks.number("z", self.z)

    def check(self, problem: Any) -> None:
        """Refuse a problem that fixes the least number of clusters."""
        for name in ("n_clusters", "min_clusters"):
            if problem.settings[name] is not None:
                raise ValueError(f"Threshold finds k itself, so it cannot honour {name}; use LongEdges")

    def candidates(self, permutations: Ints, problem: Any) -> Candidates:
        """The one cut of each permutation."""
        return Candidates(_cut(permutations, problem, 1, float(self.z))[0])


def _cut(paths: Ints, problem: Any, needed: int, z: float) -> tuple[Ints, Ints, Ints]:
    (count, n), most, distances = paths.shape, problem.limits.most, problem.distances
    labels, cuts = np.empty((count, n), dtype=np.int64), np.empty((count, most - 1, 2), dtype=np.int64)
    counts, lengths = np.empty(count, dtype=np.int64), np.empty(n, dtype=np.float32)
    _cut_paths(
        distances,
        paths,
        needed,
        problem.limits.floor,
        z,
        lengths,
        lengths.view(np.int32),
        labels,
        cuts,
        counts,
    )
    return labels, cuts, counts


@kernel
def _cut_paths(
    distances: NDArray[np.float32], paths: Ints, needed: int, floor: int, z: float,
    lengths: NDArray[np.float32], bits: NDArray[np.int32], labels: Ints, cuts: Ints, counts: Ints,
) -> None:  # fmt: skip
    """Edge i ends at position i. ``cuts`` gets the two points of each edge, as it is cut."""
    n = paths.shape[1]
    keys, bounds = np.empty(n, np.int64), np.empty(cuts.shape[1] + 2, np.int64)
    for row in range(len(paths)):
        path = paths[row]
        for i in range(n - 1):
            lengths[i + 1] = distances[np.uint64(path[i]), np.uint64(path[i + 1])]
        for i in range(n):  # Length, then earliness: the greatest key is the next edge to cut.
            keys[i] = np.int64(bits[i] & 0x7FFFFFFF) << 32 | (n - i) if floor <= i <= n - floor else -1
        threshold = -1.0
        if z == z:
            mean, variance = 0.0, 0.0
            for i in range(1, n):
                mean += lengths[i]
            mean /= max(1, n - 1)
            for i in range(1, n):
                variance += (lengths[i] - mean) ** 2
            threshold = mean + z * np.sqrt(variance / max(1, n - 1))
        bounds[0], bounds[1] = 0, n
        count, slack = 0, n // floor - needed  # How many more pieces would fit than are needed.
        while count < cuts.shape[1]:
            best = -1
            for i in range(n):
                best = max(best, keys[i])
            at = n - (best & 0xFFFFFFFF)
            if best < 0 or lengths[at] <= threshold:
                break
            keys[at] = -1
            piece = 0
            while bounds[piece + 1] < at:
                piece += 1
            wasted = (at - bounds[piece]) % floor + (bounds[piece + 1] - at) % floor >= floor
            if wasted and slack == 0:
                continue
            slack -= wasted
            for i in range(count + 1, piece, -1):
                bounds[i + 1] = bounds[i]
            bounds[piece + 1] = at
            for i in range(at - floor + 1, at + floor):
                keys[i] = -1
            cuts[row, count, 0], cuts[row, count, 1] = path[at - 1], path[at]
            count += 1
        counts[row], out = count, labels[row]
        for piece in range(count + 1):
            run = path[bounds[piece] : bounds[piece + 1]]
            for i in range(len(run)):
                out[np.uint64(run[i])] = piece
