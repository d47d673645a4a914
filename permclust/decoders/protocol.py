"""What a decoder is."""

from typing import ClassVar, NamedTuple, Protocol

from permclust._support import checks, partitions
from permclust._support.arrays import Ints
from permclust.view import ProblemView
from permclust_operators.protocols import Labels, Permutation


class Decoder(Protocol):
    """Cuts a permutation into clusters, within ``problem.limits``.

    A decoder may also have any of these methods:

    - ``n_genes(problem)``, if its permutations have genes besides the points;
    - ``encode(labels, problem)``, a permutation that decodes to ``labels``;
    - ``candidates(permutations, problem)``, which decodes the rows of an array at once into `Candidates`;
    - ``check(problem)``, which raises if it cannot serve the problem.

    With ``takes_weights = True`` it declares that it counts a point as ``problem.counts`` rows towards the
    least size, so that equal rows may become one point.
    """

    def decode(self, permutation: Permutation, problem: ProblemView) -> Labels:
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

    labels: Ints
    merges: list[Ints] | None = None

    def best_of_first(self, problem: ProblemView) -> Labels:
        """The numbered labels of the best partition on offer for the first permutation."""
        labels = partitions.numbered(self.labels[0])[0]
        if self.merges is None or not len(self.merges[0]):
            return labels
        level, _ = problem.scorer().best_level(labels, self.merges[0])
        return partitions.merged(labels, self.merges[0][:level])[0]


class BatchDecoder:
    """A base for decoders that cut many permutations in one call. A subclass writes `candidates`.

    ``class Mine(BatchDecoder, trusted=True)`` declares that its output needs no checks. Neither trust
    nor ``takes_weights`` is inherited. A subclass that overrides `decode` alone has each permutation decoded
    by that.
    """

    trusted: ClassVar[bool] = False
    batched: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = False

    def __init_subclass__(cls, trusted: bool = False) -> None:
        cls.trusted = trusted
        cls.takes_weights = vars(cls).get("takes_weights", False)
        cls.batched = cls.decode is BatchDecoder.decode or "candidates" in vars(cls)

    def n_genes(self, problem: ProblemView) -> int:
        """The length of a permutation."""
        return problem.n_points

    def candidates(self, permutations: Ints, problem: ProblemView) -> Candidates:
        """What each row of ``permutations`` can be cut into."""
        raise NotImplementedError

    def decode(self, permutation: Permutation, problem: ProblemView) -> Labels:
        """A label for each point."""
        checked = checks.permutation(permutation, self.n_genes(problem))
        return self.candidates(checked[None], problem).best_of_first(problem)
