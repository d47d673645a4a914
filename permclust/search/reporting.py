"""Turns a finished run into its `Result`."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from permclust.problem import Problem
from permclust.result import OperatorCount, Result
from permclust.search.evaluator import Evaluator
from permclust_operators.protocols import Labels


def result(evaluator: Evaluator, algorithm: str, seed: int, reason: str) -> Result:
    """The best of the run, with a label for each row and an exact score."""
    problem, best, budget, history = evaluator.problem, evaluator.best, evaluator.budget, evaluator.history
    if best is None or best.labels is None:
        raise ValueError(f"the algorithm {algorithm} ended without evaluating anything")
    labels = problem.row_labels(best.labels) if evaluator.row_labels is None else evaluator.row_labels
    score = best.score
    if problem.sampled:  # Scores on the sample are estimates, so none of them is reported.
        score = problem.score(labels)
        history = [replace(history[-1], score=score, seconds=budget.seconds)]
    return Result(
        labels=labels,
        permutation=best.permutation,
        score=score,
        evaluations=budget.evaluations,
        iterations=budget.iterations,
        history=tuple(history),
        seed=seed,
        stop_reason=reason,
        algorithm=algorithm,
        metric=problem.metric_name,
        objective=problem.objective_name,
        counts=budget.counts,
        operators={name: OperatorCount(*tally) for name, tally in evaluator.tallies.items()},
        centroids=_centroids(problem, labels),
        notes=_notes(problem, np.bincount(labels[problem.space.kept]), best.sound),
        details=evaluator.details,
        seconds=budget.seconds,
    )


def _centroids(problem: Problem, labels: Labels) -> NDArray[np.float64] | None:
    if problem.metric_name == "precomputed":
        return None
    ends = np.bincount(labels + 1).cumsum()
    order, data = labels.argsort(kind="stable"), problem.X
    return np.array(
        [data[order[low:high]].sum(axis=0) / (high - low) for low, high in zip(ends, ends[1:], strict=False)]
    )


def _notes(problem: Problem, sizes: NDArray[np.int64], sound: bool) -> tuple[str, ...]:
    settings, notes, floor = problem.settings, [], problem.min_cluster_size
    free = settings["n_clusters"] is None and settings["max_clusters"] is None
    if len(sizes) == 1 and free:
        if not problem.distances.any():
            notes.append("All the points are identical, so there is only one cluster.")
        elif problem.max_clusters == 1:
            notes.append(f"There are too few points for two clusters of {floor}; see min_cluster_size.")
        else:
            notes.append("The decoder found no cut, so there is only one cluster.")
    elif free and len(sizes) == problem.limits.most and len(sizes) >= 10:
        notes.append(f"k is at the default limit of {len(sizes)}; a higher max_clusters may score better.")
    if sizes.min() < floor:
        notes.append(
            f"A cluster has fewer than min_cluster_size={floor} points: this method cannot honour it."
        )
    elif sizes.min() == floor and settings["min_cluster_size"] is None and len(sizes) > 1:
        notes.append(f"The smallest cluster is at the default limit of {floor} points; see min_cluster_size.")
    if not sound and sizes.min() >= floor and not problem.islands:
        notes.append("The points of a small cluster do not belong together; fewer clusters may fit better.")
    if problem.metric_name == "shape":
        notes.append("Scores in the shape metric are high even where there are no clusters: look at a plot.")
    if problem.sampled:
        notes.append(
            f"A sample of {problem.n_points:,} points was searched. The score is exact, for all points."
        )
    return tuple(notes)
