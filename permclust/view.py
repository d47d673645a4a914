"""What plug-ins see of a problem. It is read-only, and no plug-in imports `Problem` itself."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import ArrayLike

from permclust._support.arrays import Floats, Ints
from permclust.reduction.space import SearchSpace
from permclust_operators import protocols
from permclust_operators.protocols import Labels


class ProblemView(protocols.ProblemView, Protocol):
    """What an operator sees, and what objectives, constraints and decoders need besides.

    `Problem` describes each part. Those that are plug-ins themselves see this view, so they are untyped here.
    """

    space: SearchSpace
    rows: Ints
    sampled: bool
    n_clusters: int | None
    ceiling: int
    objective_name: str

    @property
    def specification(self) -> Any: ...

    @property
    def objective(self) -> Any: ...

    @property
    def feasible_set(self) -> Any: ...

    @property
    def constraints(self) -> Sequence[Any]: ...

    @property
    def weights(self) -> Floats: ...

    @property
    def counts(self) -> Ints: ...

    def value(self, labels: ArrayLike) -> float: ...

    def fit_to_limits(self, labels: Labels) -> Labels: ...

    def scorer(self, incremental: bool = True) -> Any: ...

    def for_objective(self, objective: Any) -> "ProblemView": ...
