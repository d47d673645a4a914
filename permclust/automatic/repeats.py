"""What equal rows mean to someone who asks whether there are clusters.

Ties that rounding made are a measure of density, and every one counts. Other copies are one record many times
over: they would pass for tight clusters, and multiply the evidence. A row that is repeated far more often
than is usual in its table still counts for more, since that is a fact about the row.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust._support.sparse import is_sparse
from permclust.automatic import ties
from permclust.objectives import Diversity
from permclust.problem.contradictions import first_contradiction
from permclust.problem.specification import LEAST_DEFAULT_CAP, Specification
from permclust.reduction import sampling
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.reduction.points import Points
from permclust.result import Result
from permclust.weights import Weights
from permclust_operators.protocols import Labels

_NOTABLE = 0.1  # Copies that are a smaller share of the rows sway nothing, and all count.
_ROWS_FOR_STEPS = 2000
_PROBES = 31  # Repeated rows, whose vote decides whether the ties are rounding.
_ADJACENT = 1.5  # In steps of the rounding.


def are_few(points: Points) -> bool:
    """Whether the table repeats so few distinct rows that each can be a cluster."""
    return len(points) <= LEAST_DEFAULT_CAP and _are_notable(len(points), points.n_rows)


def are_rounded(points: Points) -> bool:
    """Whether merged ``points`` have many ties, and most repeated ones have another within one step."""
    values = points.data.values
    if is_sparse(values) or not _are_notable(len(points), points.n_rows):
        return False
    steps = ties.steps(values[sampling.some_of(points.rows, _ROWS_FOR_STEPS)])
    probes = sampling.some_of(points.rows[points.weights.counts > 1], _PROBES)
    votes = [_has_adjacent(values, points.rows, row, steps) for row in probes]
    return 2 * sum(votes) > len(votes)


def counted(points: Points) -> Points:
    """Merged ``points``, each standing for as many rows as should count."""
    if are_few(points) or not _are_notable(len(points), points.n_rows):
        return points
    copies = points.weights.counts
    fewer = points.with_counts(copies // np.gcd.reduce(copies))
    if are_rounded(fewer):
        return fewer if fewer.n_rows < points.n_rows else points
    multiples = copies // int(np.median(copies))
    counts = np.where(multiples >= FEWEST_ROWS, multiples, 1)
    return points.with_counts(counts) if _are_notable(counts.sum(), points.n_rows) else points


def counted_with_note(points: Points) -> tuple[Points, tuple[str, ...]]:
    """`counted`, and what a user should know if that changes anything."""
    fewer = counted(points)
    if fewer is points:
        return points, ()
    note = (
        f"Many rows are copies of others, so the {points.n_rows:,} count as {fewer.n_rows:,}, "
        "in the score too. To make rows count for more, give sample_weight."
    )
    return fewer, (note,)


def minding_ties(asked: Specification, points: Points) -> Specification:
    """The same, knowing whether the ties among ``points`` are rounding, if k is to be found."""
    return replace(asked, ties_are_rounding=asked.most is None and are_rounded(points.merged()))


def rows_that_count(points: Points) -> Ints:
    """The first row of each of ``points`` that has a say, as many times as it counts."""
    weights = points.weights
    return (
        points.rows if weights.is_even else np.repeat(points.rows, weights.counts * (weights.frequencies > 0))
    )


def sample_by_weight(points: Points, size: int) -> Ints:
    """Up to ``size`` of `rows_that_count`, of which the heavy are likelier, for methods that take no weights.

    It has Kish's effective size, or half of the rows if that is more.
    """
    rows, weights = rows_that_count(points), points.weights
    of_rows = (weights.frequencies / weights.counts)[points.owners[rows]]
    effective = int(of_rows.sum() ** 2 / np.square(of_rows).sum() + 0.5)
    size = min(size, max(effective, len(rows) // 2))
    return rows[sampling.even(Weights.of(of_rows / of_rows.min(), len(rows)), size).points]


def with_copies_linked(points: Points, asked: Specification, result: Result) -> Specification | None:
    """If rules have parted equal rows: the same request, with all linked that could stay together."""
    if not asked.counts_rows or asked.constraints or result.stop_reason == "interrupted":
        return None
    if isinstance(asked.objective, Diversity) or asked.rules.are_territories:  # Those gain by parting them.
        return None
    distinct, rules = points.merged(), asked.rules
    if distinct.keeps_together(result.labels):
        return None
    may_be_whole = distinct.weights.counts <= rules.ceiling
    first, second = distinct.owners[rules.cannot_link].T
    may_be_whole[first[first == second]] = False
    rows = points.rows[may_be_whole[distinct.owners[points.rows]]]
    links = np.column_stack([distinct.rows[distinct.owners[rows]], rows])
    rules = replace(rules, must_link=np.concatenate([rules.must_link, links[links[:, 0] != links[:, 1]]]))
    return None if first_contradiction(rules, asked) else replace(asked, rules=rules)


def notes_on_parted(points: Points, labels: Labels) -> Iterator[str]:
    """The note for labels that part equal rows."""
    if not points.are_merged and not points.merged().keeps_together(labels):
        yield (
            "Some equal rows are in different clusters, since no way was found to keep them together. "
            "A new row that equals them gets only one of their labels."
        )


def _are_notable(n_counted: int, n_rows: int) -> bool:
    return bool(n_counted <= (1 - _NOTABLE) * n_rows)


def _has_adjacent(values: Floats, rows: Ints, row: int, steps: Floats) -> bool:
    """Whether another of ``rows`` is within one step of ``row`` in every column. A gap is near any value."""
    for column, step in enumerate(steps):
        rows = rows[~(np.abs(values[rows, column] - values[row, column]) > _ADJACENT * step)]
    return len(rows) > 1
