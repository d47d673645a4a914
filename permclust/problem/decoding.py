"""Calls a problem's decoder: fills in the methods that it lacks, and checks what it returns."""

import numpy as np

from permclust._support import checks, partitions
from permclust._support.arrays import Ints
from permclust.decoders import Candidates, Decoder, LongEdges
from permclust.decoders.chaining import chain
from permclust.objectives.ranks import highest_level
from permclust.problem.feasible_set import FeasibleSet
from permclust.view import ProblemView
from permclust_operators.protocols import Labels, Permutation


class Decoding:
    """A ``decoder`` that has agreed to serve a ``problem``, with its optional parts looked up once.

    Attributes
    ----------
    n_genes
        The length of a permutation.
    encodes
        Whether the decoder can write labels as a permutation itself.
    """

    def __init__(self, decoder: Decoder, problem: ProblemView, feasible_set: FeasibleSet) -> None:
        self._decoder, self._feasible_set = decoder, feasible_set
        self._subject = f"the decoder {checks.name_of(decoder)}"
        self._is_trusted = getattr(decoder, "trusted", False)
        self._candidates = getattr(decoder, "candidates", None) if getattr(decoder, "batched", True) else None
        self._encode = getattr(decoder, "encode", None)
        self.encodes = self._encode is not None
        if check := getattr(decoder, "check", None):
            check(problem)
        n_genes = getattr(decoder, "n_genes", None)
        length = problem.n_points if n_genes is None else n_genes(problem)
        checks.whole(f"n_genes of {self._subject}", length, problem.n_points)
        self.n_genes = int(length)

    def candidates(self, permutations: Ints, problem: ProblemView) -> Candidates:
        """What each row of ``permutations`` can be cut into."""
        if self._candidates is not None:
            found: Candidates = self._candidates(permutations, problem)
        else:
            rows = [self._decoder.decode(permutation.copy(), problem) for permutation in permutations]
            found = Candidates(
                np.array([checks.labels(row, problem.n_points, self._subject) for row in rows])
            )
        if not self._is_trusted:
            self._check(found, len(permutations), problem)
        return self._within_rules(found, problem) if self._feasible_set.rules.constraints else found

    def encode(self, labels: Labels, problem: ProblemView) -> Permutation:
        """A permutation for numbered labels that are within the limits."""
        if self._encode is None:
            return self.complete(chain(labels, problem), problem)
        encoded = self._encode(labels, problem)
        if self._is_trusted:
            return encoded
        return checks.permutation(encoded, self.n_genes, f"encode of {self._subject}")

    def complete(self, path: Permutation, problem: ProblemView) -> Permutation:
        """Put the decoder's own genes on the long edges of ``path``, and any that are left at its end."""
        n = problem.n_points
        n_extra = self.n_genes - n
        if n_extra == 0:
            return path
        labels = LongEdges().decode(path, problem)
        cuts = 1 + np.flatnonzero(np.diff(labels[path]))[:n_extra]
        places = np.concatenate([cuts, np.full(n_extra - len(cuts), n)])
        return np.insert(path, places, np.arange(n, self.n_genes))

    def _within_rules(self, found: Candidates, problem: ProblemView) -> Candidates:
        """A decoder knows no pair and no ceiling, so its partitions are repaired. Feasible ones stay.

        Where it offers several levels, the score alone picks one, since the repair has yet to be made.
        """
        scorer = None if found.merges is None else problem.scorer()
        for row, cut in enumerate(found.labels):
            labels = partitions.numbered(cut)[0]
            if scorer is not None and found.merges is not None and len(merges := found.merges[row]):
                level = highest_level(scorer.score_levels(labels, merges))
                labels = partitions.merged(labels, merges[:level])[0]
            cut[:] = self._feasible_set.fit_to_rules(labels)
        return Candidates(found.labels)

    def _check(self, found: Candidates, count: int, problem: ProblemView) -> None:
        limits, n, subject = self._feasible_set.limits, problem.n_points, self._subject
        if found.labels.shape != (count, n) or found.labels.dtype != np.int64:
            raise ValueError(f"{subject} must offer int64 labels of shape {(count, n)}")
        for row, labels in enumerate(found.labels):
            labels[:] = checks.labels(labels, n, subject)
            sizes = partitions.sizes_in_rows(labels, problem.geometry.counts)
            found_no_cut = len(sizes) == 1 and problem.n_clusters is None
            if not limits.allow(sizes) and not found_no_cut:
                raise ValueError(
                    f"{subject} made {len(sizes)} clusters, the smallest of {sizes.min()} points, but "
                    f"problem.limits allows {limits.fewest} to {limits.most} clusters "
                    f"of at least {limits.floor}"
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
