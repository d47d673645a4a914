"""What the baselines share: trying each k that the problem allows."""

from collections.abc import Iterator

from permclust.search.evaluator import Evaluator


def each_k(evaluator: Evaluator) -> Iterator[int]:
    """Every k within the limits, an iteration each.

    Baselines know nothing of the constraints, so a partition that breaks them wins only if all of them do.
    """
    if evaluator.starts:
        raise ValueError("k-means and the linkages make their own starts; leave out start and start_labels")
    limits = evaluator.problem.limits
    for k, _ in zip(range(limits.fewest, limits.most + 1), evaluator.iterations(), strict=False):
        yield k
