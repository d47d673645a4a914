"""What operators are, and what they may ask of a problem."""

from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permclust_operators.geometry import Geometry

Permutation: TypeAlias = NDArray[np.int64]
Labels: TypeAlias = NDArray[np.int64]


class LimitsView(Protocol):
    """From ``fewest`` to ``most`` clusters, each of at least ``floor`` rows."""

    @property
    def fewest(self) -> int: ...

    @property
    def most(self) -> int: ...

    @property
    def floor(self) -> int: ...


class ProblemView(Protocol):
    """The part of a problem that the built-in operators use.

    Genes below ``n_points`` are points. Any others belong to the decoder, and have no distances.
    """

    is_compact: bool

    @property
    def n_points(self) -> int:
        """The number of points in the search."""

    @property
    def n_genes(self) -> int:
        """The length of a permutation."""

    @property
    def distances(self) -> NDArray[np.float32]:
        """The read-only distances between the points."""

    @property
    def geometry(self) -> Geometry:
        """The distances in the form that kernels read, whether or not the problem has a matrix."""

    @property
    def is_raw(self) -> bool:
        """Whether the objective's usual floor on a cluster's size has been lifted."""

    @property
    def neighbours(self) -> NDArray[np.int64]:
        """For each point, up to ten other points, nearest first."""

    @property
    def limits(self) -> LimitsView:
        """The limits on the clusters of those points."""

    def distances_from(self, point: int) -> NDArray[np.float32]:
        """One row of `distances`, which needs no matrix."""

    def complete(self, path: Permutation) -> Permutation:
        """Turn an order of the points into a permutation, by adding any genes of the decoder's."""

    def cut(self, permutation: Permutation) -> Labels:
        """Decode a permutation into a label for each point."""

    def join(self, labels: Labels) -> Permutation:
        """Write a label for each point as a permutation."""


class Mutation(Protocol):
    """Returns a changed copy of a permutation."""

    def __call__(
        self, permutation: Permutation, problem: ProblemView, rng: np.random.Generator, /
    ) -> Permutation: ...


class Crossover(Protocol):
    """Returns two children of two permutations."""

    def __call__(
        self, a: Permutation, b: Permutation, problem: ProblemView, rng: np.random.Generator, /
    ) -> tuple[Permutation, Permutation]: ...


class Constructor(Protocol):
    """Builds a permutation from nothing."""

    def __call__(self, problem: ProblemView, rng: np.random.Generator, /) -> Permutation: ...
