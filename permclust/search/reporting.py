"""Turns a finished run into its `Result`."""

from dataclasses import replace
from typing import Any

from permclust import metrics
from permclust._support import partitions
from permclust._support.arrays import sums_by
from permclust.objectives.several import members_of
from permclust.result import Improvement, Result
from permclust.search.evaluator import Evaluator
from permclust.search.notes import notes_on
from permclust.search.solution import Solution
from permclust_operators.protocols import Labels


class FittedRows(Solution):
    """A solution from a method that labels every row itself, even in a sampled problem."""

    row_labels: Labels
    details: dict[str, Any]


def result(evaluator: Evaluator, algorithm: str, seed: int, reason: str) -> Result:
    """The best of the run or, with several objectives, the knee of its front."""
    best, front = evaluator.best, evaluator.front
    if best is None:
        raise ValueError(f"the algorithm {algorithm} ended without evaluating anything")
    if front is None:
        return replace(_of(best, evaluator, algorithm, seed, reason), log=tuple(evaluator.log))
    members = [_of_member(member, evaluator, algorithm, seed, reason) for member in front.members]
    knee = members[front.knee()]
    members.sort(key=lambda member: member.scores, reverse=True)
    return replace(knee, front=tuple(members), log=tuple(evaluator.log))


def _of_member(member: Solution, evaluator: Evaluator, algorithm: str, seed: int, reason: str) -> Result:
    first, *others = members_of(evaluator.problem.objective)
    found = _of(member, evaluator, algorithm, seed, reason)
    scored = zip(others, member.scores[1:], strict=True)
    return replace(
        found,
        objective=first.name,
        other_objectives=tuple((other.name, score, other.minimised) for other, score in scored),
        history=(Improvement(found.evaluations, found.score, found.n_clusters, found.seconds),),
    )


def _of(best: Solution, evaluator: Evaluator, algorithm: str, seed: int, reason: str) -> Result:
    """A solution, with a label for each row and the score of those labels."""
    problem, budget, history = evaluator.problem, evaluator.budget, evaluator.history
    assert best.labels is not None
    if isinstance(best, FittedRows):
        labels, details = best.row_labels, evaluator.details | best.details
    else:
        labels, details = problem.row_labels(best.labels), evaluator.details
    score, error = best.score, 0.0
    # Rules that count the rows outside the search may have moved some that are in it.
    was_repaired = problem.specification.counts_rows and not problem.space.is_whole
    if problem.sampled or was_repaired:  # The search has flattered a sample's scores, so none is reported.
        value, error = problem.objective.estimate(labels, problem)
        score = -value if problem.objective.minimised else value
        history = [replace(history[-1], score=score, seconds=budget.seconds)]

    sizes = partitions.sizes(labels)
    broken = []
    if was_repaired or sizes.min() < problem.min_cluster_size or not best.feasible:
        broken = problem.broken_by(labels, evaluator.scorer)
    kept, loads = problem.space.kept, problem.specification.rules.loads
    return Result(
        labels=labels,
        permutation=best.permutation,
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
        operators=evaluator.tallies.counts(),
        centroids=metrics.centroids(
            kept.data.values, kept.metric_setting, labels, kept.row_weights.frequencies
        ),
        loads=None if loads is None else sums_by(labels + 1, loads.loads)[1:],
        columns=problem.columns.names,
        notes=notes_on(problem, sizes, error, broken),
        details=details | problem.objective.details(labels, problem),
        seconds=budget.seconds,
        measured=kept,
    )
