"""Turns a finished run into its `Result`."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from permclust import metrics
from permclust._support import partitions
from permclust.result import OperatorCount, Result
from permclust.search.evaluator import Evaluator
from permclust.search.notes import notes_on
from permclust.search.solution import Solution
from permclust_operators.protocols import Labels, Permutation


class FittedRows(Solution):
    """A solution from a method that labels every row itself, even in a sampled problem."""

    row_labels: Labels
    details: dict[str, Any]


class _Answer(NamedTuple):
    """A solution's permutation, with a label for each row, and the score of those."""

    permutation: Permutation | None
    labels: Labels
    score: float
    error: float = 0.0


def _for_all_rows(solution: Solution, evaluator: Evaluator) -> _Answer:
    problem, permutation = evaluator.problem, solution.permutation
    assert solution.labels is not None
    if isinstance(solution, FittedRows):
        labels = solution.row_labels
    elif solution is evaluator.best:
        labels = problem.row_labels(solution.labels)
    else:
        permutation = evaluator.permutation_of(solution)
        if evaluator.scorer.violation(problem.cut(permutation)):  # The decoder cannot express it.
            return _Answer(permutation, solution.labels, -math.inf)
        labels = problem.decode(permutation)
    if not problem.sampled:
        return _Answer(permutation, labels, solution.score)
    value, error = problem.objective.estimate(labels, problem)
    return _Answer(permutation, labels, -value if problem.objective.minimised else value, error)


def result(evaluator: Evaluator, algorithm: str, seed: int, reason: str) -> Result:
    """The best of the run, with a label for each row and the score of those labels."""
    problem, best, budget, history = evaluator.problem, evaluator.best, evaluator.budget, evaluator.history
    if best is None or best.labels is None:
        raise ValueError(f"the algorithm {algorithm} ended without evaluating anything")
    answer = evaluator.finalists.choose(best, lambda solution: _for_all_rows(solution, evaluator))
    permutation, labels, score, error = answer
    details = evaluator.details | best.details if isinstance(best, FittedRows) else evaluator.details
    if problem.sampled:  # The search has flattered the sample's scores, so none of them is reported.
        k = int(labels.max()) + 1
        history = [replace(history[-1], score=score, n_clusters=k, seconds=budget.seconds)]

    sizes = partitions.sizes(labels)
    broken = []
    # What holds for a sample may not hold for all the rows.
    has_rules = bool(problem.feasible_set.rules.constraints)
    is_in_doubt = problem.sampled and (has_rules or sizes.min() < problem.min_cluster_size)
    if is_in_doubt or not best.feasible:
        broken = problem.broken_by(labels, evaluator.scorer)
    return Result(
        labels=labels,
        permutation=permutation,
        score=score,
        score_error=error,
        feasible=not broken,
        minimised=problem.objective.minimised,
        evaluations=budget.evaluations,
        iterations=budget.iterations,
        history=tuple(history),
        seed=seed,
        stop_reason=reason,
        algorithm=algorithm,
        metric=problem.metric_name,
        objective=problem.objective_name,
        counts=budget.counts,
        operators={t.name: OperatorCount(t.calls, t.improvements) for t in evaluator.tallies.all()},
        centroids=metrics.centroids(problem.X, problem.settings["metric"], labels),
        columns=problem.columns.names,
        notes=notes_on(problem, sizes, score, error, broken),
        details=details | problem.objective.details(labels, problem),
        seconds=budget.seconds,
    )
