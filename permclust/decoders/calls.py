"""Calls a problem's decoder: fills in the methods that it lacks, and checks what it returns."""

from typing import TYPE_CHECKING

import numpy as np

from permclust._support import checks, partitions
from permclust._support.arrays import Ints
from permclust.decoders.chaining import chain
from permclust.decoders.long_edges import LongEdges
from permclust.decoders.protocol import Candidates
from permclust.objectives.ranks import highest_level
from permclust_operators.protocols import Labels, Permutation

if TYPE_CHECKING:
    from permclust.problem import Problem


def checked_length(problem: "Problem") -> int:
    """The length of a permutation, once the decoder has agreed to serve the problem."""
    decoder = problem.decoder
    if hasattr(decoder, "check"):
        decoder.check(problem)
    n_genes = decoder.n_genes(problem) if hasattr(decoder, "n_genes") else problem.n_points
    checks.whole(f"n_genes of {_subject(problem)}", n_genes, problem.n_points)
    return int(n_genes)


def decode_all(permutations: Ints, problem: "Problem") -> Candidates:
    """What each row of ``permutations`` can be cut into."""
    decoder = problem.decoder
    if hasattr(decoder, "candidates") and getattr(decoder, "batched", True):
        found: Candidates = decoder.candidates(permutations, problem)
    else:
        rows = [decoder.decode(permutation.copy(), problem) for permutation in permutations]
        found = Candidates(
            np.array([checks.labels(row, problem.n_points, _subject(problem)) for row in rows])
        )
    if not getattr(decoder, "trusted", False):
        _check(found, len(permutations), problem)
    return _within_rules(found, problem) if problem.feasible_set.rules.constraints else found


def decode_one(permutation: Permutation, problem: "Problem") -> Labels:
    """The numbered labels of a valid permutation."""
    return decode_all(permutation[None], problem).best_of_first(problem)


def encode(labels: Labels, problem: "Problem") -> Permutation:
    """A permutation for numbered labels that are within the limits."""
    decoder = problem.decoder
    if not hasattr(decoder, "encode"):
        return complete(chain(labels, problem), problem)
    encoded = decoder.encode(labels, problem)
    if getattr(decoder, "trusted", False):
        return encoded
    return checks.permutation(encoded, problem.n_genes, f"encode of {_subject(problem)}")


def complete(path: Permutation, problem: "Problem") -> Permutation:
    """Put the decoder's own genes on the long edges of ``path``, and any that are left at its end."""
    n = problem.n_points
    n_extra = problem.n_genes - n
    if n_extra == 0:
        return path
    labels = LongEdges().decode(path, problem)
    cuts = 1 + np.flatnonzero(np.diff(labels[path]))[:n_extra]
    places = np.concatenate([cuts, np.full(n_extra - len(cuts), n)])
    return np.insert(path, places, np.arange(n, problem.n_genes))


def _within_rules(found: Candidates, problem: "Problem") -> Candidates:
    """A decoder knows no pair and no ceiling, so its partitions are repaired. Feasible ones stay as they are.

    Where it offers several levels, the score alone picks one, since the repair has yet to be made.
    """
    scorer = None if found.merges is None else problem.scorer()
    for row, cut in enumerate(found.labels):
        labels = partitions.numbered(cut)[0]
        if scorer is not None and found.merges is not None and len(merges := found.merges[row]):
            level = highest_level(scorer.score_levels(labels, merges))
            labels = partitions.merged(labels, merges[:level])[0]
        cut[:] = problem.feasible_set.fit_to_rules(labels)
    return Candidates(found.labels)


def _subject(problem: "Problem") -> str:
    return f"the decoder {checks.name_of(problem.decoder)}"


def _check(found: Candidates, count: int, problem: "Problem") -> None:
    limits, n, subject = problem.limits, problem.n_points, _subject(problem)
    if found.labels.shape != (count, n) or found.labels.dtype != np.int64:
        raise ValueError(f"{subject} must offer int64 labels of shape {(count, n)}")
    for row, labels in enumerate(found.labels):
        labels[:] = checks.labels(labels, n, subject)
        sizes = np.bincount(labels)
        found_no_cut = len(sizes) == 1 and problem.n_clusters is None
        if not limits.allow(sizes) and not found_no_cut:
            raise ValueError(
                f"{subject} made {len(sizes)} clusters, the smallest of {sizes.min()} points, but "
                f"problem.limits allows {limits.fewest} to {limits.most} clusters of at least {limits.floor}"
            )
        if found.merges is not None and not _are_valid(found.merges[row], labels, limits.fewest):
            raise ValueError(f"{subject} must offer merges of two clusters each, within the limits")


def _are_valid(merges: Ints, labels: Labels, fewest: int) -> bool:
    if merges.dtype != np.int64 or merges.shape[1:] != (2,):
        return False
    if ((merges < 0) | (merges >= len(labels))).any():
        return False
    left = labels.max() + 1 - len(merges)
    return bool(left >= fewest and partitions.merged(labels, merges)[1] == left)
