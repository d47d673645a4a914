"""What a user should know about an answer."""

from collections.abc import Iterator, Sequence

from permclust._support.arrays import Ints
from permclust.constraints import Constraint
from permclust.problem import Problem

_NOTABLE_CAP = 10  # A lower cap on k comes from having few points, and not from the default.


def notes_on(problem: Problem, sizes: Ints, error: float, broken: Sequence[Constraint]) -> tuple[str, ...]:
    """The notes for an answer with clusters of these ``sizes``, which fails the constraints ``broken``."""
    notes = [*_on_k(problem, len(sizes)), *_on_sizes(problem, sizes)]
    if broken:
        names = "; ".join(constraint.name for constraint in broken)
        notes.append(f"Nothing feasible was found. This answer breaks: {names}.")
    if problem.metric_name == "shape":
        notes.append("Scores in the shape metric are high even where there are no clusters: look at a plot.")
    if problem.sampled:
        kind = "an estimate" if error else "exact"
        notes.append(
            f"A sample of {problem.n_points:,} points was searched. The score is {kind}, for all points."
        )
    return tuple(notes)


def _on_k(problem: Problem, k: int) -> Iterator[str]:
    if problem.specification.most is not None:
        return
    floor = problem.min_cluster_size
    if k == 1 and len(problem.specification.rules.must_link):
        yield "The rows that must_link joins leave room for only one cluster."
    elif k > 1:
        if k == problem.limits.most >= _NOTABLE_CAP and problem.count_distinct(k + 1) > k:
            yield f"k is at the default limit of {k}; a higher max_clusters may score better."
    elif problem.count_distinct(2) == 1:
        yield "All the points are identical, so there is only one cluster."
    elif problem.max_clusters == 1:
        yield f"There are too few points for two clusters of {floor}; see min_cluster_size."
    else:
        yield "The decoder found no cut, so there is only one cluster."


def _on_sizes(problem: Problem, sizes: Ints) -> Iterator[str]:
    floor = problem.min_cluster_size
    by_default = problem.specification.min_cluster_size is None
    if sizes.min() < floor:
        yield f"A cluster has fewer than min_cluster_size={floor} points: this method cannot honour it."
    elif sizes.min() == floor > 1 and by_default and len(sizes) > 1:
        yield f"The smallest cluster is at the default limit of {floor} points; see min_cluster_size."
