"""Clustering by permutation search: the number of clusters comes out of the search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name is imported on first use, so a script pays only for the libraries that it needs.
_HOMES = {
    "algorithms.construction": ["Construction"],
    "algorithms.genetic": ["GeneticAlgorithm"],
    "algorithms.kmeans": ["KMeans"],
    "algorithms.linkage": ["Linkage"],
    "algorithms.nsga2": ["NSGA2"],
    "algorithms.protocol": ["Algorithm"],
    "algorithms.random_search": ["RandomSearch"],
    "algorithms.swarm": ["ParticleSwarm"],
    "algorithms.tabu": ["TabuSearch"],
    "algorithms.variation": ["Adaptive"],
    "deap_adapter": ["from_deap"],
    "decoders": ["BatchDecoder", "Decoder", "LongEdges", "Separators", "Split", "Threshold"],
    "estimator": ["PermutationClustering"],
    "search.evaluator": ["Evaluator"],
    "search.progress": ["Progress"],
    "experiment": ["Experiment", "Results", "compare_operator", "grid", "load_results"],
    "metrics": ["Gower"],
    "constraints": ["Capacity", "Constraint"],
    "objectives": [
        "CalinskiHarabasz",
        "Connectivity",
        "DaviesBouldin",
        "Diversity",
        "Dunn",
        "PairSum",
        "Medoids",
        "Climber",
        "Effort",
        "Objective",
        "Scorer",
        "Silhouette",
        "SumOfSquares",
        "Sweep",
    ],
    "balance": ["balanced_groups"],
    "scores": ["silhouette_samples", "silhouette_score"],
    "algorithms.operator_check": ["check_operator"],
    "polish": ["LocalSearch", "MergedCells"],
    "problem": ["Problem"],
    "result": ["Interrupted", "Result"],
    "selection": ["Roulette", "Tournament"],
    "solver": ["solve"],
    "stop": ["Stop"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
_MODULES = ["datasets", "operators", "plotting", "progress", "threads"]

__all__ = sorted(_HOME_OF)

if TYPE_CHECKING:
    from permclust.algorithms.construction import Construction
    from permclust.algorithms.genetic import GeneticAlgorithm
    from permclust.algorithms.kmeans import KMeans
    from permclust.algorithms.linkage import Linkage
    from permclust.algorithms.nsga2 import NSGA2
    from permclust.algorithms.operator_check import check_operator
    from permclust.algorithms.protocol import Algorithm
    from permclust.algorithms.random_search import RandomSearch
    from permclust.algorithms.swarm import ParticleSwarm
    from permclust.algorithms.tabu import TabuSearch
    from permclust.algorithms.variation import Adaptive
    from permclust.balance import balanced_groups
    from permclust.constraints import Capacity, Constraint
    from permclust.deap_adapter import from_deap
    from permclust.decoders import BatchDecoder, Decoder, LongEdges, Separators, Split, Threshold
    from permclust.estimator import PermutationClustering
    from permclust.experiment import Experiment, Results, compare_operator, grid, load_results
    from permclust.metrics import Gower
    from permclust.objectives import (
        CalinskiHarabasz,
        Climber,
        Connectivity,
        DaviesBouldin,
        Diversity,
        Dunn,
        Effort,
        Medoids,
        Objective,
        PairSum,
        Scorer,
        Silhouette,
        SumOfSquares,
        Sweep,
    )
    from permclust.polish import LocalSearch, MergedCells
    from permclust.problem import Problem
    from permclust.result import Interrupted, Result
    from permclust.scores import silhouette_samples, silhouette_score
    from permclust.search.evaluator import Evaluator
    from permclust.search.progress import Progress
    from permclust.selection import Roulette, Tournament
    from permclust.solver import solve
    from permclust.stop import Stop


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"permclust.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'permclust' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"permclust.{_HOME_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
