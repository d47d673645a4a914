"""What a decoder is, and the checked way to call one."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from permclust._support import checks, partitions
from permclust.objectives.scorer import best_level
from permclust_operators.protocols import Labels, Permutation


class Decoder(Protocol):
    """Cuts a permutation into clusters, within ``problem.limits``.

    A decoder may also have any of these methods:

    - ``n_genes(problem)``, if its permutations have genes besides the points;
    - ``encode(labels, problem)``, a permutation that decodes to ``labels``;
    - ``candidates(permutations, problem)``, which decodes the rows of an array at once into `Candidates`;
    - ``check(problem)``, which raises if it cannot serve the problem.
    """

    def decode(self, permutation: Permutation, problem: Any) -> Labels:
        """A whole number for each of the ``problem.n_points`` points, the same within a cluster."""


class Candidates(NamedTuple):
    """The partitions that a decoder offers for several permutations.

    Attributes
    ----------
    labels
        A row of labels for each permutation, with numbers from 0 to n-1.
    merges
        For each row, pairs of points whose clusters may be joined in turn, to give ever coarser partitions
        of which the best is kept. None if there is no choice.
    """

    labels: NDArray[np.int64]
    merges: list[NDArray[np.int64]] | None = None


def candidates(
    decoder: Decoder, permutations: NDArray[np.int64], problem: Any
) -> tuple[Candidates, list[int], list[int]]:
    """Decode with any decoder. Returns numbered labels, and each row's k and hash."""
    name, n = checks.name_of(decoder), problem.n_points
    built_in = type(decoder).__module__.startswith("permclust.")
    if hasattr(decoder, "candidates") and (built_in or "candidates" in vars(type(decoder))):
        found = decoder.candidates(permutations, problem)
    else:
        rows = [
            checks.labels(decoder.decode(row.copy(), problem), n, f"the decoder {name}")
            for row in permutations
        ]
        found = Candidates(np.array(rows))
    if not built_in:
        _check(found, len(permutations), problem, name)
    return found, *partitions.number_each(found.labels)


def best_candidate(found: Candidates, problem: Any) -> Labels:
    """The numbered labels of the best partition on offer for the first permutation."""
    labels = partitions.numbered(found.labels[0])[0]
    if found.merges is None or not len(merges := found.merges[0]):
        return labels
    return partitions.merged(labels, merges[: best_level(problem.scorer().score_levels(labels, merges))])[0]


def _check(found: Candidates, count: int, problem: Any, name: str) -> None:
    limits, n = problem.limits, problem.n_points
    if found.labels.shape != (count, n) or found.labels.dtype != np.int64:
        raise ValueError(f"the decoder {name} must offer int64 labels of shape {(count, n)}")
    for row, labels in enumerate(found.labels):
        labels[:] = checks.labels(labels, n, f"the decoder {name}")
        sizes = np.bincount(labels)
        if not (limits.allow(sizes) or (len(sizes) == 1 and problem.n_clusters is None)):
            raise ValueError(
                f"the decoder {name} made {len(sizes)} clusters, the smallest of {sizes.min()} points, but "
                f"problem.limits allows {limits.fewest} to {limits.most} clusters of at least {limits.floor}"
            )
        if found.merges is not None:
            merges = found.merges[row]
            points = (
                merges.dtype == np.int64 and merges.shape[1:] == (2,) and ((merges >= 0) & (merges < n)).all()
            )
            left = len(sizes) - len(merges)
            if not points or partitions.merged(labels, merges)[1] != left or left < limits.fewest:
                raise ValueError(
                    f"the decoder {name} must offer merges of two clusters each, within the limits"
                )
