"""A list of objectives, as one that has the needs of them all."""

from collections.abc import Sequence
from typing import Any

from permclust.objectives.protocol import Objective
from permclust.objectives.scorer import Scorer
from permclust.view import ProblemView
from permclust_operators.protocols import Labels


class Several(Objective):
    """Wherever one number is needed, it is that of the first of the ``members``.

    They trade against each other, so k may be free even if one of them could not choose it.
    """

    needs_every_partition = True

    def __init__(self, members: Sequence[Objective]) -> None:
        self.members = tuple(members)
        self.minimised = members[0].minimised
        self.needs_coordinates = any(member.needs_coordinates for member in members)
        self.needs_matrix = any(member.needs_matrix for member in members)
        self.needs_exact_distances = any(member.needs_exact_distances for member in members)
        self.is_compact = any(member.is_compact for member in members)
        self.takes_weights = all(member.takes_weights for member in members)
        self.guards = "none" if all(member.guards == "none" for member in members) else "sizes"

    @property
    def name(self) -> str:
        return " and ".join(member.name for member in self.members)

    def value(self, labels: Labels, problem: ProblemView) -> float:
        return self.members[0].value(labels, problem.for_objective(self.members[0]))

    def scorer(self, problem: ProblemView, incremental: bool = True) -> Scorer:
        return self.members[0].scorer(problem.for_objective(self.members[0]), incremental)

    def details(self, labels: Labels, problem: ProblemView) -> dict[str, Any]:
        details: dict[str, Any] = {}
        for member in self.members:
            details |= member.details(labels, problem.for_objective(member))
        return details


def members_of(objective: Objective) -> tuple[Objective, ...]:
    """The objectives in a list, or the only one."""
    return objective.members if isinstance(objective, Several) else (objective,)
