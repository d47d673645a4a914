"""Objectives: the protocol, and the built-in ones by name."""

from permclust.objectives.calinski_harabasz import CalinskiHarabasz
from permclust.objectives.climber import Climber, Effort, Sweep
from permclust.objectives.davies_bouldin import DaviesBouldin
from permclust.objectives.dunn import Dunn
from permclust.objectives.function import FunctionObjective
from permclust.objectives.medoids import Medoids
from permclust.objectives.pair_sums import Diversity, PairSum
from permclust.objectives.pair_sums.objective import Connectivity
from permclust.objectives.protocol import Objective, ObjectiveSetting
from permclust.objectives.scorer import Scorer
from permclust.objectives.several import Several, members_of
from permclust.objectives.silhouette import Silhouette
from permclust.objectives.sum_of_squares import SumOfSquares

__all__ = [
    "CalinskiHarabasz",
    "Climber",
    "Connectivity",
    "DaviesBouldin",
    "Diversity",
    "Dunn",
    "Effort",
    "Medoids",
    "Objective",
    "PairSum",
    "Scorer",
    "Silhouette",
    "SumOfSquares",
    "Sweep",
]

BUILT_IN: dict[str, Objective] = {
    objective.name: objective
    for objective in (
        Silhouette(),
        Silhouette("pooled"),
        Silhouette("macro"),
        SumOfSquares(),
        Medoids(),
        CalinskiHarabasz(),
        DaviesBouldin(),
        Dunn(),
        Diversity(),
        PairSum(),
        Connectivity(),
    )
}


def as_objective(setting: ObjectiveSetting) -> Objective:
    """The objective that a name, a function, an `Objective` or a list of them stands for."""
    if isinstance(setting, list | tuple) and setting:
        members = [member for each in setting for member in members_of(as_objective(each))]
        return Several(members) if len(members) > 1 else members[0]
    if isinstance(setting, Objective):
        return setting
    if isinstance(setting, str) and setting in BUILT_IN:
        return BUILT_IN[setting]
    if callable(setting) and not isinstance(setting, type):
        return FunctionObjective(setting)
    raise ValueError(
        f"objective must be a function, an Objective object or one of {', '.join(BUILT_IN)}, not {setting!r}"
    )
