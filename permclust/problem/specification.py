"""What was asked of a clustering: checked, frozen, and with its plug-ins resolved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from permclust import metrics
from permclust._support import checks
from permclust._support.arrays import Ints
from permclust.constraints.capacity import Capacity
from permclust.constraints.pairs import checked_centres, checked_pairs
from permclust.constraints.protocol import Constraint, ConstraintSetting, Predicate, as_constraints
from permclust.constraints.rules import Rules
from permclust.decoders import Decoder, LongEdges, Split, Threshold
from permclust.objectives import BUILT_IN, Diversity, Objective, PairSum, as_objective
from permclust.objectives.function import FunctionObjective
from permclust.objectives.protocol import Guards, ObjectiveSetting
from permclust.objectives.several import Several, members_of
from permclust.weights import Weights

#: On k, for data so small that its square root would be less.
LEAST_DEFAULT_CAP = 10
_HEADROOM = 1.5  # Not every cluster is plain enough to have been counted.


@dataclass(frozen=True, eq=False)
class Specification:
    """The arguments of `Problem` that are not its data. None leaves a limit to its default.

    Attributes
    ----------
    rules
        The largest size, loads, pairs and centres, for the rows of the data.
    guards
        The objective's own, unless the points need none.
    ties_are_rounding
        Whether the default cap on k counts distinct rows, since the gaps between those are no clusters.
    """

    n_clusters: int | None
    min_clusters: int | None
    max_clusters: int | None
    min_cluster_size: int | None
    rules: Rules
    constraints: tuple[Constraint, ...]
    objective: Objective
    decoder: Decoder | None
    safeguards: bool
    memory_limit: int
    guards: Guards
    ties_are_rounding: bool = False

    @classmethod
    def of(
        cls,
        n_rows: int,
        *,
        n_clusters: int | None = None,
        min_clusters: int | None = None,
        max_clusters: int | None = None,
        min_cluster_size: int | None = None,
        max_cluster_size: int | None = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        loads: ArrayLike | None = None,
        min_load: ArrayLike | None = None,
        max_load: ArrayLike | None = None,
        centres: ArrayLike | None = None,
        constraints: Sequence[ConstraintSetting] = (),
        objective: ObjectiveSetting = "silhouette",
        decoder: Decoder | None = None,
        safeguards: bool = True,
        memory_limit: int = 2**30,
    ) -> Self:
        """From a user's arguments, for a table of ``n_rows``."""
        checks.whole("max_cluster_size", max_cluster_size, 1, optional=True)
        checks.flag("safeguards", safeguards)
        checks.number("memory_limit", memory_limit, 1)
        if decoder is not None:
            checks.plug_in("decoder", decoder, "decode", "LongEdges()")
        resolved = as_objective(objective)
        checks.whole("n_clusters", n_clusters, 1, optional=True)
        fixed = checked_centres(centres, n_rows)
        if n_clusters is None and resolved.needs_k and len(fixed):
            n_clusters = len(fixed)
        if isinstance(resolved, PairSum) and n_clusters is None:
            min_clusters, max_clusters = min_clusters or 1, max_clusters or max(n_rows, min_clusters or 1)
        if isinstance(resolved, Diversity) and n_clusters is not None and max_cluster_size is None:
            if min_cluster_size is None:
                min_cluster_size, max_cluster_size = equal_sizes(n_rows, n_clusters)
            else:
                max_cluster_size = n_rows  # Any such rule keeps equal rows from becoming one point.
        rules = Rules(
            n_rows,
            None if max_cluster_size is None else int(max_cluster_size),
            checked_pairs("must_link", must_link, n_rows),
            checked_pairs("cannot_link", cannot_link, n_rows),
            Capacity.of(n_rows, loads, min_load, max_load, fixed, n_clusters),
            fixed,
        )
        return cls(
            n_clusters=n_clusters,
            min_clusters=min_clusters,
            max_clusters=max_clusters,
            min_cluster_size=min_cluster_size,
            rules=rules,
            constraints=as_constraints(constraints),
            objective=resolved,
            decoder=decoder,
            safeguards=safeguards,
            memory_limit=int(memory_limit),
            guards=resolved.guards,
        )

    def __post_init__(self) -> None:
        for name in ("n_clusters", "min_clusters", "max_clusters", "min_cluster_size"):
            checks.whole(name, getattr(self, name), 1, optional=True)
        given = [name for name in ("min_clusters", "n_clusters", "max_clusters") if getattr(self, name)]
        for low, high in pairwise(given):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low}={getattr(self, low)} is more than {high}={getattr(self, high)}")
        if self.objective.needs_k and self.n_clusters is None:
            raise ValueError(f"the objective {self.objective.name} cannot choose k itself: give n_clusters")

    def as_arguments(self) -> dict[str, Any]:
        """The arguments for `of` that give this, in a form that can be stored and compared."""
        return {
            "n_clusters": self.n_clusters,
            "min_clusters": self.min_clusters,
            "max_clusters": self.max_clusters,
            "min_cluster_size": self.min_cluster_size,
            "decoder": self.decoder,
            "objective": _as_setting(self.objective),
            "constraints": tuple(
                one.is_met if isinstance(one, Predicate) else one for one in self.constraints
            ),
            "safeguards": self.safeguards,
            "memory_limit": self.memory_limit,
            "max_cluster_size": self.rules.max_size,
            "must_link": _as_tuples(self.rules.must_link),
            "cannot_link": _as_tuples(self.rules.cannot_link),
        } | _of_territories(self.rules)

    def weights(self, sample_weight: Any) -> Weights:
        """The rows' weights.

        A centre must be in the search, and where costs are measured to it, it has none.
        """
        weights, centres = Weights.of(sample_weight, self.rules.n), self.rules.centres
        if weights.given is None or weights.given[centres].all():
            return weights
        if not self.objective.has_centres:
            row = centres[weights.given[centres].argmin()]
            raise ValueError(f"row {row} is a centre, so its sample_weight cannot be 0")
        given = weights.given.copy()
        given[centres[given[centres] == 0]] = given[given > 0].min()
        return Weights.of(given, self.rules.n)

    def with_clusters(self, n_clusters: int) -> Self:
        """The same, with k fixed. Diversity's equal sizes stay equal."""
        loads = self.rules.loads
        if loads and (np.ndim(loads.least) or np.ndim(loads.most)) and n_clusters != len(loads.centres):
            raise ValueError(f"the limits on loads are for {len(loads.centres)} clusters, not {n_clusters}")
        other = replace(self, n_clusters=n_clusters, min_clusters=None, max_clusters=None)
        sizes = self.min_cluster_size, self.rules.max_size
        if not isinstance(self.objective, Diversity) or sizes != equal_sizes(self.rules.n, self.fewest):
            return other
        least, most = equal_sizes(self.rules.n, n_clusters)
        return replace(other, min_cluster_size=least, rules=replace(self.rules, max_size=most))

    def check_suits(self, metric: metrics.MetricSetting, is_weighted: bool) -> None:
        """Refuse data that lacks what the objective needs, or has weights that it would ignore."""
        objective, metric_name = self.objective, metrics.name_of(metric)
        if (metric == "affinity") != any(isinstance(member, PairSum) for member in members_of(objective)):
            raise ValueError(
                'the objective pair_sum and metric="affinity" need each other, '
                f"but the objective is {objective.name} and the metric is {metric_name!r}"
            )
        if isinstance(objective, PairSum | Diversity) and isinstance(
            self.decoder, LongEdges | Threshold | Split
        ):
            raise ValueError(
                f"the decoder {checks.name_of(self.decoder)} cuts out compact clusters, so it cannot serve "
                f"the objective {objective.name}; use Separators, which is the default"
            )
        if objective.needs_coordinates and metric not in metrics.EUCLIDEAN:
            raise ValueError(
                f"the objective {objective.name} needs coordinates and Euclidean distance, "
                f"not the metric {metric_name!r}"
            )
        if is_weighted and not objective.takes_weights:
            raise ValueError(
                f"the objective {objective.name} would ignore sample_weight. If it counts each point "
                "problem.weights times, declare that with the attribute takes_weights = True"
            )

    # The limits on k

    @property
    def fewest(self) -> int:
        """The fewest clusters that the user asks for, or else the two that make a clustering."""
        return int(self.n_clusters or self.min_clusters or 2)

    @property
    def most(self) -> int | None:
        """The most clusters that the user allows."""
        return self.n_clusters or self.max_clusters

    def default_cap(self, n: int, plain_groups: int, shown: int) -> int:
        """The default for `most`. A sample tells at most ``shown`` clusters apart, unless those are plain."""
        usual = min(round(math.sqrt(n)), shown)
        return max(LEAST_DEFAULT_CAP, usual, int(_HEADROOM * plain_groups), 2 * (self.min_clusters or 0))

    # What follows for the points

    @property
    def is_raw(self) -> bool:
        """Whether the objective's usual floor has been lifted, so that two rows can be a cluster."""
        return self.guards != "none" and self.min_cluster_size in (1, 2)

    @property
    def has_own_floor(self) -> bool:
        """Whether the user's least size is a rule, which may bind."""
        return (self.min_cluster_size or 1) > 1 and not self.is_raw

    @property
    def has_rules(self) -> bool:
        """Whether any rule is given, besides the least size."""
        return bool(self.rules.constraints or self.constraints or self.rules.are_territories)

    @property
    def counts_rows(self) -> bool:
        """Whether a rule of the user's counts rows or names them."""
        return self.has_rules or self.has_own_floor

    @property
    def has_safeguards(self) -> bool:
        """Whether the default rules against useless clusters apply."""
        return self.guards == "all" and self.safeguards and not (self.min_cluster_size or self.has_rules)

    @property
    def sets_aside(self) -> bool:
        """Whether outliers are set aside."""
        return (
            self.guards != "none"
            and self.min_cluster_size != 1
            and not self.constraints
            and not self.rules.are_territories
        )

    @property
    def merges_copies(self) -> bool:
        """Whether equal rows become one point: every plug-in takes weights, and no rule could part them."""
        decoder_takes_weights = self.decoder is None or getattr(self.decoder, "takes_weights", False)
        may_part_copies = self.counts_rows or self.is_raw
        return self.objective.takes_weights and decoder_takes_weights and not may_part_copies

    @property
    def allows_any_order(self) -> bool:
        """Whether the points may be reordered. A user's own plug-in may rely on the rows' order."""
        parts = [*members_of(self.objective), *filter(None, [self.decoder])]
        are_built_in = all(type(part).__module__.startswith("permclust.") for part in parts)
        is_a_function = any(isinstance(part, FunctionObjective) for part in parts)
        return self.merges_copies or (are_built_in and not is_a_function and not self.constraints)

    @property
    def needs_every_row(self) -> str | None:
        """The plug-in, if there is one, that cannot do with only some of the points."""
        if self.constraints:
            return "a constraint of your own"
        scores_any_rows = type(self.objective).value_of_rows is not Objective.value_of_rows
        return None if scores_any_rows else f"the objective {self.objective.name}"


def equal_sizes(n_rows: int, k: int) -> tuple[int, int]:
    """The least and the greatest size of ``k`` clusters that differ by at most one row."""
    return max(1, n_rows // k), -(-n_rows // k)


def _as_setting(objective: Objective) -> ObjectiveSetting:
    if isinstance(objective, Several):
        return tuple(map(_as_setting, objective.members))
    if isinstance(objective, FunctionObjective):
        return objective.function
    return objective.name if BUILT_IN.get(objective.name) is objective else objective


def _of_territories(rules: Rules) -> dict[str, Any]:
    """Only those that are given, so that a stored experiment without them still knows its problems."""
    given: dict[str, Any] = {"centres": tuple(rules.centres.tolist())} if len(rules.centres) else {}
    if rules.loads is not None:
        limits = {"min_load": rules.loads.least, "max_load": rules.loads.most}
        given["loads"] = rules.loads.loads
        given |= {
            name: np.asarray(limit).tolist() for name, limit in limits.items() if name in rules.loads.name
        }
    return given


def _as_tuples(pairs: Ints) -> tuple[tuple[int, ...], ...] | None:
    return tuple(map(tuple, pairs.tolist())) or None
